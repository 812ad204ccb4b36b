"""Keywords, warnings, profiles, tuning, threads, fork and Ctrl-C."""
import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import FIRMWARE

import kiln

# Copies n bytes in rounds of TILE. From a TILE of 1024 on, a flag is missing.
TILED_COPY = """\
        .tile   data, ub, u8, 1 x TILE
        .kernel copy, aiv, from:ptr, to:ptr, n:u64
1:      tload   data, x0, x2
.if TILE < 1024
        set_flag mte2, mte3, 0
        wait_flag mte2, mte3, 0
.endif
        tstore  data, x1, x2
        pipe_barrier all
        add     x0, x0, TILE
        add     x1, x1, TILE
        subs    x2, x2, TILE
        b.gt    1b
        ret
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "copy.s").write_text(TILED_COPY)
    return tmp_path / "copy.s"


def arrays():
    return (np.arange(2048) % 251 + 1).astype(np.uint8), np.zeros(2048, np.uint8)


def test_options_of_kiln_run_are_keywords(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = kiln.load("copy.s", defines={"TILE": 1024})
    monkeypatch.chdir("/")
    x, y = arrays()
    assert module.copy(x, y, 2048, timing_only=True, no_check=True).cycles > 0 and not y.any()
    result = module.copy(x, y, 2048, sync="auto", chip="351x", explore=3, report=tmp_path / "r",
                         trace=tmp_path / "t")
    assert np.array_equal(x, y) and result.report["chip"] == "351x"
    assert json.loads((tmp_path / "r").read_text()) == result.report
    assert json.loads((tmp_path / "t").read_text())["traceEvents"]
    with kiln.defaults(sync="auto"):
        module.copy(x, y, 2048)
    with pytest.raises(kiln.KernelError) as caught:
        module.copy(x, np.zeros_like(y), 2048, confirm=True)
    assert caught.value.findings[0].confirmed and caught.value.findings[0].replay
    with pytest.raises(kiln.InputError, match="sync.*manual"):
        module.copy(x, y, 2048, sync="sometimes")
    with pytest.raises(TypeError, match=r"module.NAME\[BLOCKS\]"):
        kiln.load(source, blocks=2)
    with pytest.raises(kiln.InputError, match="copy.s:1:.*TILE"):
        kiln.load(source)


def test_warnings_come_from_the_callers_line(source):
    module = kiln.load(source, defines={"TILE": 1024}, severity={"race": "warning"},
                       suppress=["uninit"])
    with pytest.warns(kiln.KernelWarning, match=r"copy.s:\d+: warning: .*\[race\]") as caught:
        module.copy(*arrays(), 2048)
    assert caught[0].filename == __file__


def test_expect_names_the_instruction_behind_a_wrong_element(source):
    module, (x, y) = kiln.load(source, defines={"TILE": 512}), arrays()
    module.copy(x, kiln.out(y), 2048, expect={"to": x})
    with pytest.raises(kiln.KernelError, match="copy.s:8") as caught:
        module.copy(x, y, 2048, expect={1: x[::-1]})
    assert caught.value.result.status == "mismatch"


def test_a_case_runs_as_on_the_command_line():
    result = kiln.run(FIRMWARE / "vector/add.toml", case="220x/N=1,B=1")
    assert "matches its golden" in result.summary


def test_a_profile_shows_swim_lanes(source):
    result = kiln.load(source, defines={"TILE": 512}).copy(*arrays(), 2048, profile=True)
    assert "mte2" in result.profile and "profile" in result.report
    assert "<canvas" in result.page and "&lt;canvas" in result._repr_html_()


def test_autotune_ranks_and_drops(source):
    x, y = arrays()
    ranking = kiln.autotune(source, {"TILE": [64, 512, 1024, 1 << 20]},
                            lambda module: module.copy(x, y, 2048))
    assert [trial.defines["TILE"] for trial in ranking] == [512, 64]
    in_full = kiln.load(source, defines={"TILE": 512}).copy(*arrays(), 2048)
    assert ranking[0].cycles == in_full.cycles
    racy, too_large = ranking.dropped
    assert "[race]" in racy.dropped_for and "ub" in too_large.dropped_for.lower()
    assert not y.any()


def incremented(module, start):
    values = np.full(500, start, np.int32)
    cycles = module.increment(values, values, 500).cycles
    return set(values.tolist()), cycles


def test_threads_share_a_module(module):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda start: incremented(module, start), range(24)))
    assert found == [({start + 1}, found[0][1]) for start in range(24)]


def test_a_forked_child_can_launch():
    add = kiln.load(FIRMWARE / "vector/add.s", threads=2).add[8]
    x, z = np.ones(1 << 19, np.float32), np.zeros(1 << 19, np.float32)
    add(x, x, z, x.size)
    child = os.fork()
    if child == 0:
        try:
            signal.alarm(60)
            add(x, z, z, x.size)
        finally:
            os._exit(int(z.min()))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3


def test_ctrl_c_stops_a_run(module):
    total = np.zeros(1, np.uint64)
    module.count_up(total, 0, max_cycles=1 << 50)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    # The timer's thread can run only if the launch has given up the GIL.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        module.count_up(total, 1 << 45, max_cycles=1 << 50)
    module.count_up(total, 1, max_cycles=1 << 50)
    assert total[0] == 6364136223846793005
