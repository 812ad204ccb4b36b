"""Checks a Python number against a parameter's type."""
import operator
from typing import Any

import numpy as np

from ._binding import InputError, native
from ._tensors import is_torch, type_name


def is_integer_type(type_: str) -> bool:
    return type_[0] in "iu" or type_ == "bool"


def is_number(value: object) -> bool:
    return isinstance(value, (int, float, np.generic))


def natural_type(value: Any) -> str:
    """For a kernel that declares no parameters."""
    if isinstance(value, np.generic) and type_name(value.dtype.name):
        return type_name(value.dtype.name)
    return "f32" if isinstance(value, float) else "i64" if value < 0 else "u64"


def encode(type_: str, value: Any, path: str) -> native.Argument:
    if (isinstance(value, np.ndarray) or is_torch(value)) and value.ndim == 0:
        value = value.item()
    if not is_number(value):
        raise TypeError(f"{path} is {type_}, and takes a number, not {type(value).__name__}")
    try:
        if not is_integer_type(type_):
            return native.scalar(type_, repr(float(value)))
        whole = operator.index(bool(value) if isinstance(value, np.bool_) else value)
        if type_ == "bool" and whole not in (0, 1):
            raise InputError(f"a bool cannot be {whole}")
        return native.scalar("u8" if type_ == "bool" else type_, str(int(whole)))
    except TypeError:
        raise TypeError(f"{path} is {type_}, and takes an integer, not {value!r}") from None
    except (InputError, OverflowError) as error:
        raise InputError(f"{path}: {error}") from None
