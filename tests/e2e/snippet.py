"""Runs a few lines of AIV assembly on 351x, with a zeroed 4 KB buffer in x0."""
import json
import os
import subprocess


def run(code, *options, chip="351x"):
    with open("snippet.s", "w") as source:
        source.write(f".kernel snippet, aiv\n{code}\nret\n")
    done = subprocess.run([os.environ["KILN"], "run", "snippet.s", "--chip", chip, "--arg",
                           "out:u32:1024:snippet.npy", "--report", "snippet.json", *options],
                          capture_output=True, text=True)
    assert done.returncode in (0, 1, 3), done.stderr
    with open("snippet.json") as report:
        return {**json.load(report), "exit": done.returncode, "text": f"{code}\n{done.stderr}"}


def check(code, kind=None, words="", *, status=1, lines=1, chip="351x"):
    """The code has a finding of this kind, on so many lines, or else none at all."""
    report = run(code, chip=chip)
    assert report["exit"] == (status if kind else 0), report["text"]
    assert {found["kind"] for found in report["findings"]} == ({kind} if kind else set()), \
        report["text"]
    assert not kind or any(words in found["message"] + found["fix"]
                           and len({site["line"] for site in found["sites"]}) >= lines
                           for found in report["findings"]), report["text"]
