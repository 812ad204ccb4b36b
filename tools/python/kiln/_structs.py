"""Lays a dict or a dataclass out as the kernel's C++ struct, by its debug information."""
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._binding import InputError, native
from ._scalars import encode


def is_struct(value: object) -> bool:
    return isinstance(value, Mapping) or (
        dataclasses.is_dataclass(value) and not isinstance(value, type))


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _members(type_: native.DataType, offset: int = 0) -> dict[str, tuple[int, native.Member]]:
    """With those of base classes and anonymous unions, and where their holders start."""
    found = {}
    for member in type_.members:
        if member.name:
            found[member.name] = (offset, member)
        else:
            found.update(_members(member.type, offset + member.offset))
    return found


def _pack_array(type_: native.DataType, value: Any, path: str) -> bytes:
    assert type_.element is not None
    if isinstance(value, (str, Mapping)) or not np.iterable(value):
        raise TypeError(f"{path} is an array of {type_.count}; give a list")
    items = list(value)
    if len(items) > type_.count:
        raise InputError(f"{path} has room for {type_.count} elements, not {len(items)}")
    return b"".join(pack(type_.element, item, f"{path}[{index}]")
                    for index, item in enumerate(items)).ljust(type_.bytes, b"\0")


def _pack_bits(member: native.Member, value: Any, path: str) -> int:
    number = int.from_bytes(pack(member.type, value, path), "little",
                            signed=member.type.number.startswith("i"))
    least = -(1 << member.bits - 1) if member.type.number.startswith("i") else 0
    if not least <= number < least + (1 << member.bits):
        raise InputError(f"{path} has {member.bits} bits, which cannot hold {number}")
    return number % (1 << member.bits) << member.first_bit


def _pack_struct(type_: native.DataType, value: Any, path: str) -> bytes:
    if not is_struct(value):
        raise TypeError(f"{path} is a {type_.name}; give a dict or a dataclass")
    members = _members(type_)
    whole = 0
    for name, item in _fields(value).items():
        if name not in members:
            raise InputError(f"{path}: {type_.name} has no member '{name}'; "
                             f"it has {', '.join(members)}")
        start, member = members[name]
        place = f"{path}.{name}"
        bits = (_pack_bits(member, item, place) if member.bits
                else int.from_bytes(pack(member.type, item, place), "little"))
        whole |= bits << 8 * (start + member.offset)
    return whole.to_bytes(type_.bytes, "little")


def pack(type_: native.DataType, value: Any, path: str) -> bytes:
    """Members and elements that are left out are 0, as in a C++ initialiser."""
    if type_.kind == "structure":
        return _pack_struct(type_, value, path)
    if type_.kind == "array":
        return _pack_array(type_, value, path)
    if isinstance(value, str):
        value = next((number for number, name in type_.enumerators.items() if name == value), value)
    bits = encode(type_.number, getattr(value, "address", value), path).bits
    return (bits % (1 << 8 * type_.bytes)).to_bytes(type_.bytes, "little")


def _layout(type_: native.DataType) -> object:
    return type_.bytes, [(name, start + member.offset, member.type.bytes, member.type.number)
                         for name, (start, member) in _members(type_).items()]


def guess_type(image: native.Image, value: Any, path: str) -> native.DataType:
    """For a parameter that is only an address: the one struct of the image with these members."""
    names = _fields(value).keys()
    fitting = [type_ for type_ in image.types_with_member(next(iter(names), ""))
               if names <= _members(type_).keys()]
    named = [type_ for type_ in fitting if type_.name == type(value).__name__]
    exact = [type_ for type_ in fitting if names == _members(type_).keys()]
    best = named or exact or fitting
    if not best:
        raise InputError(f"{path}: no struct of the kernel has the members {', '.join(names)}; "
                         "check their names, or pass bytes")
    if any(_layout(type_) != _layout(best[0]) for type_ in best):
        choices = " and ".join(sorted({type_.name for type_ in best}))
        raise InputError(f"{path}: {choices} have these members; say which with "
                         "module.struct(NAME, fields)")
    return best[0]
