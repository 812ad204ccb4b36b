"""--reorder overlaps the Cube and Vector work of serial attention, and says when it cannot."""
import os
import re
import subprocess
from pathlib import Path

KILN = os.environ["KILN"]
FOLDER = Path(os.environ["ROOT"], "firmware/attention")
SOURCE = (FOLDER / "flagless.s").read_text().replace("../", f"{FOLDER.parent}/")
# One step, two, and more than the FIFOs hold; one round of queries on a block, and two.
CASE = re.sub(r"sweep = .*", "seeds = 2\nsweep = [{ Q = 128, S = 2048, B = 1 }, "
              "{ Q = 150, S = 130, B = 1 }, { Q = 1, S = 1, B = 2 }]",
              (FOLDER / "flash_serial.toml").read_text())
AHEAD = "now runs one round ahead"


def run(source, *options):
    """The notes, and the cycles of the long run on 220x. Every run must be right and silent."""
    Path("in.s").write_text(source)
    Path("k.toml").write_text(CASE)
    made = subprocess.run([KILN, "as", "--auto-sync", "--print", *options, "in.s"],
                          capture_output=True, text=True, check=True)
    Path("k.s").write_text(made.stdout)
    done = subprocess.run([KILN, "test", "k.toml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return made.stderr, int(re.search(r"220x/Q=128.* \((\d+) cycles", done.stdout)[1])


_, serial = run(SOURCE)
notes, overlapped = run(SOURCE, "--reorder")
print(serial, overlapped)
assert notes.count(AHEAD) == 2, notes
assert overlapped < 0.8 * serial

for old, new, reason, loops_ahead in [
        ("layout=dn, buffers=2", "layout=dn", "both stages use decay", 1),
        ("add     step, step, #1", "add     step, step, #2", "both stages use decay", 1),
        ("SLOTS, 3", "SLOTS, 2", "needs 3 slots", 0),
        ("        tmov ", "4:      tmov ", "body has a label", 0)]:
    notes, _ = run(SOURCE.replace(old, new), "--reorder")
    assert reason in notes and notes.count(AHEAD) == loops_ahead, notes
