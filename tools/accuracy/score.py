"""Scores Kiln's times for unmodified outside examples against the published ones.

published.csv has the vendor's figures, and measured.csv Kiln's. docs/timing.md says how those are
taken. `--update` rewrites the table that `kiln profile` quotes; without it, a stale table is an
error.
"""
import csv
import math
import statistics
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from families import held_out, read_families

HERE = Path(__file__).resolve().parent
PROFILE_TABLE = HERE.parent / "profile/measured_errors.def"
PIPES = ("s", "v", "m", "mte1", "mte2", "mte3", "fix")
# A page whose counts do not fit its own loop still gives ratios.
ONLY_FOR_STEPS = "relative ticks"
LEAST_STEP = 0.05

Figures = dict[str, float]  # "total", and the pipes


@dataclass(frozen=True)
class Example:
    id: str
    chip: str
    kind: str
    step_from: str
    unit: str
    held_out: bool
    silicon: Figures
    model: Figures  # empty if it has not been timed

    def error(self, figure: str = "total") -> float:
        return abs(self.model[figure] / self.silicon[figure] - 1)


def records(name: str) -> list[dict[str, str]]:
    with open(HERE / name, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def figures_of(record: dict[str, str]) -> Figures:
    return {name: float(record[name]) for name in ("total", *PIPES) if record[name]}


def read_examples() -> list[Example]:
    hidden = held_out(read_families())
    measured = {record["id"]: figures_of(record) for record in records("measured.csv")}
    return [Example(record["id"], record["chip"], record["kind"], record["step_from"],
                    record["unit"], record["family"] in hidden, figures_of(record),
                    measured.get(record["id"], {}))
            for record in records("published.csv")]


def spread(errors: Iterable[float]) -> str:
    sizes = sorted(errors)
    within = sum(size <= 0.25 for size in sizes)
    return (f"{len(sizes):4} times, median {statistics.median(sizes):6.1%}, "
            f"90th percentile {sizes[math.ceil(0.9 * len(sizes)) - 1]:6.1%}, "
            f"worst {sizes[-1]:6.1%}, {within / len(sizes):4.0%} within 25%")


def by_chip_and_kind(examples: list[Example]) -> dict[tuple[str, str], list[Example]]:
    groups: dict[tuple[str, str], list[Example]] = {}
    for example in sorted(examples, key=lambda example: (example.chip, example.kind)):
        groups.setdefault((example.chip, example.kind), []).append(example)
    return groups


def print_errors(title: str, examples: list[Example]) -> None:
    if not examples:
        return
    print(f"\n{title}\n  {'all':16}{spread(example.error() for example in examples)}")
    for chip in sorted({example.chip for example in examples}):
        print(f"  {chip:16}{spread(each.error() for each in examples if each.chip == chip)}")
    for (chip, kind), group in by_chip_and_kind(examples).items():
        print(f"  {chip + ' ' + kind:16}{spread(example.error() for example in group)}")
    for pipe in PIPES:
        if errors := [example.error(pipe) for example in examples if pipe in example.silicon]:
            print(f"  {'pipe ' + pipe:16}{spread(errors)}")


def print_steps(timed: list[Example]) -> None:
    """A step's change is measured against the slower of its two ends."""
    def change(before: Figures, after: Figures) -> float:
        return (after["total"] - before["total"]) / max(after["total"], before["total"])

    print(f"\nPublished steps that move silicon by {LEAST_STEP:.0%} or more")
    by_id = {example.id: example for example in timed}
    shares: dict[bool, list[float]] = {True: [], False: []}
    for after in timed:
        before = by_id.get(after.step_from)
        if before is None or abs(silicon := change(before.silicon, after.silicon)) < LEAST_STEP:
            continue
        model = change(before.model, after.model)
        shares[after.held_out].append(model / silicon)
        if model / silicon < 0.5:
            print(f"  {before.id} -> {after.id}: {silicon:+.1%} on silicon, {model:+.1%} here")
    for title, group in (("held out", shares[True]), ("fitted", shares[False]),
                         ("all", shares[True] + shares[False])):
        print(f"  {title}: {sum(share >= 0.5 for share in group)} of {len(group)} show at least "
              f"half of the change, and {sum(share < 0 for share in group)} are reversed")


def profile_table(scored: list[Example]) -> str:
    """For each chip and kind, the held-out examples, or the others if there are none."""
    lines = ["// Written by `make accuracy-update`: chip, kind, held out, times, median, worst."]
    for (chip, kind), group in by_chip_and_kind(scored).items():
        chosen = [example for example in group if example.held_out] or group
        errors = [example.error() for example in chosen]
        lines.append(f'{{"{chip}", "{kind}", {str(chosen[0].held_out).lower()}, {len(errors)}, '
                     f"{statistics.median(errors):.3f}, {max(errors):.3f}}},")
    return "\n".join(lines) + "\n"


def main(update: bool) -> int:
    examples = read_examples()
    timed = [example for example in examples if example.model]
    scored = [example for example in timed if example.unit != ONLY_FOR_STEPS]
    print_errors("Unmodified examples, held out", [each for each in scored if each.held_out])
    print_errors("Unmodified examples, fitted", [each for each in scored if not each.held_out])
    print_steps(timed)
    print("\nNot timed:", ", ".join(each.id for each in examples if not each.model) or "none")
    if update:
        PROFILE_TABLE.write_text(profile_table(scored), encoding="utf-8")
    elif PROFILE_TABLE.read_text(encoding="utf-8") != profile_table(scored):
        print(f"error: {PROFILE_TABLE} is stale; run `make accuracy-update`", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main("--update" in sys.argv[1:]))
