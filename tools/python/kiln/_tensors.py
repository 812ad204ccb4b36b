"""Sees any tensor as a NumPy array on the same memory."""
import importlib.util
import sys
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# NumPy, ml_dtypes and PyTorch agree on these names.
_TYPES = {
    "float64": "f64", "float32": "f32", "float16": "f16", "bfloat16": "bf16", "bool": "u8",
    "int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64",
    "uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64",
    "float8_e4m3fn": "e4m3", "float8_e5m2": "e5m2", "float8_e8m0fnu": "e8m0", "hifloat8": "hif8"}


@dataclass(frozen=True)
class Tensor:
    """`array` may hold the elements as integers, if NumPy lacks their type."""
    array: Array
    dtype: str

    @property
    def type(self) -> str:
        """Kiln's name for the elements, or "" if it has none."""
        return type_name(self.dtype)


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.") if is_torch(dtype, "dtype") else np.dtype(dtype).name


def type_name(dtype: str) -> str:
    return _TYPES.get(dtype, "")


def dtype_for(type_: str) -> str:
    """The name of the dtype with Kiln's type `type_`, or "" if there is none."""
    return next((name for name, own in reversed(_TYPES.items()) if own == type_), "")


def is_torch(value: object, class_name: str = "Tensor") -> bool:
    """Whoever has a PyTorch object has imported PyTorch, so Kiln need not."""
    return "torch" in sys.modules and isinstance(value, getattr(sys.modules["torch"], class_name))


def _from_torch(tensor: Any) -> Tensor:
    if tensor.device.type != "cpu":
        raise TypeError(f"the tensor is on {tensor.device}; move it with .cpu()")
    torch = sys.modules["torch"]
    name = dtype_name(tensor.dtype)
    plain = tensor.detach()
    if name == "bfloat16" or name.startswith(("float8", "float4")):
        plain = plain.view(torch.int16 if plain.element_size() == 2 else torch.uint8)
    return Tensor(plain.numpy(), name)


def as_tensor(value: Any) -> Tensor | None:
    """None if the value offers neither DLPack nor the buffer protocol."""
    if is_torch(value):
        return _from_torch(value)
    if isinstance(value, np.ndarray):
        array = value
    elif hasattr(value, "__dlpack__"):
        array = np.from_dlpack(value)
    else:
        try:
            array = np.asarray(memoryview(value))
        except TypeError:
            return None
    if array.dtype.hasobject:
        raise TypeError("the array holds Python objects; convert it with .astype(np.float32)")
    if not array.dtype.isnative:
        raise TypeError("the array is big-endian; convert it with .astype(a.dtype.newbyteorder())")
    return Tensor(array, _name_of(array.dtype))


@lru_cache(maxsize=256)
def _name_of(dtype: "np.dtype[Any]") -> str:
    """NumPy works a name out each time, which would be a tenth of a small launch."""
    return dtype.name


def tensor_of(value: Any) -> Tensor:
    tensor = as_tensor(value)
    if tensor is None:
        raise TypeError(f"expected an array or a tensor, not {type(value).__name__}")
    return tensor


def torch_zeros(shape: tuple[int, ...], dtype: str) -> Any:
    torch = importlib.import_module("torch")
    return torch.zeros(shape, dtype=getattr(torch, dtype))


def numpy_dtype(name: str) -> "np.dtype[Any]":
    if name not in np.sctypeDict:
        # Importing it teaches NumPy the narrow floats.
        if importlib.util.find_spec("ml_dtypes") is None:
            raise TypeError(f"NumPy has no {name}; install ml_dtypes, or use PyTorch tensors")
        importlib.import_module("ml_dtypes")
    return np.dtype(name)
