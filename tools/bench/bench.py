"""bench.py BUILD OTHER [CASE...]: runs the benchmarks in cases/, or those named.

OTHER is the `kiln` program of a build to compare with, or empty.
A missed target is shown and counted. Only a case that cannot run makes the exit status 1.
"""
import os
import runpy
import sys
import tempfile
from pathlib import Path

from harness import Bench, BenchError


def describe_host() -> str:
    models = [line.partition(":")[2].strip()
              for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line]
    return (f"{models[0] if models else os.uname().machine}, {len(os.sched_getaffinity(0))} "
            f"threads, load {os.getloadavg()[0]:.1f}")


def main(build: Path, other: str, names: list[str]) -> int:
    cases = {path.stem: path for path in sorted((Path(__file__).parent / "cases").glob("*.py"))}
    for name in names:
        if name not in cases:
            print(f"no benchmark '{name}'; there are: {' '.join(cases)}", file=sys.stderr)
            return 2
    if other and not (os.path.isfile(other) and os.access(other, os.X_OK)):
        print(f"AGAINST={other} is no program; name the `kiln` of another build", file=sys.stderr)
        return 2
    print(describe_host())
    broken = 0
    bench = Bench(build.resolve(), build, Path(other).resolve() if other else None)
    for name in names or cases:
        case = runpy.run_path(str(cases[name]))
        print(f"{name}: {case['__doc__'].splitlines()[0]}", flush=True)
        with tempfile.TemporaryDirectory(prefix="kiln-bench-") as scratch:
            bench.scratch = Path(scratch)
            try:
                case["run"](bench)
            except BenchError as error:
                print(f"  FAILED: {error}", flush=True)
                broken += 1
    print(f"targets: {bench.met} met, {bench.missed} missed; {broken} cases could not run")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
