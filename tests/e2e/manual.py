"""Runs the `console` blocks of a page of the manual, as a reader would type them.

A `$ ` line is a command, with its here-document if it has one, and the `(kiln) ` lines below it are
its input. It must exit with 0, unless the block shows its output; then it must print those lines,
in which `...` stands for anything.

    python3 manual.py PAGE
"""
import os
import re
import subprocess
import sys
from pathlib import Path

PROMPT = "(kiln) "


def is_printed(line, output):
    pieces = [r"\s+".join(map(re.escape, piece.split())) for piece in line.strip(" .").split("...")]
    return re.search(".*".join(pieces), output, re.S) is not None


def run_step(step, page, environment):
    command, rest = re.match(r"([^\n]*<<'EOF'\n.*?\nEOF|[^\n]*)\n(.*)", step, re.S).groups()
    typed = [line[len(PROMPT):] + "\n" for line in rest.splitlines() if line.startswith(PROMPT)]
    shown = [line for line in rest.splitlines() if not line.startswith(PROMPT)]
    done = subprocess.run(["bash", "-c", command], env=environment, text=True, input="".join(typed),
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    missing = [line for line in shown if not is_printed(line, done.stdout)]
    assert not missing and (shown or done.returncode == 0), (
        f"{page.name}: {command}\nexit {done.returncode}, lacks {missing}\n{done.stdout}")


def run_page(page, environment):
    """Gives the number of commands."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)
    steps = [step for block in blocks
             for step in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]]
    for step in steps:
        run_step(step, page, environment)
    return len(steps)


if __name__ == "__main__":
    assert run_page(Path(sys.argv[1]), os.environ) > 0
