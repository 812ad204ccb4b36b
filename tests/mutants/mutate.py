"""Removes or retargets each flag pair, barrier and flush of the shipped assembly kernels.

Each mutant must be reported by the checker, or be shown race-free by the oracle and by 100
schedules. Any other is a miss, and fails the run. It also counts the reported ones that --confirm
proves, and those that `kiln fix` repairs, and fails if either share is too small.
"""
import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import tomllib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

FIRMWARE = Path(__file__).resolve().parents[2] / "firmware"
RUNS_PER_CASE = 6
LEAST_PROVED, LEAST_REPAIRED = 0.8, 0.9
# Another pipe of the same kind of core.
OTHER_PIPES = {"s": "v mte3", "v": "mte3 mte2", "m": "mte1 fix", "mte1": "m fix",
               "mte2": "mte3 mte1", "mte3": "mte2 v", "fix": "mte1 m", "all": "mte2"}
SYNC = re.compile(r"^(?P<label>\s*(?:\w+:)?\s*)(?P<op>set_flag|wait_flag|sync|pipe_barrier|"
                  r"cross_set|cross_wait|mutex_lock|mutex_unlock|dcci(?:\.all)?|dsb)\b"
                  r"(?P<operands>[^;/]*)(?://.*)?$")


class Line:
    def __init__(self, number, match):
        self.number, self.label, self.op = number, match["label"], match["op"]
        self.operands = [part.strip() for part in match["operands"].split(",")]

    def removed(self):
        return self.label

    def retargeted(self):
        """With another pipe as its first operand; None if a macro supplies that."""
        if self.op.startswith(("dcci", "dsb", "cross_wait")):
            return None
        for pipe in OTHER_PIPES.get(self.operands[0], "").split():
            if pipe not in self.operands[:2]:
                return f"{self.label}{self.op} {', '.join([pipe, *self.operands[1:]])}"
        return None


def groups_of(lines):
    """What goes together: a set and the next wait on its flag, and all uses of a pipe pair."""
    families = defaultdict(list)
    for index, line in enumerate(lines):
        if line.op in ("set_flag", "wait_flag"):
            families["flag", *line.operands[:2]].append(line)
            partner = next((other for other in lines[index + 1:] if other.op.endswith("_flag")
                            and other.operands == line.operands), None)
            if line.op == "set_flag" and partner and partner.op == "wait_flag":
                yield [line, partner]
        elif line.op.startswith("cross_"):
            families["cross", line.operands[2 if line.op == "cross_set" else 0]].append(line)
            if line.op == "cross_set":
                yield [line]
        elif line.op.startswith("mutex_"):
            families["mutex", *line.operands].append(line)
        else:
            yield [line]
    yield from families.values()


def mutants_of(path):
    lines = [Line(number, match) for number, text in enumerate(path.read_text().split("\n"))
             if (match := SYNC.match(text))]
    edits = set()
    for group in groups_of(lines):
        for how, change in (("remove", Line.removed), ("retarget", Line.retargeted)):
            edit = tuple((line.number, change(line)) for line in group)
            if all(text is not None for _, text in edit):
                edits.add((how, edit))
    return [(path, how, edit) for how, edit in sorted(edits)]


def lost_one_step(mutant):
    """Whether all that it lacks is one flag, barrier or flush within a core."""
    path, how, edit = mutant
    text = path.read_text().split("\n")
    ops = [SYNC.match(text[number])["op"] for number, _ in edit]
    return how == "remove" and len(ops) <= 2 and not ops[0].startswith(("cross_", "mutex_"))


def kernels_of(item):
    if isinstance(item, dict):
        yield from [item["kernel"]] if "kernel" in item else []
        item = list(item.values())
    for member in item if isinstance(item, list) else []:
        yield from kernels_of(member)


def with_includes(path):
    yield path.resolve()
    for name in re.findall(r'\.include\s+"([^"]+)"', path.read_text()):
        if (path.parent / name).exists():
            yield from with_includes(path.parent / name)


def cases_by_source(folders):
    cases = defaultdict(list)
    for case in sorted(path for folder in folders for path in folder.rglob("*.toml")):
        names = {*kernels_of(tomllib.loads(case.read_text())), case.stem + ".s"}
        kernels = [case.parent / name for name in sorted(names) if name.endswith(".s")]
        for source in {one for kernel in kernels if kernel.exists()
                       for one in with_includes(kernel)}:
            cases[source].append(case)
    return cases


class Verdict(NamedTuple):
    text: str
    proof: str = ""
    repair: str = ""


class Judge:
    def __init__(self, program, cases):
        self.program, self.cases = program, cases
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)

    def ask(self, *words):
        done = subprocess.run([self.program, *words], capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(f"judge {' '.join(map(str, words))} failed:\n{done.stderr}")
        return done.stdout.rstrip("\n")

    @cache
    def runs_of(self, case):
        """The longest small runs, as (image, label)."""
        runs = [line.split(" ", 2) for line in self.ask(case).splitlines()]
        runs.sort(key=lambda run: -int(run[0]))
        return [(image, label) for _, image, label in runs[:RUNS_PER_CASE]]

    @cache
    def copy_for(self, thread):
        """One copy of the firmware serves all of a thread's mutants."""
        copy = self.folder / str(thread) / "firmware"
        shutil.copytree(FIRMWARE, copy, ignore=shutil.ignore_patterns("include"))
        return copy

    def verdict(self, mutant):
        path, _, edit = mutant
        copy = self.copy_for(threading.get_ident())
        text = path.read_text().split("\n")
        for number, replacement in edit:
            text[number] = replacement
        mutated = copy / path.relative_to(FIRMWARE)
        mutated.write_text("\n".join(text))
        verdict = self.verdict_in(copy, path, lost_one_step(mutant))
        shutil.copyfile(path, mutated)
        return verdict

    def verdict_in(self, copy, path, repairable):
        silent = []
        for case in filter(self.runs_of, self.cases[path]):
            mutated, runs = copy / case.relative_to(FIRMWARE), self.runs_of(case)
            labels = [label for _, label in runs]
            answer, *images = self.ask(mutated, *labels).split()
            if answer == "reported":
                kind, proof = images
                repair = self.ask(mutated, "--repair", *labels) if repairable else ""
                return Verdict(f"reported as {kind}", proof, repair)
            changed = [label for (old, label), new in zip(runs, images) if old != new]
            silent += [(mutated, "--prove", *changed)] if changed else []
        proofs = [self.ask(*words) for words in silent]
        return Verdict(min(proofs, default="in no silent kernel"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge")
    parser.add_argument("folders", nargs="*", type=Path, default=[FIRMWARE])
    parser.add_argument("--sample", type=int, help="try only so many mutants, always the same")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true",
                        help="list the race-free, unconfirmed and unrepaired mutants")
    options = parser.parse_intermixed_args()
    judge = Judge(options.judge, cases_by_source([path.resolve() for path in options.folders]))
    mutants = [mutant for path in sorted(judge.cases) for mutant in mutants_of(path)]
    if options.sample:
        mutants = sorted(random.Random(1).sample(mutants, min(options.sample, len(mutants))))
    counts, proofs, repairs = Counter(), Counter(), Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for (path, how, edit), verdict in zip(mutants, pool.map(judge.verdict, mutants)):
            counts[verdict.text.split(":")[0]] += 1
            proofs[verdict.proof] += 1
            repairs[verdict.repair] += 1
            notable = {"race-free", "unconfirmed", "unrepaired"} & set(verdict)
            if verdict.text.startswith("missed") or (options.verbose and notable):
                lines = ",".join(str(number + 1) for number, _ in edit)
                print(f"{path.relative_to(FIRMWARE.parent)}:{lines}: {how}: {' '.join(verdict)}",
                      flush=True)
    unused = counts.pop("in no silent kernel", 0)
    reported = sum(count for verdict, count in counts.items() if verdict.startswith("reported"))
    print(f"{counts.total()} mutants: {reported} reported, {counts['race-free']} race-free, "
          f"{counts['missed']} missed ({unused} more edits change no small, silent run)")
    for verdict, count in counts.most_common():
        if verdict.startswith("reported"):
            print(f"{count:6} {verdict}")
    proved = proofs["confirmed"] + proofs["ended"]
    print(f"{proved} proved: {proofs['confirmed']} by --confirm, {proofs['ended']} hang or fault; "
          f"{proofs['unconfirmed']} unconfirmed, {proofs['no-conflict']} have no conflict")
    repairable = repairs["repaired"] + repairs["unrepaired"]
    print(f"{repairs['repaired']} of {repairable} that lost one step are repaired by kiln fix")
    enough = (proved >= LEAST_PROVED * reported and
              repairs["repaired"] >= LEAST_REPAIRED * repairable)
    return 1 if counts["missed"] or not reported or not (enough or options.sample) else 0


if __name__ == "__main__":
    sys.exit(main())
