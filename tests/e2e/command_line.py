"""What the scripts that test `kiln run`, `test` and `profile` share."""
import json
import os
import subprocess
from pathlib import Path

KILN = os.environ["KILN"]
ROOT = Path(os.environ["ROOT"])
FIRMWARE = ROOT / "firmware"

# Copies n bytes, at most 4096, from its first argument to its second.
COPY = """\
        .tile   data, ub, u8, 1 x 4096
        .kernel copy, aiv, from:ptr, to:ptr, n:u64
        tload   data, x0, x2, 1, x2             // @load
.ifndef RACY
        set_flag mte2, mte3, 0
        wait_flag mte2, mte3, 0
.endif
        tstore  data, x1, x2                    // @store
        ret
"""
LOAD_LINE, STORE_LINE = 3, 8


def kiln(*words, status=0, says=()):
    """Runs it, and checks the exit status and that stderr has each phrase of `says`."""
    line = [KILN, *map(str, words)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=300)
    story = f"{' '.join(line)}\nexit status {done.returncode}\n{done.stdout}{done.stderr}"
    assert done.returncode == status, story
    for phrase in [says] if isinstance(says, str) else says:
        assert phrase in done.stderr, f"no {phrase!r} from {story}"
    return done


def arguments(*specs):
    return [word for spec in specs for word in ("--arg", spec)]


def report_of(*words, **expectations):
    Path("report.json").unlink(missing_ok=True)
    kiln(*words, "--report", "report.json", **expectations)
    return json.loads(Path("report.json").read_text())


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def run_tests(names):
    """Calls every function of `names` whose name starts with test_."""
    for name, function in list(names.items()):
        if name.startswith("test_"):
            function()
