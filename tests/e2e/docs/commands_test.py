"""Every `$ ` command in a console block of the manual works as typed, and its links lead somewhere.

manual.py says what a command must do. The Python blocks of a page run too, as one program.
"""
import os
import re
import subprocess
import sys
from pathlib import Path

from manual import run_page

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
    if page.name != "tutorial.md":  # the test of the package runs that, outside the checkout
        commands += run_page(page, environment)
assert commands > 20
