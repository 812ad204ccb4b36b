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
Constants = dict[str, float]  # "launch", or "vector.binary.0" for an element of a list


@dataclass(frozen=True)
class Row:
    id: str
    metric: str
    value: float
    unit: str
    workload: Workload
    quick: Workload


def read_rows(also: Container[str] = ()) -> list[Row]:
    """Those that can be rebuilt, and `also`."""
    full, quick = rebuild(False), rebuild(True)
    rows = []
    with open(Path(__file__).with_name("silicon.csv"), encoding="utf-8") as file:
        for record in csv.DictReader(file):
            name = record["id"]
            if name not in NOT_REBUILT or name in also:
                key = max((key for key in full if name.startswith(key)), key=len)
                rows.append(Row(name, record["metric"], float(record["value"]), record["unit"],
                                full[key], quick[key]))
    return rows


@cache
def profile(chip: str) -> dict[str, Any]:
    return tomllib.loads((ROOT / f"emu/chip/{chip}.toml").read_text(encoding="utf-8"))


def shipped(chip: str, name: str) -> Any:
    """The value of a timing constant in the built-in profile."""
    table = profile(chip)["timing"]
    for part in name.split("."):
        table = table[part]
    return next(iter(table.values()))


def profile_text(workload: Workload, constants: Constants) -> str:
    chip = workload.chip
    values: dict[str, Any] = {name: shipped(chip, name)
                              for name in ("launch", "block_start", "l2_bytes")}
    for name, value in constants.items():
        key, _, index = name.rpartition(".")
        if key:
            values.setdefault(key, list(shipped(chip, key)))[int(index)] = value
        else:
            values[name] = value
    # What happens once in the whole run must not be multiplied back.
    values["launch"] /= workload.factor
    values["block_start"] /= workload.factor
    values["l2_bytes"] /= workload.l2_factor
    return f'extends = "{chip}"\n[timing]\n' + "".join(f"{k} = {v}\n" for k, v in values.items())


@cache
def run(kiln: str, workload: Workload, chip_text: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        chip, report = Path(folder, "chip.toml"), Path(folder, "report.json")
        chip.write_text(chip_text)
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


def predict(kiln: str, row: Row, constants: Constants, quick: bool = False) -> float:
    """The model's value for the row, in the row's unit."""
    workload = row.quick if quick else row.workload
    chip = profile(workload.chip)

    def microseconds(of: Workload, pipe: str | None) -> float:
        report = run(kiln, of, profile_text(of, constants))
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
