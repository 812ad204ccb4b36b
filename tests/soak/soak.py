"""usage: soak.py KILN SEED LAUNCHES

Runs the random host program, and then each kind of work at one size and at ten times that,
the refusals past each limit, and the firmware suite on eight threads.
Everything runs with 8 GB of addresses.
"""
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
ADDRESS_BYTES = 8_000_000 << 10
MOST_TIME_RATIO = 12
MOST_BYTES_PER_LAUNCH = 32  # four stay for each, and the allocator moves in steps


def run(*words, status=0, **environment):
    """Gives the CPU seconds, and the bytes of resident memory that it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(list(map(str, words)), env={**os.environ, **environment},
                          capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != status:
        sys.exit(f"{words}: exit status {done.returncode}\n{done.stdout}{done.stderr[-4000:]}")
    sizes = [int(line.split()[1]) for line in done.stdout.splitlines() if "resident " in line]
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, sizes


def run_random(program, seed, launches):
    report = Path(program).with_name("report.json")
    seconds, sizes = run(program, "random", launches, seed, status=3, KILN_REPORT=str(report))
    findings = json.loads(report.read_text())["findings"]
    planted = ("after freeing it", "after it was freed")
    for finding in findings:
        if finding["kind"] != "deadlock" and not finding["message"].endswith(planted):
            sys.exit(f"a finding that was not planted: {finding}")
    if {finding["kind"] for finding in findings} != {"bounds", "deadlock"}:
        sys.exit("a planted fault was not reported")
    return seconds, sizes


def judge(text, holds):
    print(f"{'ok  ' if holds else 'FAIL'}  {text}", flush=True)
    return holds


def judge_memory(name, sizes, launches):
    growth = (sizes[1] - sizes[0]) / launches
    return judge(f"{name}: {sizes[0] >> 20} MB, then {sizes[1] >> 20} MB "
                 f"({growth:.0f} bytes a launch)", growth <= MOST_BYTES_PER_LAUNCH)


def judge_scaling(name, commands, flat_over=0):
    (short, low), (long, high) = (run(*command) for command in commands)
    holds = judge(f"{name}: {short:.2f} s, then {long:.2f} s ({long / short:.1f} times)",
                  long <= MOST_TIME_RATIO * short)
    return (not flat_over or judge_memory(name, low + high, flat_over)) and holds


def main(kiln, seed, launches, folder):
    program = Path(folder) / "soak"
    run(kiln, "cc", "-O1", HERE / "soak.asc", "-o", program)
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_BYTES, ADDRESS_BYTES))
    seconds, sizes = run_random(program, seed, launches)
    results = [judge_memory(f"{launches} random launches with seed {seed}, in {seconds:.0f} s",
                            sizes, launches * 0.8)]
    for mode, count, flat in (("launches", 4000, True), ("streams", 4000, True),
                              ("buffers", 10000, True), ("queued-launches", 2000, False),
                              ("live-buffers", 2000, False)):
        commands = [(program, mode, size, seed) for size in (count, 10 * count)]
        results.append(judge_scaling(mode, commands, 9 * count if flat else 0))
    results.append(judge_scaling("strips", [
        (kiln, "run", HERE / "strips.s", f"-DSTRIPS={strips}", "--arg", f"scratch:{8192 * strips}")
        for strips in (500, 5000)]))
    results.append(judge_scaling("task edges", [
        (kiln, "test", HERE / "layers.toml", "--param", f"N={tasks}") for tasks in (632, 2000)]))
    run(sys.executable, "-B", "tests/run_scripts.py", "tests/e2e/run/limits_test.py",
        KILN=os.path.abspath(kiln), KILN_REFUSAL_SECONDS="1")
    judge("each refusal takes under a second", True)
    run(kiln, "test", "firmware", "--threads", 8, "--quiet")
    judge("the firmware suite passes on eight threads", True)
    return 0 if all(results) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), temporary))
