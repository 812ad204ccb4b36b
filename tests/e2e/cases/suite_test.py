"""`kiln test`: what passes, what fails, what is refused, and the files that it writes."""
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

from command_line import COPY, LOAD_LINE, STORE_LINE, kiln, report_of, run_tests, write

write("copy.s", COPY)
BASE = """version = 1
kernel = "copy.s"
params = { N = 16 }
arg = [
  { name = "x", type = "f32", shape = "N", init = "uniform(1, 2)" },
  { name = "y", type = "f32", shape = "N", expect = "x" },
  { name = "n", type = "u64", value = "4 * N" },
]
"""
RACY = BASE.replace(', expect = "x"', "") + 'defines = ["RACY"]\n'
UNINIT = '{ kind = "uninit", optional = true }'
THROUGH_T = BASE.replace("\n]", '\n  { name = "t", type = "f32", shape = "N" },\n]')


def check(text, status=0, says=()):
    done = kiln("test", write("case.toml", text), status=status, says=says)
    assert re.search(r"^\d+ passed, \d+ failed\n\Z", done.stdout, re.M), done.stdout
    return done


def test_sweeps_chips_and_variants_multiply():
    text = BASE + 'chips = ["220x", "351x"]\nsweep = { N = [8, 24], U = ["a"] }\nseeds = 2\n'
    assert check(text).stdout.endswith("4 passed, 0 failed\n")
    names = kiln("test", "--list", "case.toml").stdout.splitlines()
    assert names[:2] == ["case.toml 220x/N=8,U=a", "case.toml 220x/N=24,U=a"]
    assert kiln("test", "--list", "case.toml", "--filter", "351x*24").stdout == names[3] + "\n"
    shards = [kiln("test", "--list", "case.toml", "--shard", f"{i}/3").stdout for i in (1, 2, 3)]
    assert sorted("".join(shards).splitlines()) == sorted(names)
    report = report_of("run", "case.toml", "--case", "351x", "--param", "N=40")
    assert (report["chip"], report["goldens"][0]["compared"]) == ("351x", 40)


def test_a_failure_gives_a_command_that_fails_alone():
    done = check(BASE + '[[variant]]\nname = "good"\n[[variant]]\nname = "it\'s bad"\n'
                 'arg = [{ name = "y", expect = "where(iota() == 3, 0, x)" }]\n',
                 1, ["1 of 16", "first: [3]", f"copy.s:{STORE_LINE}"])
    assert done.stdout.endswith("1 passed, 1 failed\n")
    rerun = shlex.split(re.search("rerun: kiln (.*)", done.stderr)[1])
    assert kiln(*rerun, status=1).stdout.endswith("0 passed, 1 failed\n")


def test_findings_must_be_exactly_those_listed():
    def expecting(lines, kind="race"):
        return RACY + f'finding = [{{ kind = "{kind}", lines = {lines} }}, {UNINIT}]\n'
    check(expecting(["load", STORE_LINE]))
    kiln("run", "case.toml", status=1, says="race")
    check(expecting([f"copy.s:{LOAD_LINE}"]))
    check(expecting([1]), 1, ["did not come: race, at 1", "unexpected finding"])
    check(expecting([], "bounds"), 1, "did not come: bounds")
    check(RACY + 'status = "ok"\n', 1, "unexpected finding")


def test_status_output_budget_and_assertions():
    check(BASE + "max_cycles = 10\n", 1, "budget")
    check(BASE + 'max_cycles = 10\nstatus = "limit"\n')
    check(BASE + 'status = "fault"\n', 1, "the status is ok")
    check(BASE + 'assert = ["final(y) >= 1", "cycles > 10"]\n')
    check(BASE + 'assert = ["final(y) > 2"]\n', 1, "`final(y) > 2` is false at [0]")
    check(BASE + 'entry = "other"\nerror = "other"\n')
    check(BASE + 'error = "other"\n', 1, "but the kernel ran")
    write("show.s", '.kernel show, aiv\nprint "%x\\n", x0\nret\n')
    shows = 'version = 1\nkernel = "show.s"\narg = [{ fields = ["u8:1", "u16:1 + 1"] }]\n'
    check(shows + 'output = "20001\\n"\n')
    check(shows + 'output_contains = "3"\n', 1, "should contain")


def test_mistakes_in_a_case_are_errors():
    check(BASE.replace("expect", "expcet"), 2, "case.toml:6: error: unknown key 'expcet' in arg; "
          "did you mean 'expect'?")
    check(BASE + "blokcs = 2\n", 2, "did you mean 'blocks'?")
    check(RACY, 2, "nothing to check")
    check(BASE.replace("version = 1", "version = 2"), 2, "version 1")
    check(BASE.replace('"x" }', '"x + z" }'), 2, "case.toml:6: error: expect: 'z' is not")
    check(BASE.replace('"uniform(1, 2)"', '"y + x"'), 2, "depends on itself")
    check(BASE + "[", 2, "not valid TOML")
    Path("empty").mkdir()
    kiln("test", "empty", status=2, says="no test cases")


def test_launches_share_memory_with_the_host():
    check(THROUGH_T.replace('expect = "x"', 'expect = "where(iota() == 2, 9, x)"') +
          '[[launch]]\nargs = ["x", "t", "n"]\n[[launch]]\nargs = ["t", "y", "u64:4 * N"]\n'
          'write = [{ arg = "t", value = 9, at = 2 }]\n')


def test_task_graphs():
    def graph(first_after, second_after):
        return THROUGH_T + (
            f'[[task]]\nname = "out"\nargs = ["t", "y", "n"]\nafter = {second_after}\n'
            f'[[task]]\nname = "in{{index}}"\ncount = 2\nafter = {first_after}\n'
            'args = ["x + 32 * index", "t + 32 * index", "u64:32"]\n')
    check(graph([], ["in*"]))
    check(graph([], ["in0"]), 1, "race")
    check(graph(["out"], ["in1"]), 2, "cycle: out after in1 after out")
    check(graph([], ["inn0"]), 2, "did you mean 'in0'?")


def test_devices_get_their_own_data():
    check(BASE + 'devices = 3\nassert = ["peer(x, 0) != peer(x, 1)", "size(peers(x), 0) == 3"]\n')
    check(BASE + 'devices = 2\n[[launch]]\ndevice = 2\n', 2, "no device 2")


def test_files_for_ci():
    write("a <b> & c/copy.s", COPY.replace("ret", "ret\nnop"))
    write("a <b> & c/good.toml", BASE)
    write("a <b> & c/racy.toml", RACY + 'status = "ok"\n')
    kiln("test", "a <b> & c", "--junit", "j.xml", "--sarif", "s.json", "--lcov", "l.info", status=1)
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert suite[1].get("classname") == "a <b> & c.racy"
    assert "race" in suite[1].find("failure").text
    race = json.loads(Path("s.json").read_text())["runs"][0]["results"][0]
    place = race["locations"][0]["physicalLocation"]
    assert race["ruleId"] == "race" and place["region"]["startLine"] in (LOAD_LINE, STORE_LINE)
    assert place["artifactLocation"]["uri"].endswith("a%20%3Cb%3E%20%26%20c/copy.s")
    counts = dict(re.findall(r"DA:(\d+),(\d+)", Path("l.info").read_text()))
    assert counts == {"3": "2", "5": "1", "6": "1", "8": "2", "9": "2", "10": "0"}, counts


run_tests(globals())
