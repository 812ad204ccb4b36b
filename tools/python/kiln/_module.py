"""A kernel file, and its kernels as functions."""
import operator
import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import Any

from . import _structs
from ._arguments import Signature, bind, golden_for
from ._binding import InputError, native
from ._builds import Builds
from ._device import Buffer, Device
from ._memory import Memory, Use
from ._options import Options, launch_options
from ._results import Result
from ._session import conclude, finish, in_notebook, shared


class _Build:
    """A module's file under one set of options."""

    def __init__(self, path: bytes, options: Options) -> None:
        self.options = options
        self.machine = options.of_the_machine()
        self.settings = options.settings()
        self.image = native.Image(path, self.settings)
        self._signatures: dict[str, Signature] = {}
        self._device: Device | None = None

    def signature(self, kernel: str) -> Signature:
        if kernel not in self._signatures:
            self._signatures[kernel] = Signature(self.image, kernel)
        return self._signatures[kernel]

    def device_for(self, uses: list[Use]) -> Device | None:
        """That of the launch's buffers, or else the build's own. None if only a new one will do."""
        if self.options.need_a_new_device() or self.settings.devices > 1:
            return None
        for use in uses:
            if isinstance(use.source, Buffer) and use.source.device._machine == self.machine:
                return use.source.device
        self._device = self._device or Device._with(self.options)
        return self._device if self._device._is_free() else None


class Module:
    """Each kernel is an attribute, or an item if its name is no identifier."""

    def __init__(self, path: str | os.PathLike[str], options: Options, defines: Any = None) -> None:
        self.path = os.fspath(path)
        self.defines = defines or {}
        self._listeners: list[Callable[[Result], None]] | None = None
        self._keeps_results = True
        self._stop: native.StopSource | None = None
        self._builds = Builds(path, options, _Build)
        self._builds.get()

    @property
    def kernels(self) -> list[str]:
        return self._builds.get().image.kernels

    def struct(self, name: str, fields: Any = None, /, **more: Any) -> bytearray:
        """The bytes of the kernel's struct `name`, from a dict, a dataclass or keywords."""
        type_ = self._builds.get().image.type_named(name)
        if type_ is None:
            raise InputError(f"{self.path} uses no struct named '{name}'")
        return bytearray(_structs.pack(type_, more if fields is None else fields, name))

    def __getitem__(self, name: str) -> "Kernel":
        if name not in self.kernels:
            raise KeyError(f"{self.path} has no kernel '{name}'; it has {', '.join(self.kernels)}")
        return Kernel(self, name)

    def __getattr__(self, name: str) -> "Kernel":
        if "_builds" not in vars(self):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError as error:
            raise AttributeError(*error.args) from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(str.isidentifier, self.kernels)]

    def __repr__(self) -> str:
        return f"<kiln.Module {self.path}: {', '.join(self.kernels)}>"


class Kernel:
    """`kernel[blocks](arguments...)` launches it and waits. Without brackets it has one block."""

    def __init__(self, module: Module, name: str, blocks: int = 1) -> None:
        self.module, self.name, self.blocks = module, name, blocks

    def __getitem__(self, blocks: int) -> "Kernel":
        if not 1 <= operator.index(blocks) <= native.max_blocks:
            raise InputError(f"a launch has 1 to {native.max_blocks} blocks, not {blocks}")
        return Kernel(self.module, self.name, operator.index(blocks))

    def __repr__(self) -> str:
        return f"<kiln.Kernel {self.module._builds.get().signature(self.name)}>"

    def __call__(self, *values: Any, expect: Mapping[str | int, Any] | None = None,
                 profile: bool | None = None, debug: bool = False, **keywords: Any) -> Result:
        """Keywords name the kernel's parameters, or else options for this launch alone."""
        __tracebackhide__ = True
        module = self.module
        build = module._builds.get()
        named = {name: keywords.pop(name)
                 for name in keywords.keys() & build.signature(self.name).names}
        if keywords:
            build = module._builds.get(launch_options(keywords))
        devices = build.settings.devices
        matched = build.signature(self.name).match(values, named)
        bound = [[bind(build.image, parameter, value, position, device, devices)
                  for position, (parameter, value) in enumerate(matched)]
                 for device in range(devices)]
        uses = [item for items in bound for item in items if isinstance(item, Use)]
        _add_goldens(uses, [parameter.name for parameter, _ in matched], expect or {})

        # A profile in a notebook is a courtesy, and not worth moving a launch off its buffers.
        if profile is None:
            profile = in_notebook() and not any(isinstance(use.source, Buffer) for use in uses)
        runs_again = expect or debug or shared.debugger is not None
        device = None if profile or runs_again else build.device_for(uses)
        memory = Memory(uses, device)
        arguments = [[native.pointer(item.buffer, item.offset) if isinstance(item, Use) else item
                      for item in items] for items in bound]
        with device._held() if device else nullcontext() as held:
            execution = native.launch(build.settings, held, build.image, self.name, self.blocks,
                                      memory.buffers, arguments, profile, module._stop)
            outcome = finish(execution, debug, module._keeps_results)
        memory.spread_results(outcome)
        return conclude(self.name, outcome, module._listeners)


def _add_goldens(uses: list[Use], names: list[str], expect: Mapping[str | int, Any]) -> None:
    for key, golden in expect.items():
        chosen = [use for use in uses if key in (use.argument, names[use.argument])]
        if not chosen:
            raise InputError(f"expect names {key!r}, which is no tensor among {', '.join(names)}")
        for use in chosen:
            use.golden = golden_for(use, golden)


def load(path: str | os.PathLike[str], *, device: Device | None = None, **options: Any) -> Module:
    """Builds C++, assembly or an ELF image. The keywords are the options of `kiln run`, with `_`
    for `-`, and `defines` and `include_dirs` for -D and -I. `device` supplies those not given."""
    inherited = device._options if device else Options()
    return Module(path, inherited.under(launch_options(options)), options.get("defines"))


def run(path: str | os.PathLike[str], *, profile: bool | None = None, debug: bool = False,
        **options: Any) -> Result:
    """`kiln run`, for a test case or for a kernel whose arguments are files."""
    __tracebackhide__ = True
    execution = native.run(shared.options.updated(options).settings(), os.fsencode(path),
                           in_notebook() if profile is None else profile)
    return conclude(os.fspath(path), finish(execution, debug))
