"""What holds for every launch of the process, and how a launch ends."""
import builtins
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from ._binding import native
from ._options import Options, launch_options
from ._results import KernelError, KernelWarning, Result


@dataclass
class Shared:
    options: Options = Options()
    listeners: list[Callable[[Result], None]] = field(default_factory=list)
    # If set, each launch that fails is debugged, inside the context that this gives.
    debugger: Callable[[], AbstractContextManager[None]] | None = None


shared = Shared()


@contextmanager
def defaults(**options: Any) -> Iterator[None]:
    """Gives these options to every launch in the block, on any thread, that does not name them."""
    before = shared.options
    shared.options = before.under(launch_options(options))
    try:
        yield
    finally:
        shared.options = before


def in_notebook() -> bool:
    shell = getattr(builtins, "get_ipython", None)
    return shell is not None and hasattr(shell(), "kernel")


def _warn(text: str) -> None:
    """At the caller's line, so that filters by module work."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, KernelWarning, stacklevel=level)


def finish(execution: native.Execution, debug: bool, store: bool = True) -> native.Outcome:
    """A failed launch is debugged first, while the arrays still hold its inputs."""
    try:
        if execution.outcome.exit_status != 0 and (debug or shared.debugger is not None):
            with shared.debugger() if shared.debugger else nullcontext():
                sys.stdout.flush()
                execution.debug()
        if store:
            execution.store_results()
    finally:
        execution.close()
    return execution.outcome


def conclude(name: str, outcome: native.Outcome,
             listeners: Sequence[Callable[[Result], None]] | None = None,
             tiling: str = "") -> Result:
    """Echoes what the kernel printed, then raises, or warns and returns."""
    __tracebackhide__ = True  # pytest then shows the user's line
    result = Result(name, outcome.report, outcome.summary, outcome.printed, outcome.profile,
                    outcome.page, tiling)
    print(result.output, end="")
    for listener in shared.listeners if listeners is None else listeners:
        listener(result)
    if outcome.exit_status != 0:
        raise KernelError((outcome.diagnostics + outcome.summary).rstrip("\n"), result)
    for text in [*outcome.warnings, *map(str, result.findings if outcome.diagnostics else ())]:
        _warn(text)
    return result
