"""An operator project as a function of tensors."""
import itertools
import json
import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._binding import InputError, native
from ._builds import Builds
from ._memory import repeats_elements
from ._options import Options, launch_options
from ._results import Result
from ._session import conclude, finish, in_notebook
from ._tensors import Array, Tensor, dtype_for, is_torch, numpy_dtype, tensor_of, torch_zeros


class _Host:
    """The host half, built for one chip."""

    def __init__(self, folder: bytes, options: Options, name: str) -> None:
        self.settings = options.settings()
        self.native = native.Operator(folder, name, self.settings)
        self.inputs, self.outputs = dict(self.native.inputs()), dict(self.native.outputs())
        self.attributes = self.native.attributes()
        self.lock = threading.Lock()


@dataclass
class _Given:
    """A tensor of the call, and the packed copy of it that Kiln reads and writes."""
    value: Any
    tensor: Tensor
    packed: Array
    is_given_output: bool = False  # keeps what the kernel does not write

    @classmethod
    def of(cls, name: str, value: Any) -> "_Given":
        try:
            tensor = tensor_of(value)
        except TypeError as error:
            raise TypeError(f"{name}: {error}") from None
        return cls(value, tensor, np.require(tensor.array, requirements="C"))

    def record(self, name: str, formats: Mapping[str, str]) -> native.OperatorTensor:
        type_ = "bool" if self.tensor.dtype == "bool" else self.tensor.type or self.tensor.dtype
        return native.OperatorTensor(name, type_, self.packed.shape, formats.get(name, ""),
                                     self.packed.ctypes.data)

    def memory(self) -> native.Memory:
        memory = native.Memory()
        memory.data, memory.is_input = self.packed.ctypes.data, self.is_given_output
        memory.writable = (self.tensor.array.flags.writeable
                           and not repeats_elements(self.tensor.array))
        return memory


def _given(uses: Mapping[str, str], values: Mapping[str, Any]) -> dict[str, list[_Given]]:
    def items(name: str, value: Any) -> Sequence[Any]:
        return value if uses[name] == "list" and isinstance(value, (list, tuple)) else [value]

    return {name: [_Given.of(name, item) for item in items(name, value)]
            for name, value in values.items() if value is not None}


def _attribute_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(float(value))
    return json.dumps(value, default=lambda item: item.tolist())


def _new_output(record: native.OperatorTensor, as_torch: bool) -> _Given:
    dtype = "bool" if record.type == "bool" else dtype_for(record.type)
    if not dtype:
        raise TypeError(f"{record.parameter} is {record.type}, which Python has no dtype for; "
                        "use `kiln op`")
    shape = tuple(record.shape)
    return _Given.of(record.parameter,
                     torch_zeros(shape, dtype) if as_torch else np.zeros(shape, numpy_dtype(dtype)))


class Operator:
    """Takes the OpDef's inputs and then its attributes, in order or by name."""

    def __init__(self, folder: str | os.PathLike[str], options: Options, name: str = "") -> None:
        self._builds = Builds(folder, options, lambda path, own: _Host(path, own, name))
        self._builds.get()

    def __repr__(self) -> str:
        return self._builds.get().native.describe()

    def __call__(self, *values: Any, **keywords: Any) -> Any:
        """Gives its one output, or else a tuple. They are PyTorch's if an input is."""
        __tracebackhide__ = True
        return self.run(*values, **keywords)[0]

    def run(self, *values: Any, formats: Mapping[str, str] | None = None, debug: bool = False,
            profile: bool | None = None, **keywords: Any) -> tuple[Any, Result]:
        """Gives the result too. A keyword that names an output supplies its tensor."""
        __tracebackhide__ = True
        host = self._builds.get()
        named = _by_name(host, values, keywords)
        if keywords:
            host = self._builds.get(launch_options(keywords))
        inputs = _given(host.inputs, {n: v for n, v in named.items() if n in host.inputs})
        outputs = _given(host.outputs, {n: v for n, v in named.items()
                                        if n in host.outputs and n not in host.inputs})
        for output in itertools.chain(*outputs.values()):
            output.is_given_output = True
        launch = _prepare(host, inputs, outputs, named, formats or {})
        tensors = _tensors_for(launch, inputs, outputs)
        execution = launch.run(host.settings,
                               [item.memory() if item else native.Memory() for item in tensors],
                               in_notebook() if profile is None else profile)
        outcome = finish(execution, debug)
        if outcome.unwritable is not None:
            raise InputError(f"the kernel writes {launch.buffers()[outcome.unwritable].parameter}, "
                             "which is read-only or holds some elements twice; pass a copy")
        for item in tensors if outcome.stored else ():
            if item and item.packed is not item.tensor.array and item.memory().writable:
                np.copyto(item.tensor.array, item.packed)
        result = conclude(host.native.name(), outcome, tiling=launch.description())
        found = [[item.value for index in indices if (item := tensors[index])]
                 for indices in launch.outputs()]
        shaped = [items if use == "list" else items[0] if items else None
                  for items, use in zip(found, host.outputs.values())]
        return shaped[0] if len(shaped) == 1 else tuple(shaped), result


def _by_name(host: _Host, values: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Takes the operator's own keywords out of `keywords`, which leaves Kiln's options."""
    in_order = [*host.inputs, *host.attributes]
    call = f"{host.native.name()}({', '.join(in_order)})"
    if len(values) > len(in_order):
        raise TypeError(f"{call} takes {len(in_order)} arguments, but {len(values)} are given")
    named = dict(zip(in_order, values))
    for name in list(keywords):
        if name in named:
            raise TypeError(f"{call} is given {name} twice")
        if name in in_order or name in host.outputs:
            named[name] = keywords.pop(name)
            continue
        try:
            native.takes_several(name)
        except InputError:
            raise TypeError(f"{call} has no '{name}', and Kiln has no such option") from None
    return named


def _prepare(host: _Host, inputs: dict[str, list[_Given]], outputs: dict[str, list[_Given]],
             named: Mapping[str, Any], formats: Mapping[str, str]) -> native.OperatorLaunch:
    for name in formats.keys() - inputs.keys() - outputs.keys():
        raise InputError(f"formats names '{name}', which is no tensor of the call")
    attributes = {name: _attribute_text(value) for name, value in named.items()
                  if name in host.attributes and value is not None}
    given_inputs, given_outputs = (
        [item.record(name, formats) for name, items in side.items() for item in items]
        for side in (inputs, outputs))
    with host.lock:
        return host.native.prepare(given_inputs, given_outputs, attributes)


def _tensors_for(launch: native.OperatorLaunch, inputs: dict[str, list[_Given]],
                 outputs: dict[str, list[_Given]]) -> list[_Given | None]:
    """The tensor behind each buffer of the launch. Outputs that were not given are made."""
    as_torch = any(is_torch(item.value) for items in inputs.values() for item in items)
    waiting = {name: iter(items) for name, items in {**inputs, **outputs}.items()}
    tensors: list[_Given | None] = []
    for index, record in enumerate(launch.buffers()):
        given = next(waiting.get(record.parameter, iter(())), None)
        if given is None and record.parameter and not launch.is_input(index):
            given = _new_output(record, as_torch)
        tensors.append(given)
    return tensors


def operator(folder: str | os.PathLike[str], *, name: str = "", **options: Any) -> Operator:
    """The operator project in `folder`; `name` chooses among several. The rest is as for `load`."""
    return Operator(folder, launch_options(options), name)
