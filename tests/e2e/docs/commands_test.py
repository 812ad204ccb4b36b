"""Every `$ ` command in a console block of the manual works as typed, and its links lead somewhere.

A command must exit with 0, unless the block shows its output; then it must print those lines. The
Python blocks of a page run too, as one program.
"""
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(os.environ["ROOT"])
BUILD = Path(os.environ["KILN"]).parent

Path("build").mkdir()
Path("firmware").symlink_to(ROOT / "firmware")
for built in [*BUILD.glob("libkiln.so*"), BUILD / "kiln"]:
    Path("build", built.name).symlink_to(built)
environment = {**os.environ, "PATH": f"{BUILD}:/usr/bin:{os.environ['PATH']}",
               "PYTHONPATH": str(BUILD / "python")}

commands = 0
for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
    text = page.read_text()
    for link in re.findall(r"\]\(([\w./-]+\.(?:md|png))(?:#[\w-]+)?\)", text):
        assert (page.parent / link).exists(), f"{page} links to {link}"
    if program := "".join(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)):
        subprocess.run([sys.executable, "-B", "-c", program], env=environment, check=True)
    for block in re.findall(r"^```console\n(.*?)^```", text, re.M | re.S):
        for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
            command, *shown = step.splitlines()
            done = subprocess.run(["bash", "-c", command], env=environment, text=True,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            missing = [line for line in shown if line.strip(" .") not in done.stdout]
            assert not missing and (shown or done.returncode == 0), (
                f"{page.name}: {command}\nexit {done.returncode}, lacks {missing}\n{done.stdout}")
            commands += 1
assert commands > 20
