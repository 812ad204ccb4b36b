"""The `kiln` command of an installed package, which is a program beside it."""
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("bin") / "kiln"
    # Python ignores these, and a program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, ["kiln", *sys.argv[1:]])


if __name__ == "__main__":
    main()
