"""Gives the tensors of one launch their GM buffers, so that what they share here they share there.

A kernel sees a pointer and assumes packed elements. So contiguous tensors are copied from where
they are, those that overlap as one buffer; any other view is packed first and spread afterwards.
"""
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ._binding import InputError, native
from ._device import Buffer, Device
from ._tensors import Array, Tensor


@dataclass
class Use:
    """One pointer argument on one device."""
    name: str
    argument: int
    device: int
    source: Tensor | Buffer | int  # or the size of a scratch buffer
    is_input: bool = True
    keeps_results: bool = True
    golden: Array | None = None
    # Where it is, once Memory has placed it.
    buffer: int = 0
    offset: int = 0


@dataclass
class _Span:
    use: Use
    array: Array  # contiguous
    type: str
    start: int
    refusal: str  # why the kernel may not write it


def repeats_elements(array: Array) -> bool:
    reach = array.itemsize
    for stride, size in sorted((abs(s), n) for s, n in zip(array.strides, array.shape) if n > 1):
        if stride < reach:
            return True
        reach += stride * (size - 1)
    return False


def _view_key(array: Array) -> object:
    return array.ctypes.data, array.shape, array.strides, array.itemsize


class Memory:
    def __init__(self, uses: list[Use], resident_on: Device | None) -> None:
        self.buffers: list[native.Buffer] = []
        self._refusals: list[str] = []
        self._copies: dict[object, Array] = {}
        self._after: list[Callable[[], None]] = []
        self._uses = uses
        spans = []
        for use in uses:
            if isinstance(use.source, int):
                self._add(use, use.source)
            elif isinstance(use.source, Tensor):
                spans.append(self._span_of_tensor(use, use.source))
            elif use.source.device is resident_on:
                self._add_resident(use, use.source)
            else:
                spans.append(self._span_of_buffer(use, use.source))
        self._add_overlapping(spans)
        self._put_in_order()

    def spread_results(self, outcome: native.Outcome) -> None:
        """From the packed copies to the views and buffers that they stand for."""
        if outcome.unwritable is not None:
            raise InputError(self._refusals[outcome.unwritable])
        for step in self._after if outcome.stored else ():
            step()

    def _add(self, use: Use, size: int, refusal: str = "") -> native.Buffer:
        buffer = native.Buffer(use.name, use.argument, use.device, size)
        use.buffer = len(self.buffers)
        self.buffers.append(buffer)
        self._refusals.append(refusal)
        return buffer

    def _add_resident(self, use: Use, source: Buffer) -> None:
        self._add(use, source.nbytes).resident_at = source._live_address()

    def _span_of_buffer(self, use: Use, source: Buffer) -> _Span:
        if source._address_is_known:
            raise InputError(f"{use.name}: its address has been taken, but this launch runs on "
                             "another device, as it has other options or runs several times")
        if id(source) not in self._copies:
            copy = self._copies[id(source)] = source._read()
            self._after.append(partial(source._write, copy))
        content = self._copies[id(source)]
        return _Span(use, content, "", content.ctypes.data, "")

    def _span_of_tensor(self, use: Use, tensor: Tensor) -> _Span:
        array = tensor.array
        refusal = "" if array.flags.writeable else "is read-only; pass a copy"
        if not array.flags.c_contiguous:
            refusal = refusal or self._why_not_spread(array)
            array = self._packed(array, spread=not refusal)
        return _Span(use, array, tensor.type, array.ctypes.data,
                     refusal and f"the kernel writes {use.name}, which {refusal}")

    def _why_not_spread(self, view: Array) -> str:
        if repeats_elements(view):
            return "holds some elements twice; pass a copy"
        for other in self._uses:
            if (isinstance(other.source, Tensor)
                    and _view_key(other.source.array) != _view_key(view)
                    and np.shares_memory(other.source.array, view)):
                return f"overlaps {other.name} with other strides; pass a copy of one"
        return ""

    def _packed(self, view: Array, spread: bool) -> Array:
        key = _view_key(view)
        if key not in self._copies:
            self._copies[key] = np.ascontiguousarray(view)
            if spread:
                self._after.append(partial(np.copyto, view, self._copies[key]))
        return self._copies[key]

    def _add_overlapping(self, spans: list[_Span]) -> None:
        group: list[_Span] = []
        end = 0
        for span in sorted(spans, key=lambda span: (span.use.device, span.start)):
            if group and (span.start >= end or span.use.device != group[0].use.device):
                self._add_group(group, end)
                group, end = [], 0
            group.append(span)
            end = max(end, span.start + span.array.nbytes)
        if group:
            self._add_group(group, end)

    def _add_group(self, group: list[_Span], end: int) -> None:
        first = group[0]
        # Read-only and writable views of the same memory: the kernel may write through the latter.
        refusal = first.refusal if all(span.refusal for span in group) else ""
        buffer = self._add(first.use, end - first.start, refusal)
        buffer.name = "/".join(span.use.name for span in group)
        buffer.is_input = any(span.use.is_input for span in group)
        buffer.keeps_results = any(span.use.keeps_results for span in group)
        buffer.writable = not refusal
        buffer.data = first.start
        for span in group:
            span.use.buffer, span.use.offset = first.use.buffer, span.start - first.start
            if span.array.nbytes == end - first.start:
                buffer.type, buffer.shape = span.type, span.array.shape
            if span.use.golden is None:
                continue
            if span.use.golden.nbytes != end - first.start:
                raise InputError(f"{span.use.name} shares part of its memory, so it cannot be "
                                 "compared by `expect`")
            buffer.golden = span.use.golden.ctypes.data

    def _put_in_order(self) -> None:
        """Addresses, and so cycles, then depend on the arguments and not on where they lie here."""
        order = list(dict.fromkeys(use.buffer for use in self._uses))
        self.buffers = [self.buffers[index] for index in order]
        self._refusals = [self._refusals[index] for index in order]
        for use in self._uses:
            use.buffer = order.index(use.buffer)
