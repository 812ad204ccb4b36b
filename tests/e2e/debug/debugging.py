"""What the debugger's tests share."""
import os
import re
import subprocess
from pathlib import Path

KILN, ROOT = os.environ["KILN"], Path(os.environ["ROOT"])
KERNEL = Path(__file__).with_name("kernel.s")


def lines_of(path):
    """The line of each `// @name` comment."""
    numbered = enumerate(Path(path).read_text().splitlines(), 1)
    return {name: number for number, text in numbered for name in re.findall(r"// @(\w+)", text)}


LINES = lines_of(KERNEL)


def options(blocks=2, spin=0):
    return [str(KERNEL), "--blocks", str(blocks), "--arg", f"out:f32:{16 * blocks}:out.npy",
            "--arg", f"u64:{spin}"]


def with_lines(text, lines):
    return re.sub(r"@([a-z]\w+)", lambda match: str(lines[match[1]]), text)


def check_dialogue(program, dialogue, lines=None, status=0):
    """Each line is `COMMAND ==> PATTERN ==> ...`; the patterns must match its output, in order."""
    steps = [[part.strip() for part in line.split("==>")]
             for line in with_lines(dialogue, lines or LINES).strip().splitlines()]
    words, script = list(program), ""
    for command, *_ in steps:
        if program[0] == KILN:
            script += f"echo ~~~~\\n\n{command}\n"
        else:
            words += ["-ex", r"echo ~~~~\n", "-ex", command]
    done = subprocess.run(words, input=script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, timeout=120)
    replies = iter(done.stdout.split("~~~~\n")[1:])
    for command, *patterns in steps:
        reply = rest = next(replies, "")
        for pattern in patterns:
            match = re.search(pattern, rest, re.S)
            assert match, f"{done.stdout}\n{command!r} gave no {pattern!r}, but:\n{reply}"
            rest = rest[match.end():]
    assert done.returncode == status, f"{done.stdout}\nexit status {done.returncode}"


def prompt(arguments, dialogue, lines=None, status=0):
    check_dialogue([KILN, "debug", *map(str, arguments)], dialogue, lines, status)
