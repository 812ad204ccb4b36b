"""Runs the rebuilt rows of silicon.csv, and reads off what each measures."""
import csv
import json
import statistics
import subprocess
import tempfile
import tomllib
from collections.abc import Container
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from rebuilt import NOT_REBUILT, Workload, rebuild, with_repeats

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Row:
    id: str
    metric: str
    value: float
    unit: str
    workload: Workload


def read_rows(also: Container[str] = ()) -> list[Row]:
    """Those that can be rebuilt, and `also`."""
    workloads = rebuild()
    rows = []
    with open(Path(__file__).with_name("silicon.csv"), encoding="utf-8") as file:
        for record in csv.DictReader(file):
            name = record["id"]
            if name not in NOT_REBUILT or name in also:
                key = max((key for key in workloads if name.startswith(key)), key=len)
                rows.append(Row(name, record["metric"], float(record["value"]), record["unit"],
                                workloads[key]))
    return rows


@cache
def profile(chip: str) -> dict[str, Any]:
    return tomllib.loads((ROOT / f"emu/chip/{chip}.toml").read_text(encoding="utf-8"))


def profile_text(workload: Workload) -> str:
    """What happens once in the whole run must not be multiplied back with a shortened one."""
    factors = dict.fromkeys(("launch", "block_start", "block_setup", "first_read"), workload.factor)
    factors["l2_bytes"] = workload.l2_factor
    lines = [f'extends = "{workload.chip}"', "[timing]"]
    for name, factor in factors.items():
        (shipped,) = profile(workload.chip)["timing"][name].values()
        lines.append(f"{name} = {shipped / factor}")
    return "\n".join(lines)


@cache
def run(kiln: str, workload: Workload) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        chip, report = Path(folder, "chip.toml"), Path(folder, "report.json")
        chip.write_text(profile_text(workload))
        command = [kiln, "run", str(ROOT / "firmware/silicon" / workload.kernel),
                   "--timing-only", "--no-check", "--chip", str(chip), "--report", str(report),
                   "--blocks", str(workload.blocks)]
        command += [f"-D{name}={value}" for name, value in workload.defines]
        command += [word for argument in workload.arguments for word in ("--arg", argument)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
        result: dict[str, Any] = json.loads(report.read_text())
        return result


def predict(kiln: str, row: Row) -> float:
    """The model's value for the row, in the row's unit."""
    workload = row.workload
    chip = profile(workload.chip)

    def microseconds(of: Workload, pipe: str | None) -> float:
        report = run(kiln, of)
        return float(report["pipes"][pipe]["busy_us"] if pipe else report["time_us"]) * of.factor

    if row.metric in ("fixed", "per_repeat"):
        one, many = (microseconds(with_repeats(workload, n), "v") for n in (1, 64))
        slope = (many - one) / 63
        time = slope if row.metric == "per_repeat" else one - slope
    elif row.metric == "elapsed":
        time = microseconds(workload, "m" if row.id.startswith("mmad") else "v")
    else:
        pipes = {"vec_busy": "v", "cube_busy": "m", "task_duration": None}
        time = microseconds(workload, pipes.get(row.metric, row.metric.removesuffix("_busy")))
    per_microsecond = {"us": 1, "ms": 1e-3, "cycles": chip["ghz"] * 1000}
    return time * float(per_microsecond.get(row.unit, chip["counter_mhz"]))


def summary(errors: list[float]) -> str:
    sizes = [abs(error) for error in errors]
    within = sum(size <= 0.25 for size in sizes)
    return (f"{len(sizes)} rows: median error {statistics.median(sizes):.1%}, "
            f"mean {statistics.mean(sizes):.1%}, "
            f"{within} ({within / len(sizes):.0%}) within 25%, worst {max(sizes):.0%}")
