"""The session that docs/debugger.md shows is what the debugger says."""
import re
import shlex
from pathlib import Path

from debugging import ROOT, lines_of, prompt

page = (ROOT / "docs/debugger.md").read_text()
kernel, *arguments = shlex.split(re.search(r"^kiln debug (firmware/.*)", page, re.M)[1])
dialogue = ""
for step in re.search(r"```text\n(.*?)```", page, re.S)[1].split("(kiln) ")[1:]:
    command, _, reply = step.partition("\n")
    pieces = [r"\s+".join(map(re.escape, piece.split())) for piece in reply.split("...")]
    dialogue += " ==> ".join([command, *filter(None, pieces)]) + "\n"
assert "reverse-continue ==> Watchpoint" in dialogue
Path("build").mkdir()
prompt([ROOT / kernel, *arguments], dialogue, lines_of(ROOT / kernel), status=1)
