"""--confirm finds a schedule with another result, and its options replay that schedule."""
from pathlib import Path

from command_line import FIRMWARE, arguments, kiln, report_of, run_tests, write

# By luck the load is done before the add begins.
LUCKY = """\
        .tile   t, ub, f32, 1x64
        .kernel k, aiv, x:ptr, y:ptr
        texpands t, 3.0
        pipe_barrier all
        tload   t, x0, 64
        mov     x2, 5000
1:      subs    x2, x2, 1
        b.ne    1b
        tadds   t, t, 1.0
        pipe_barrier all
        tstore  t, x1, 64
        ret
"""


def lucky_run(source=LUCKY):
    return ["run", write("k.s", source),
            *arguments("scratch:256", "out:f32:64:y.bin")]


def test_a_race_is_proved_and_replayed():
    report = report_of(*lucky_run(), "--confirm", status=1, says="y[0] is")
    usual = Path("y.bin").read_bytes()
    (race,) = report["findings"]
    assert race["confirmed"] is True
    kiln(*lucky_run(), *race["replay"], status=1)
    assert Path("y.bin").read_bytes() != usual


def test_a_race_that_changes_nothing_is_not():
    report = report_of(*lucky_run(LUCKY.replace("tadds", "tmuls")), "--confirm", status=1)
    assert [(found["confirmed"], "replay" in found) for found in report["findings"]] == [
        (False, False)]


def test_conflicts_across_cores_and_caches():
    for number in (5, 11, 12, 13, 14):
        (case,) = (FIRMWARE / "hazards").glob(f"{number:02}_*.toml")
        report = report_of("run", case, "--case", "bug", "--confirm", status=1)
        assert report["findings"][0]["confirmed"], case


def test_bad_schedules():
    kiln(*lucky_run(), "--schedule", "hold:12", status=2, says="hold:PC:CYCLES")
    kiln(*lucky_run(), "--schedule", "hold:0x10:5:aiv99", status=2, says="no core 'aiv99'")


run_tests(globals())
