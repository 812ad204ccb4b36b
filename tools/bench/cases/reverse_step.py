"""A reverse step at the end of gemm.s at 1024^3 on 24 blocks, against the time of the run."""
import subprocess
import time

import workloads
from harness import ROOT, Bench, BenchError


def time_commands(words: list[str], commands: list[str]) -> list[float]:
    """Seconds from sending each command to its last line of output."""
    seconds = []
    with subprocess.Popen(words, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as debugger:
        assert debugger.stdin is not None and debugger.stdout is not None
        for command in commands:
            started = time.perf_counter()
            print(command, "echo done", sep="\n", file=debugger.stdin, flush=True)
            reply = []
            while (line := debugger.stdout.readline()) not in ("done\n", ""):
                reply.append(line)
            seconds.append(time.perf_counter() - started)
            if not reply:
                raise BenchError(f"kiln debug gave no reply to '{command}'")
        debugger.stdin.close()
    return seconds


def run(bench: Bench) -> None:
    command = workloads.gemm(bench, 1024, 1024, 1024)
    plain = bench.kiln(*command)
    words = [str(word) for word in (bench.build / "kiln", "debug", *command[1:])]
    trials = [time_commands(words, ["print 1", "run", "reverse-step"]) for _ in range(5)]
    debugged, step = (sorted(trial[i] for trial in trials)[2] for i in (1, 2))
    bench.ratio("reverse-step / the debugged run", step, debugged, at_most=0.2)
    bench.ratio("reverse-step / kiln run", step, plain.seconds)
    bench.ratio("the debugged run / kiln run", debugged, plain.seconds)
