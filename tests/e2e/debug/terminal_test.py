"""The prompt on a pseudo-terminal: completion, history, an empty line, and Ctrl-C."""
import os
import pty
import re
import select
import time
from pathlib import Path

from debugging import KILN, options

child, terminal = pty.fork()
if child == 0:
    os.execve(KILN, [KILN, "debug", *options(1, spin=1)], {**os.environ, "TERM": "xterm"})
unread = ""


def expect(pattern):
    global unread
    while not (match := re.search(pattern, unread, re.S)):
        assert select.select([terminal], [], [], 60)[0], f"no {pattern!r} in {unread!r}"
        unread += os.read(terminal, 4096).decode()
    unread = unread[match.end():]
    # libedit shows its prompt before it takes over the terminal and sleeps in a read.
    while pattern.endswith(PROMPT) and Path(f"/proc/{child}/stat").read_text().split()[2] in "RD":
        time.sleep(0.01)


def press(keys, pattern):
    os.write(terminal, keys.encode())
    expect(pattern)


PROMPT = r".*?\(kiln\) "
try:
    expect(PROMPT)
    press("tbr\t tri\t\r", "Temporary breakpoint 1" + PROMPT)
    press("info p\t\r", "not started" + PROMPT)
    press("reverse-s\t\t", "reverse-step +reverse-stepi" + PROMPT)
    press("\x03", "Quit" + PROMPT)
    press("run\r", "Temporary breakpoint 1, triple" + PROMPT)
    press("step\r", "mov +x4" + PROMPT)
    press("\r", "again:" + PROMPT)
    press("print $x4\r", r"\$1 = 3" + PROMPT)
    press("\x1b[A\r", r"\$2 = 3" + PROMPT)
    press("continue\r", "block done")
    press("\x03", "Interrupted" + PROMPT)
    press("print $x1\r", r"\$3 = 1" + PROMPT)
    press("\x04", "quit")
except BaseException:
    os.kill(child, 9)
    raise
assert os.waitpid(child, 0)[1] == 0
