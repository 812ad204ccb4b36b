"""With their flags replaced by auto-sync's, the shipped kernels pass their own cases, as fast."""
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

KILN = os.environ["KILN"]
SHIPPED = Path(os.environ["ROOT"], "firmware")
FOLDERS = ["vector", "matmul", "conv", "attention", "mixed"]
# The code grows, and so may reach into one more line of the instruction cache.
PROFILE = tomllib.loads(Path(os.environ["ROOT"], "emu/chip/351x.toml").read_text())
[ONE_FETCH] = PROFILE["timing"]["icache_miss"].values()


def cycles(cases):
    done = subprocess.run([KILN, "test", *map(str, cases)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return [(name, int(count)) for name, count in
            re.findall(r"^ok +\S*/(\S+\.toml.*) \((\d+) cycles\)", done.stdout, re.M)]


cases = []
for folder in FOLDERS:
    shutil.copytree(SHIPPED / folder, Path("auto", folder))
    for source in sorted((SHIPPED / folder).glob("*.s")):
        result = subprocess.run([KILN, "as", "--auto-sync", "--print", str(source)],
                                capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        Path("auto", folder, source.name).write_text(result.stdout)
    for case in sorted((SHIPPED / folder).glob("*.toml")):
        if not tomllib.loads(case.read_text()).keys() & {"defines", "finding", "variant"}:
            cases.append(Path(folder, case.name))

by_hand = cycles(SHIPPED / case for case in cases)
automatic = cycles(Path("auto", case) for case in cases)
assert len(by_hand) == len(automatic) > 20
slower = []
for (name, hand), (_, auto) in zip(by_hand, automatic):
    print(f"{auto / hand - 1:+7.1%} {hand:9} {auto:9}  {name}")
    if auto > max(1.03 * hand, 1.01 * hand + ONE_FETCH):
        slower.append(name)
assert not slower, f"over 3% slower: {slower}"
