"""Runs end-to-end scripts (*_test.sh, *_test.py) in parallel, each in a fresh folder.

A script finds the program in $KILN and the source tree in $ROOT, and passes by exiting 0.
Python scripts can import from tests/e2e. The folder of a failed script is kept.
"""
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIMEOUT_SECONDS = 600


def find(paths):
    for path in map(Path, paths):
        if path.is_dir():
            yield from sorted([*path.rglob("*_test.sh"), *path.rglob("*_test.py")])
        else:
            yield path


def run(script):
    folder = tempfile.mkdtemp(prefix=f"kiln-{script.stem}-")
    shell = ["bash", "-euo", "pipefail"] if script.suffix == ".sh" else [sys.executable, "-B"]
    environment = {"KILN": str(ROOT / "build/kiln"), **os.environ, "ROOT": str(ROOT),
                   "PYTHONPATH": str(ROOT / "tests/e2e")}
    for name in ("MAKEFLAGS", "MAKELEVEL"):
        environment.pop(name, None)
    started = time.monotonic()
    try:
        done = subprocess.run([*shell, str(script.resolve())], cwd=folder, env=environment,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, timeout=TIMEOUT_SECONDS)
        passed, output = done.returncode == 0, done.stdout
    except subprocess.TimeoutExpired as expired:
        passed, output = False, (expired.stdout or b"") + b"\ntimed out"
    if passed:
        shutil.rmtree(folder)
        print(f"ok    {script} ({time.monotonic() - started:.1f} s)", flush=True)
    else:
        print(f"FAIL  {script}\n{output.decode(errors='replace')}\nfiles kept in {folder}\n"
              f"rerun: make scripts SCRIPTS={script}", flush=True)
    return passed


def main():
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(run, find(sys.argv[1:])))
    print(f"scripts: {sum(results)} passed, {len(results) - sum(results)} failed")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
