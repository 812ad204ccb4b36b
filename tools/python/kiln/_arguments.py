"""Matches the arguments of a call with a kernel's parameters."""
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _structs
from ._binding import InputError, native
from ._device import Buffer
from ._memory import Use
from ._scalars import encode, is_integer_type, is_number, natural_type
from ._tensors import Array, Tensor, as_tensor, tensor_of, type_name


@dataclass(frozen=True)
class Out:
    tensor: Any


@dataclass(frozen=True)
class Scratch:
    size: int


@dataclass(frozen=True)
class PerDevice:
    values: tuple[Any, ...]


def out(tensor: Any) -> Out:
    """The kernel gets zeros in its place, which with gm="undefined" count as never written."""
    return Out(tensor)


def scratch(size: int) -> Scratch:
    """A workspace of so many bytes, which starts as `out` does."""
    if operator.index(size) < 0:
        raise InputError(f"a workspace cannot have {size} bytes")
    return Scratch(operator.index(size))


def per_device(*values: Any) -> PerDevice:
    """With devices=N: one argument for each. Any other array is copied to all of them."""
    return PerDevice(values)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str  # "ptr", "struct", a scalar's type, or "" if the kernel does not say
    type: native.DataType | None = None


class Signature:
    def __init__(self, image: native.Image, kernel: str) -> None:
        self.image, self.kernel = image, kernel
        declared = image.parameters(kernel)
        types = image.parameter_types(kernel)
        known = len(types) == len(declared)
        self.parameters = [Parameter(name or f"arg{index}", kind, types[index] if known else None)
                           for index, (name, kind) in enumerate(declared)]
        self.names = {parameter.name for parameter in self.parameters}

    def __str__(self) -> str:
        return f"{self.kernel}({', '.join(f'{p.name}: {p.kind}' for p in self.parameters)})"

    def match(self, values: Sequence[Any], named: Mapping[str, Any]) -> list[tuple[Parameter, Any]]:
        if not self.parameters and not self.image.is_compiled:
            return [(Parameter(f"arg{index}", ""), value) for index, value in enumerate(values)]
        rest = [parameter.name for parameter in self.parameters[len(values):]]
        if len(values) > len(self.parameters) or named.keys() != set(rest):
            raise TypeError(f"{self} takes {len(self.parameters)} arguments, but "
                            f"{', '.join([f'{len(values)} are given', *named])}")
        return list(zip(self.parameters, [*values, *(named[name] for name in rest)]))


def _pointee(parameter: Parameter) -> native.DataType | None:
    return parameter.type.element if parameter.type and parameter.type.kind == "pointer" else None


def _check_elements(parameter: Parameter, dtype: str) -> None:
    """Bytes may stand for anything, but floats of another format are always a mistake."""
    element, given = _pointee(parameter), type_name(dtype)
    if element is None or element.kind != "number" or not given or element.number == given:
        return
    if not is_integer_type(element.number) and not is_integer_type(given):
        raise TypeError(f"{parameter.name} points to {element.number}, but the tensor is {dtype}; "
                        "convert it")


def _by_value(image: native.Image, parameter: Parameter, value: Any) -> native.Argument:
    type_ = parameter.type
    if _structs.is_struct(value):
        type_ = type_ or _structs.guess_type(image, value, parameter.name)
        return native.structure(_structs.pack(type_, value, parameter.name))
    tensor = None if is_number(value) and not isinstance(value, np.void) else as_tensor(value)
    if tensor is None:
        raise TypeError(f"{parameter.name} is a struct, and takes a dict, a dataclass or bytes, "
                        f"not {type(value).__name__}")
    if type_ is not None and tensor.array.nbytes != type_.bytes:
        raise InputError(f"{parameter.name} is a {type_.name} of {type_.bytes} bytes, but "
                         f"{tensor.array.nbytes} are given")
    return native.structure(tensor.array.tobytes())


def _pointed_to(image: native.Image, parameter: Parameter, value: Any) -> Tensor | Buffer | int:
    if isinstance(value, Scratch):
        return value.size
    if isinstance(value, Buffer):
        _check_elements(parameter, value.dtype)
        return value
    if _structs.is_struct(value):
        type_ = _pointee(parameter)
        if type_ is None or type_.kind != "structure" or not type_.members:
            type_ = _structs.guess_type(image, value, parameter.name)
        value = bytearray(_structs.pack(type_, value, parameter.name))
    try:
        tensor = None if is_number(value) else as_tensor(value)
    except TypeError as error:
        raise TypeError(f"{parameter.name}: {error}") from None
    if tensor is None:
        raise TypeError(f"{parameter.name} is a pointer, and takes an array, a tensor, a Buffer, a "
                        f"struct or None, not {type(value).__name__}")
    _check_elements(parameter, tensor.dtype)
    return tensor


def bind(image: native.Image, parameter: Parameter, value: Any, position: int, device: int,
         devices: int) -> native.Argument | Use:
    own = isinstance(value, PerDevice)
    if own:
        if len(value.values) != devices:
            raise InputError(f"{parameter.name} has {len(value.values)} values, for {devices} "
                             "devices; give devices=N")
        value = value.values[device]
    kind = parameter.kind or (natural_type(value) if is_number(value) else "ptr")
    if kind == "struct":
        return _by_value(image, parameter, value)
    if kind != "ptr":
        return encode(kind, value, parameter.name)
    if value is None:
        return native.scalar("u64", "0")
    source = _pointed_to(image, parameter, value.tensor if isinstance(value, Out) else value)
    name = parameter.name if devices == 1 else f"dev{device}.{parameter.name}"
    return Use(name, position, device, source, not isinstance(value, Out), own or device == 0)


def golden_for(use: Use, golden: Any) -> Array:
    if not isinstance(use.source, Tensor) or use.source.type in ("", "f64"):
        raise TypeError(f"{use.name} is no tensor of the chip's types, so `expect` cannot name it")
    if isinstance(golden, PerDevice):
        golden = golden.values[use.device]
    own, wanted = use.source, tensor_of(golden)
    if wanted.array.shape != own.array.shape:
        raise InputError(f"{use.name} has the shape {own.array.shape}, but its golden has "
                         f"{wanted.array.shape}")
    stands_in = any(tensor.array.dtype.name != tensor.dtype for tensor in (own, wanted))
    if stands_in and own.dtype != wanted.dtype:
        raise TypeError(f"{use.name} is {own.dtype}, but its golden is {wanted.dtype}; convert it")
    return np.ascontiguousarray(wanted.array, own.array.dtype)
