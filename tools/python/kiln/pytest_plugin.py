"""Runs the tests that launch kernels on several chips or schedules, and sums up what they found."""
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pytest

from ._binding import native
from ._results import Result
from ._session import defaults, shared

_SLOWEST_SHOWN = 10


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("kiln")
    group.addoption("--kiln-chip", action="append", default=[], metavar="220x|351x|FILE",
                    help="the chip of launches that name none; repeat it to run on several")
    group.addoption("--kiln-explore", type=int, metavar="N",
                    help="run each launch under N perturbed schedules")
    group.addoption("--kiln-option", action="append", default=[], metavar="NAME=VALUE",
                    help="any other keyword of kiln.load, such as sync=manual")
    group.addoption("--kiln-debug", action="store_true",
                    help="open Kiln's debugger on a launch that fails")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "kiln(chips=[...], **options): the chips that the test "
                            "suits, and keywords for its launches")
    if config.option.kiln_debug and config.getoption("numprocesses", None):
        raise pytest.UsageError("--kiln-debug needs the terminal, so leave out -n")
    try:
        with defaults(**_command_line_options(config)):
            for chip in config.option.kiln_chip or [None]:
                shared.options.updated({"chip": chip}).settings()
    except (TypeError, ValueError) as error:
        raise pytest.UsageError(f"kiln: {error}") from None


def _command_line_options(config: pytest.Config) -> dict[str, Any]:
    options: dict[str, list[str]] = {}
    for text in config.option.kiln_option:
        name, has_value, value = text.partition("=")
        options.setdefault(name.replace("-", "_"), []).append(value if has_value else "1")
    return {"explore": config.option.kiln_explore,
            **{name: values if len(values) > 1 else values[0] for name, values in options.items()}}


def _marked(node: pytest.Item) -> dict[str, Any]:
    return {name: value for marker in reversed(list(node.iter_markers("kiln")))
            for name, value in marker.kwargs.items()}


def _chips(node: pytest.Item) -> list[str]:
    """Those asked for, or else those that the test suits."""
    return list(node.config.option.kiln_chip or _marked(node).get("chips", []))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    chips = _chips(metafunc.definition)
    if len(chips) > 1:
        metafunc.parametrize("kiln_chip", chips, indirect=True)


@pytest.fixture
def kiln_chip(request: pytest.FixtureRequest) -> str:
    """The chip of this run of the test."""
    chips = _chips(request.node) or [native.default_chip]
    return str(getattr(request, "param", chips[0]))


@contextmanager
def _with_the_terminal(config: pytest.Config) -> Iterator[None]:
    capture = config.pluginmanager.getplugin("capturemanager")
    capture.suspend(in_=True)
    try:
        print("\nThe launch has failed. Kiln's debugger runs it again; `quit` goes on.")
        yield
    finally:
        capture.resume()


@pytest.fixture(autouse=True)
def _kiln_launches(request: pytest.FixtureRequest, kiln_chip: str) -> Iterator[None]:
    options = {**_command_line_options(request.config), **_marked(request.node)}
    if kiln_chip not in options.pop("chips", [kiln_chip]):
        pytest.skip(f"not for {kiln_chip}")
    totals: dict[str, Any] = {"launches": 0, "cycles": 0, "findings": []}

    def count(result: Result) -> None:
        totals["launches"] += 1
        totals["cycles"] += result.cycles
        for finding in result.findings:
            headline = str(finding).splitlines()[0]
            if headline not in totals["findings"]:
                totals["findings"].append(headline)

    shared.listeners.append(count)
    if request.config.option.kiln_debug:
        shared.debugger = partial(_with_the_terminal, request.config)
    with defaults(**{"chip": kiln_chip if _chips(request.node) else None, **options}):
        yield
    shared.listeners.remove(count)
    shared.debugger = None
    # Properties travel with the report, from xdist's workers too, and reach --junitxml.
    if totals["launches"]:
        request.node.user_properties += [(f"kiln_{name}", value)
                                         for name, value in totals.items()]


def pytest_terminal_summary(terminalreporter: Any) -> None:
    tests = {report.nodeid: dict(report.user_properties)
             for reports in terminalreporter.stats.values() for report in reports
             if getattr(report, "when", None) == "teardown"}
    tests = {name: found for name, found in tests.items() if "kiln_launches" in found}
    if not tests:
        return
    terminalreporter.section("kiln")
    slowest = sorted(tests, key=lambda name: (-tests[name]["kiln_cycles"], name))
    for name in slowest if terminalreporter.verbosity > 0 else slowest[:_SLOWEST_SHOWN]:
        terminalreporter.line(f"{tests[name]['kiln_cycles']:12} cycles  {name}")
    findings: dict[str, list[str]] = {}
    for name in sorted(tests):
        for headline in tests[name]["kiln_findings"]:
            findings.setdefault(headline, []).append(name)
    for headline, names in findings.items():
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        terminalreporter.line(f"{headline}\n    in {names[0]}{others}")
    launches = sum(found["kiln_launches"] for found in tests.values())
    terminalreporter.line(f"launches: {launches}, tests: {len(tests)}, findings: {len(findings)}")
