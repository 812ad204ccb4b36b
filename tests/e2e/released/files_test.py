"""What release 1.0.0 made keeps opening. Never remake the files in 1.0.0/: they came from

    kiln as scale.s -o scale.elf                kiln as scale.s -DRACY -o racy.elf
    kiln cc program.asc -o shift.elf            kiln cc program.asc -Os -Wl,-s -o program.x86_64
    kiln profile scale.toml --case racy/220x --report report.json

and 220x-copy.toml is its built-in profile, without the comments.
"""
import json
import os
import platform
import subprocess
from pathlib import Path

from command_line import KILN, kiln, report_of, run_tests

OLD = Path(__file__).parent / "1.0.0"


def missing_members(old, new, path="report"):
    """The members of the old JSON that the new one lacks, or has with another type."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [lost for key in old
                for lost in missing_members(old[key], new.get(key), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return missing_members(old[0], new[0], f"{path}[0]") if old and new else []
    return [] if type(old) is type(new) else [path]


def test_images_cases_and_a_profile():
    assert "7 passed, 0 failed" in kiln("test", OLD / "scale.toml", OLD / "shift.toml").stdout
    assert "tmuls" in kiln("dis", OLD / "scale.elf").stdout
    stopped = kiln("debug", OLD / "shift.toml", "--batch",
                   "-ex", "break program.asc:15", "-ex", "run")
    assert "program.asc:15" in stopped.stdout, stopped


def test_a_report_is_read_and_its_members_remain():
    words = ("profile", OLD / "scale.toml", "--case", "racy/220x")
    assert "1571" in kiln(*words, "--compare", OLD / "report.json", status=1).stdout
    old = json.loads((OLD / "report.json").read_text())
    assert missing_members(old, report_of(*words, status=1)) == []


def test_a_linked_host_program():
    if platform.machine() != "x86_64":
        return
    done = subprocess.run([OLD / "program.x86_64"], capture_output=True, text=True, timeout=100,
                          env={**os.environ, "LD_LIBRARY_PATH": str(Path(KILN).parent)})
    assert (done.returncode, done.stdout, done.stderr) == (0, "shifted by 1\n1 190\n", ""), done


run_tests(globals())
