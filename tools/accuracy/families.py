"""The families of published examples, and the rule that holds a third of them out.

Examples of one computation are one family. Within each kind, the families that no constant had been
fitted to are sorted by the SHA-256 of their names, and the first third, rounded up, is held out.
Nobody fits to those, or looks at their errors while changing the model.
"""
import csv
import hashlib
import math
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Family:
    name: str
    kind: str
    fitted_before: bool


def read_families() -> list[Family]:
    with open(Path(__file__).with_name("families.csv"), encoding="utf-8") as file:
        return [Family(record["family"], record["kind"], record["fitted_before"] == "yes")
                for record in csv.DictReader(file)]


def held_out(families: list[Family]) -> set[str]:
    chosen: set[str] = set()
    for kind in {family.kind for family in families}:
        names = [each.name for each in families if each.kind == kind and not each.fitted_before]
        names.sort(key=lambda name: hashlib.sha256(name.encode()).digest())
        chosen.update(names[:math.ceil(len(names) / 3)])
    return chosen
