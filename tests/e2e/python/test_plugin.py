"""The pytest plug-in, in a pytest of its own."""
import sys

import pytest
from conftest import FIRMWARE

TESTS = f"""
import numpy as np, pytest, kiln

module = kiln.load({str(FIRMWARE / "coherence/scalar_then_dma.s")!r})
add = kiln.load({str(FIRMWARE / "vector/add.s")!r}).add

def test_add(kiln_chip):
    x = np.ones(64, np.float32)
    report = add(x, x, x, 64).report
    assert report["chip"] == kiln_chip and "explore" in report

@pytest.mark.kiln(chips=["220x"])
def test_stale():
    module[module.kernels[0]](np.zeros(8, np.float32))
"""


def test_chips_exploration_and_summary_under_xdist(pytester):
    pytest.importorskip("xdist")
    pytester.makepyfile(TESTS)
    done = pytester.runpytest_subprocess("-n2", "--kiln-chip=220x", "--kiln-chip=351x",
                                         "--kiln-explore=2")
    done.assert_outcomes(passed=2, failed=1, skipped=1)
    done.stdout.fnmatch_lines(["*= kiln =*", "* cycles  *test_add?351x?",
                               "*scalar_then_dma.s:21: error: *stale-read?",
                               "    in *test_stale?220x?", "launches: 3, tests: 3, findings: *"])


def test_the_debugger_opens_on_a_failing_launch(pytester):
    pytester.makepyfile(TESTS)
    done = pytester.run(sys.executable, "-m", "pytest", "--kiln-debug", "-k", "stale",
                        stdin=b"print 6 * 7\nquit\n")
    done.stdout.fnmatch_lines(["*debugger runs it again*", "*42*", "*1 failed*"])


def test_a_wrong_option_is_a_usage_error(pytester):
    done = pytester.runpytest_subprocess("--kiln-chip=221x")
    assert done.ret == pytest.ExitCode.USAGE_ERROR
    done.stderr.fnmatch_lines(["*kiln: no chip '221x'*"])
