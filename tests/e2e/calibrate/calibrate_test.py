"""kiln calibrate finds a card that the test has made up, from its times alone."""
import re
from pathlib import Path

from command_line import FIRMWARE, kiln, report_of, run_tests, write

write("card.toml", """version = 1
extends = "220x"
[timing]
gm_ub_rate = 30
launch = 2000
""")
write("rows/add.s", (FIRMWARE / "vector/add.s").read_text())


def add(elements, blocks):
    buffer = f"--arg scratch:{4 * elements} "
    output = f"--arg out:f32:{elements}:z.npy"
    return f"add.s --blocks {blocks} {buffer * 2}{output} --arg u64:{elements}"


def time_on(chip, words):
    return report_of("run", *f"rows/{words}".split(), "--chip", chip)["time_us"]


def times_file(rows):
    tables = (f"[[measured]]\n{row}\n" for row in rows)
    return write("rows/times.toml", "version = 1\n" + "".join(tables))


SHAPES = [(256, 1), (65536, 1), (16384, 2), (4096, 1), (131072, 4), (32768, 1), (49152, 2)]
ROWS = [f'run = "{add(*shape)}"\ntime_us = {time_on("card.toml", add(*shape))}' for shape in SHAPES]


def test_the_fit_carries_over_to_rows_that_it_never_saw():
    printed = kiln("calibrate", times_file(ROWS), "-o", "fitted.toml").stdout
    score = re.search(r"held out, 2 rows: .* worst (.*)% \(before: (.*)%,", printed)
    assert float(score[1]) < 5 and float(score[2]) > 20, printed
    assert "families that the fit saw" in printed and not Path("rows/z.npy").exists()
    assert "mad_latency" not in Path("fitted.toml").read_text()
    other = add(49152, 3)
    assert abs(time_on("fitted.toml", other) / time_on("card.toml", other) - 1) < 0.05


def test_held_out_rows_do_not_reach_the_fit():
    def profile_with(wrong_time):
        odd = f'run = "{add(512, 1)}"\ntime_us = {wrong_time}\nheld_out = true'
        kiln("calibrate", times_file([*ROWS[:2], odd]), "--chip", "held.toml", "-o", "out.toml")
        return Path("out.toml").read_text().split("\n", 1)[1]

    write("held.toml", 'version = 1\nextends = "220x"\nai_cores = 20\n[timing]\nlaunch = 2000\n')
    profile = profile_with(1)
    assert profile == profile_with(1000)
    assert "ai_cores = 20" in profile and "launch = 2000" in profile


def test_bad_times():
    def refused(row, says):
        kiln("calibrate", times_file([row, *ROWS[:2]]), "-o", "none.toml", status=2, says=says)

    refused('run = "add.s"\ntime_us = "3 us"', "times.toml:4: error: time_us: give microseconds")
    refused('run = "add.s"\ntime_ms = 3', "did you mean 'time_us'")
    refused("time_us = 3", "give either `run`")
    refused('run = "missing.s"\ntime_us = 3', ["times.toml:2", "missing.s"])
    refused('run = "add.s --chip 351x"\ntime_us = 3', "give --chip to `kiln calibrate`")
    refused(f'run = "{add(64, 1)} --max-cycles 9"\ntime_us = 3', "does not finish")
    refused('program = "./missing"\ntime_us = 3', "must run on Kiln")
    kiln("calibrate", times_file(ROWS[:2]), "-o", "none.toml", status=2, says="give from 3")
    kiln("calibrate", times_file(ROWS), "-o", "rows/times.toml", status=2, says="would overwrite")
    kiln("calibrate", times_file(ROWS), "-o", "rows/add.s", status=2, says="would overwrite")
    assert not Path("none.toml").exists()


run_tests(globals())
