"""A device whose memory outlives a launch."""
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ._binding import InputError, native
from ._options import Options, launch_options
from ._session import shared
from ._tensors import Array, dtype_name, is_torch, numpy_dtype, tensor_of, torch_zeros

_devices: "weakref.WeakSet[Device]" = weakref.WeakSet()
_abandoned: list[native.Device | None] = []


class Device:
    """Takes the keywords of `load` that describe the machine, such as `chip`."""

    def __init__(self, **options: Any) -> None:
        self._open(shared.options.under(launch_options(options)))

    @classmethod
    def _with(cls, options: Options) -> "Device":
        device = cls.__new__(cls)
        device._open(options)
        return device

    def _open(self, options: Options) -> None:
        self._options = options
        self._machine = options.of_the_machine()
        self._native: native.Device | None = native.Device(options.settings())
        self._lock = threading.Lock()
        # The collector may run at any moment, so it only notes what to free.
        self._unused: list[int] = []
        _devices.add(self)

    def zeros(self, shape: int | tuple[int, ...], dtype: Any = np.uint8) -> "Buffer":
        buffer = self.empty(shape, dtype)
        buffer._write(np.zeros(buffer.nbytes, np.uint8))
        return buffer

    def empty(self, shape: int | tuple[int, ...], dtype: Any = np.uint8) -> "Buffer":
        """Zeros too, but with gm="undefined" they count as never written."""
        example = (torch_zeros((0,), dtype_name(dtype)) if is_torch(dtype, "dtype")
                   else np.zeros(0, dtype))
        sizes = np.broadcast_to(0, shape).shape
        return Buffer(self, sizes, dtype_name(dtype), tensor_of(example).array.itemsize)

    def copy_of(self, tensor: Any) -> "Buffer":
        source = tensor_of(tensor)
        buffer = Buffer(self, source.array.shape, source.dtype, source.array.itemsize)
        buffer._write(source.array)
        return buffer

    @contextmanager
    def _held(self) -> Iterator[native.Device]:
        with self._lock:
            if self._native is None:
                raise InputError("this device was in use when the process forked; make a new one")
            while self._unused:
                self._native.release(self._unused.pop())
            yield self._native

    def _is_free(self) -> bool:
        return self._native is not None and not self._lock.locked()


def _forget_devices_in_use() -> None:
    for device in _devices:
        if device._lock.locked():
            # Its thread is gone, in the middle of a run, so it can be neither used nor destroyed.
            _abandoned.append(device._native)
            device._native, device._lock = None, threading.Lock()


os.register_at_fork(after_in_child=_forget_devices_in_use)


class Buffer:
    """GM on a device. Pass it to a kernel in place of an array; it is freed when unused."""

    def __init__(self, device: Device, shape: tuple[int, ...], dtype: str, itemsize: int) -> None:
        self.device, self.shape, self.dtype = device, shape, dtype
        self.nbytes = itemsize * int(np.prod(shape, dtype=np.int64))
        self._itemsize = itemsize
        self._address_is_known = False
        with device._held() as held:
            self._address = held.allocate(self.nbytes)
        self._finalizer = weakref.finalize(self, device._unused.append, self._address)

    @property
    def address(self) -> int:
        """For tables of pointers. It holds on this buffer's device alone."""
        self._address_is_known = True
        return self._live_address()

    def free(self) -> None:
        self._finalizer()

    def write(self, tensor: Any) -> None:
        source = tensor_of(tensor)
        if (source.array.shape, source.dtype) != (self.shape, self.dtype):
            raise InputError(f"the buffer is {self.dtype} {self.shape}, but the tensor is "
                             f"{source.dtype} {source.array.shape}")
        self._write(source.array)

    def numpy(self) -> Array:
        """A copy."""
        return self._read().view(numpy_dtype(self.dtype)).reshape(self.shape)

    def torch(self) -> Any:
        """A copy."""
        copy = torch_zeros(self.shape, self.dtype)
        tensor_of(copy).array.reshape(-1).view(np.uint8)[:] = self._read()
        return copy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<kiln.Buffer of {self.dtype} {self.shape}>"

    def _live_address(self) -> int:
        if not self._finalizer.alive:
            raise InputError("the buffer has been freed")
        return self._address

    def _read(self) -> Array:
        content = np.empty(self.nbytes, np.uint8)
        with self.device._held() as held:
            held.read(self._live_address(), content.ctypes.data, self.nbytes)
        return content

    def _write(self, array: Array) -> None:
        packed = np.ascontiguousarray(array)
        with self.device._held() as held:
            held.write(self._live_address(), packed.ctypes.data, self.nbytes)
