"""Tries a grid of defines, and ranks them by their cycles."""
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from ._binding import InputError, native
from ._module import Module, load
from ._results import KernelError, Result


@dataclass(frozen=True)
class Trial:
    defines: dict[str, Any]
    results: tuple[Result, ...] = ()
    dropped_for: str = ""

    @property
    def cycles(self) -> int:
        return sum(result.cycles for result in self.results)

    @property
    def time_us(self) -> float:
        return sum(result.time_us for result in self.results)

    def __str__(self) -> str:
        label = " ".join(f"{name}={value}" for name, value in self.defines.items())
        if self.dropped_for:
            return f"{'dropped':>19}  {label}: {self.dropped_for.splitlines()[0]}"
        return f"{self.cycles:12} cycles  {label}"


class Ranking(list[Trial]):
    """The trials that ran clean, fastest first. The others are in `dropped`."""

    def __init__(self, trials: list[Trial]) -> None:
        super().__init__(sorted((trial for trial in trials if not trial.dropped_for),
                                key=lambda trial: trial.cycles))
        self.dropped = [trial for trial in trials if trial.dropped_for]

    def __repr__(self) -> str:
        return "\n".join(map(str, [*self, *self.dropped]))


def autotune(path: str | os.PathLike[str],
             grid: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
             launch: Callable[[Module], object], *, workers: int | None = None,
             defines: Mapping[str, Any] | None = None, **options: Any) -> Ranking:
    """Calls `launch(module)` for each point of the grid, with the file built for `module.defines`.

    The launches are checked and timed, but change no array. A point that does not build, does not
    fit or has an error finding is dropped. The other keywords are those of `load`.
    """
    points = ([dict(zip(grid, values)) for values in itertools.product(*grid.values())]
              if isinstance(grid, Mapping) else [dict(point) for point in grid])
    options = {"timing_only": True, "threads": 1, **options}
    stop = native.StopSource()

    def attempt(point: dict[str, Any]) -> Trial:
        results: list[Result] = []
        try:
            module = load(path, defines={**(defines or {}), **point}, **options)
            module._listeners, module._keeps_results, module._stop = [results.append], False, stop
            launch(module)
        except (InputError, KernelError) as error:
            return Trial(point, tuple(results), str(error))
        if not results:
            raise InputError("`launch` has launched no kernel of the module that it was given")
        return Trial(point, tuple(results))

    with ThreadPoolExecutor(workers or len(os.sched_getaffinity(0))) as pool:
        try:
            ranking = Ranking(list(pool.map(attempt, points)))
        finally:
            # Ctrl-C reaches only this thread.
            stop.request()
    if not ranking:
        raise InputError(f"no point of the grid runs clean:\n{ranking!r}")
    return ranking
