"""What a team needs to start on old code: severities, known findings, and a SARIF log."""
import json
from pathlib import Path

from command_line import COPY, arguments, kiln, report_of, run_tests, write

RUN = ["run", "k.s", "-D", "RACY", *arguments("scratch:64", "scratch:64", "u64:64")]


def test_severity_changes_the_verdict_and_hides_nothing():
    write("k.s", COPY)
    kiln(*RUN, status=1)
    report = report_of(*RUN, "--severity", "race=warning", says="warning: nothing orders")
    assert [found["severity"] for found in report["findings"]] == ["warning"]
    write("twice.s", ".tile t, ub, f32, 1x8\n.kernel k, aiv\ntload t, x0, 8\ntload t, x0, 8\nret\n")
    kiln("run", "twice.s", "--arg", "scratch:32")
    kiln("run", "twice.s", "--arg", "scratch:32", "--severity", "race=error", status=1)
    kiln(*RUN, "--severity", "rase=error", status=2, says="did you mean 'race'")
    kiln(*RUN, "--severity", "race", status=2, says="KIND=error or KIND=warning")


def test_known_findings_outlast_edits_and_excuse_no_new_ones():
    write("k.s", COPY)
    kiln(*RUN, "--save-known", "known.json", status=1)
    moved = "// A new first line.\n" + COPY.replace("tstore  data, x1, x2 ", "tstore data,x1,x2")
    Path("k.s").write_bytes(moved.replace("\n", "\r\n").encode())
    assert report_of(*RUN, "--known", "known.json", says="1 known")["findings"] == []
    write("k.s", COPY.replace("        ret", "        tstore data, x1, x2, row=0\n        ret"))
    kiln(*RUN, "--known", "known.json", status=1, says="k.s:9: error")
    write("known.json", "race\n")
    kiln(*RUN, "--known", "known.json", status=2, says="not a file of known findings")


def test_findings_use_the_names_of_parameters():
    write("k.s", COPY)
    kiln("run", "k.s", *arguments("scratch:64", "scratch:32", "u64:64"), status=1, says="to[0..64)")


def test_sarif_has_edits_and_never_passes_a_kernel_that_did_not_run():
    def log_of(case, status):
        write("cases/k.toml", "version = 1\nmax_cycles = 100000\n" + case)
        kiln("test", "cases/k.toml", "--sarif", "log.sarif", status=status)
        return json.loads(Path("log.sarif").read_text())["runs"][0]

    run = log_of('kernel = "missing.s"', 2)
    assert "results" not in run and not run["invocations"][0]["executionSuccessful"]
    assert "missing.s" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]

    write("k.s", '.tile t, ub, f32, 1x8\n.kernel k, aiv\ntexpands t, 1.0\ntabs t, t\n'
                 'report assert, error, "T{2}"\nret\n')
    run = log_of('kernel = "../k.s"', 1)
    assert run["invocations"][0]["executionSuccessful"]
    race, failed = run["results"]
    assert failed["message"]["text"] == "T{{2}}"
    (change,) = race["fixes"][0]["artifactChanges"]
    assert change["artifactLocation"]["uri"] == "k.s"
    (replacement,) = change["replacements"]
    assert replacement["deletedRegion"]["startLine"] == 4
    assert replacement["insertedContent"]["text"] == "pipe_barrier v\n"


run_tests(globals())
