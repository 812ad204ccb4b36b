"""Runs NPU kernels and operators on an emulated chip, with NumPy arrays or PyTorch tensors.

    module = kiln.load("add.cpp", chip="220x", defines={"TILE": 64})
    result = module.add[blocks](x, y, z, n)
    y = kiln.operator("my_op")(x, shift, scale=3.0)
"""
from pathlib import Path as _Path

from ._arguments import out, per_device, scratch
from ._binding import native as _compiled
from ._device import Buffer, Device
from ._module import Kernel, Module, load, run
from ._operator import Operator, operator
from ._results import Finding, InputError, KernelError, KernelWarning, Result, Site
from ._session import defaults
from ._tuning import Ranking, Trial, autotune

__version__: str = _compiled.version
# The kernels and operators that come with Kiln, and its chip profiles.
examples = _Path(__file__).parent / "share/kiln/examples"
profiles = _Path(__file__).parent / "share/kiln/profiles"

__all__ = [
    "Buffer", "Device", "Finding", "InputError", "Kernel", "KernelError", "KernelWarning", "Module",
    "Operator", "Ranking", "Result", "Site", "Trial", "autotune", "defaults", "examples", "load",
    "operator", "out", "per_device", "profiles", "run", "scratch",
]
