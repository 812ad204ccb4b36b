"""`kiln profile` and --trace, on kernels whose traffic and bottleneck are known beforehand."""
import json
from collections import defaultdict
from pathlib import Path

from command_line import (COPY, FIRMWARE, LOAD_LINE, STORE_LINE, arguments, kiln, report_of,
                          run_tests, write)

SIZE = 1024
SQUARE = ["--blocks", 4, "--timing-only",
          *arguments(*(f"scratch:{SIZE * SIZE * width}" for width in (2, 2, 4)),
                     *[f"u64:{SIZE}"] * 3)]
GEMM, SERIAL = FIRMWARE / "matmul/gemm.s", FIRMWARE / "matmul/gemm_serial.s"


def profile_of(*words):
    return report_of("profile", *words)["profile"]


def advises(profile, rule):
    return any(text.startswith(rule) for text in profile["advice"])


def test_it_says_how_sure_it_is():
    cube = profile_of(GEMM, *SQUARE)
    error = cube["measured_error"]
    assert cube["kernel_kind"] == "cube" and 0 < error["median"] <= error["worst"]
    assert f"was {error['median']:.0%} " in cube["accuracy"], cube["accuracy"]
    assert ("never fitted" in cube["accuracy"]) == error["held_out"]
    copy = [write("copy.s", COPY), *arguments("scratch:64", "scratch:64", "u64:64")]
    assert "\nAccuracy: " in kiln("profile", *copy).stdout
    assert profile_of(*copy)["kernel_kind"] == "dma"
    several = profile_of(*copy, "--devices", 2)
    assert "no measurement" in several["accuracy"] and "measured_error" not in several


def test_the_figures_of_a_matmul():
    report = report_of("profile", GEMM, *SQUARE)
    profile = report["profile"]
    assert report["cycles"] == report_of("run", GEMM, *SQUARE)["cycles"]
    assert profile["roofline"]["operations"] == 2 * SIZE**3
    memory = {level["name"]: level for level in profile["memory"]}
    assert memory["gm"]["written"] == 4 * SIZE**2
    assert memory["gm"]["read"] == memory["gm"]["reuse"] * 4 * SIZE**2 == memory["l1"]["written"]
    assert sum(step["cycles"] for step in profile["critical_path"]) == report["cycles"]
    for pipe in profile["pipes"]:
        assert pipe["busy"] + pipe["stalled"] <= report["cycles"], pipe
    busy = sum(pipe["busy"] * pipe["cores"] for pipe in profile["pipes"])
    assert abs(sum(line["busy"] for line in profile["lines"]) / busy - 1) < 0.02
    assert not advises(profile, "No overlap") and advises(profile, "Idle cores")


def test_a_serial_kernel_is_told_to_overlap_and_compares_worse():
    before = report_of("profile", SERIAL, *SQUARE)
    assert advises(before["profile"], "No overlap")
    assert before["profile"]["bottleneck"].startswith("Bound by waiting")
    Path("report.json").rename("before.json")
    text = kiln("profile", GEMM, *SQUARE, "--compare", "before.json").stdout
    speed = before["cycles"] / report_of("run", GEMM, *SQUARE)["cycles"]
    assert f"{speed:.2f} times as fast" in text, text
    kiln("profile", GEMM, *SQUARE, "--compare", GEMM, status=2, says="not a report")


def test_the_critical_path_skips_work_that_nothing_waits_for():
    source = COPY.replace("        ret", ".tile idle, ub, f32, 1 x 64\ntexpands idle, 0\nret")
    profile = profile_of(write("copy.s", source), *arguments(*["scratch:4096"] * 2, "u64:4096"))
    lines = {line["line"]: line for line in profile["lines"]}
    assert lines[LOAD_LINE]["critical"] > 0.9 * lines[LOAD_LINE]["busy"] > 0
    assert lines[STORE_LINE]["critical"] > 0.9 * lines[STORE_LINE]["busy"] > 0
    assert lines[STORE_LINE + 2]["busy"] > 0 and lines[STORE_LINE + 2]["critical"] == 0


def test_advice_on_transfers():
    def loading(rows, cols, stride):
        source = (f".tile t, ub, u8, {rows} x {cols}\n.kernel k, aiv\n"
                  f"tload t, x0, {stride}\nret\n")
        return profile_of(write("load.s", source), "--arg", f"scratch:{rows * stride}")
    assert advises(loading(1024, 32, 1024), "Short bursts")
    assert advises(loading(64, 1024, 1056), "Unaligned rows")
    good = loading(64, 1024, 2048)
    assert not advises(good, "Short bursts") and not advises(good, "Unaligned rows")


def test_bank_conflicts_and_needless_barriers():
    slow, fixed = (profile_of(FIRMWARE / f"vector/bank_conflict{twin}.toml")
                   for twin in ("", "_fix"))
    assert advises(slow, "Bank conflicts") and slow["bank_conflicts"] > 2 * fixed["bank_conflicts"]
    source = write("copy.s", COPY.replace("        ret", "pipe_barrier v\nret"))
    needless = profile_of(source, *arguments(*["scratch:64"] * 2, "u64:64"))["needless_sync"]
    assert len(needless) == 1 and f"copy.s:{STORE_LINE + 1}" in needless[0], needless


def test_a_run_that_stops_early_still_has_a_profile():
    source = write("stuck.s", ".kernel k, aiv\nwait_flag mte2, v, 0\nret\n")
    assert "Pipe" in kiln("profile", source, "--html", "stuck.html", status=3).stdout


def test_the_trace_of_a_task_graph():
    kiln("run", FIRMWARE / "attention/tasks.toml", "--trace", "trace.json")
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    names = {(event["pid"], event["tid"]): event["args"]["name"]
             for event in events if event["ph"] == "M"}
    assert {"aic0", "aiv0", "mte2", "m", "v", "dev0 tasks"} <= set(names.values())
    assert sum(event.get("cat") == "task" for event in events) > 2
    tracks, flows = defaultdict(list), defaultdict(dict)
    for event in events:
        if event["ph"] == "X":
            tracks[event["pid"], event["tid"]].append((event["ts"], event["dur"]))
        elif event["ph"] in "sf":
            flows[event["id"]][event["ph"]] = event["ts"]
    assert flows and all(flow["s"] <= flow["f"] for flow in flows.values())
    for track, slices in tracks.items():
        solid = sorted(piece for piece in slices if piece[1] > 0)
        assert track in names
        assert all(a[0] + a[1] <= b[0] + 1e-6 for a, b in zip(solid, solid[1:])), names[track]


run_tests(globals())
