"""Input past each limit is refused by name, quickly and in little memory. Firmware reaches nothing
of the host's, and a run that is cut short leaves the old outputs whole."""
import os
import resource
import signal
import subprocess
from pathlib import Path

from command_line import KILN, report_of, run_tests, write

# `make soak` allows one second, which a busy machine could not promise.
SECONDS = int(os.environ.get("KILN_REFUSAL_SECONDS", 5))
MEGABYTES = 400
write("ret.s", ".kernel k, aiv\nret\n")
CASE = 'version = 1\nkernel = "ret.s"\n'


def refused(phrase, *words, status=2, megabytes=MEGABYTES, stdin=None):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))

    with subprocess.Popen([KILN, *map(str, words)], stdin=stdin, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, preexec_fn=cap) as process:
        said = process.stdout.read()
        _, ended, usage = os.wait4(process.pid, 0)
    ended = os.waitstatus_to_exitcode(ended)
    assert ended == status and phrase in said, (phrase, ended, said[:500])
    assert usage.ru_maxrss < megabytes << 10, (phrase, usage.ru_maxrss)


def test_large_files():
    for name, megabytes in {"big.s": 64, "big.cpp": 64, "big.elf": 1200, "big.toml": 4}.items():
        with open(name, "wb") as file:
            file.truncate((megabytes << 20) + 1)
        refused(f"limit of {megabytes << 20} bytes", "run", name)
    refused(f"limit of {1 << 20} bytes", "run", "ret.s", "--chip", "big.toml")
    refused("1 to 32768", "run", "ret.s", "--arg", "struct:big.s")


def test_runaway_assembly():
    for source, phrase in {
        '.include "k.s"': "nest deeper than 100",
        ".macro m; m; m; .endm; m": "nest deeper than 100",
        '.include "k.s"\n' + "nop\n" * 300_000: "more than 1000000 statements",
        ".byte " + "," * 9_000_000: "8388608 operands",
        ".rept 1000000; .byte " + "1," * 2000 + "1; .endr": "expands beyond",
        ".macro m; m; .byte " + "," * 1_000_000 + "; .endm; m": "expands beyond",
        ".rept 1000000; nop; .endr": "expands beyond",
        "".join(f".kernel k{i}, aiv; ret\n" for i in range(4097)): "at most 4096 kernels",
        "".join(f".tile t{i}, ub, u8, 1x1\n" for i in range(4097)): "at most 4096 tiles",
        "".join(f"here{i}: b there{i}\n" for i in range(20_000)): "undefined symbol 'there0'",
        "ret; .bss; .space 1 << 30": "does not fit",
    }.items():
        refused(phrase, "as", write("k.s", source), "-o", "k.elf")


def test_runaway_toml():
    key = "a." * 400_000 + "a = 1"
    for text in (key, 'x = { y = """ " """, ' + key + " }", '"a,".' * 100_000 + "a = 1"):
        refused("k.toml:1: error: a key has over 32 parts", "run", write("k.toml", text))
        refused("k.toml:1: error: a key has over 32 parts", "run", "ret.s", "--chip", "k.toml")
    sweep = "[sweep]\n" + "".join(f"p{i} = [1, 2]\n" for i in range(64))
    refused("over 10000 points", "test", write("k.toml", CASE + sweep))


def test_just_past_the_limits_of_cases():
    for phrase, text in {
        "over 10000 runs": "".join(f'[[variant]]\nname = "v{i}"\n' for i in range(10_001)),
        "at most 10000 launches": "task = [{ count = 10001 }]",
        "the limit is 100000": "seeds = 100001",
        "nested over 32": "params = { x = " + "[" * 33 + "]" * 33 + " }",
        "over 100 deep": 'assert = "' + "(" * 101 + "1" + ")" * 101 + '"',
        "16777216 bytes": 'output_contains = "END"',
    }.items():
        write("talk.s", f'mov x1, 16385\n1: print "{"x" * 1024}"\nsubs x1, x1, 1\nb.ne 1b\nret\n')
        kernel = "talk.s" if "END" in text else "ret.s"
        case = f'version = 1\nkernel = "{kernel}"\nstatus = "ok"\n{text}\n'
        refused(phrase, "test", write("k.toml", case))


def test_just_past_the_limits_of_options():
    Path("struct.bin").write_bytes(bytes(32768))
    for phrase, words in {
        "from 1 to 1024": ["--threads", 1025],
        "from 1 to 100000": ["--explore", 100_001],
        "the limit is 32": ["--arg", "out:u8:" + "x".join("1" * 33) + ":y.bin"],
        "elements": ["--arg", f"out:u8:{(1 << 40) + 1}:y.bin"],
        "over 262144 bytes": ["--arg", "struct:struct.bin"] * 8,
    }.items():
        refused(phrase, "run", "ret.s", *words)
    refused(f"limit of {256 << 20} bytes", "run", "ret.s", "--arg", "in:/dev/zero", megabytes=900)


def test_just_past_the_limits_of_expressions():
    names = "".join(f'n{i} = "n{i + 1}"\n' for i in range(49)) + 'n49 = "1"'
    for phrase, text in {
        "the limit is 268435456 elements": f'assert = "sum(ones({(1 << 28) + 1})) > 0"',
        "2^37 multiplications": 'assert = "sum(ones(16384, 513) @ ones(513, 16384)) > 0"',
        "over 48 deep": f'assert = "n0"\n[let]\n{names}',
    }.items():
        refused(phrase, "test", write("k.toml", CASE + text))


def test_just_past_the_limits_of_other_tools():
    deep = "namespace n {" * 257 + "__global__ __vector__ void k() {}" + "}" * 257
    refused("nested more than 256 deep", "cc", write("deep.cpp", deep), "-o", "deep.elf")
    long = write("long.s", ".kernel k, aiv\n" + "nop\n" * 20_001 + "ret\n")
    refused("at most 20000 instructions", "as", long, "--auto-sync", "-o", "long.elf")
    rows = "version = 1\n" + '[[measured]]\nrun = "ret.s"\ntime_us = 1\n' * 1001
    refused("give from 3 to 1000", "calibrate", write("times.toml", rows), "-o", "card.toml")
    for phrase, command in {
        "Scripts nest deeper than 8": "source " + write("again.gdb", "source again.gdb"),
        "nests too deeply": "print " + "(" * 101 + "1" + ")" * 101,
        "1 byte to 64 MiB": f"watch *(int*)0@{(16 << 20) + 1}",
    }.items():
        refused(phrase, "debug", "ret.s", "--batch", "-ex", "starti", "-ex", command, status=0)
    write("message", f"Content-Length: {(16 << 20) + 1}\r\n\r\n")
    with open("message") as message:
        refused("of at most 16 MiB", "debug", "--dap", stdin=message)


def test_the_machine():
    wide = write("wide.toml", 'extends = "220x"\nai_cores = 1024\n')
    refused("limit of 4095 cores", "run", "ret.s", "--chip", wide, "--devices", 2)
    refused("from 1 to 8", "run", "ret.s", "--devices", 9)
    refused("65535", "run", "ret.s", "--blocks", 65536)
    refused("68000000000 are free", "run", "ret.s", "--arg", "scratch:70000000000")
    refused("the host has no room", "run", "ret.s", "--arg", "scratch:30000000000")


def test_eight_devices_fit_in_few_addresses():
    refused("ok: ", "run", "ret.s", "--devices", 8, "--blocks", 48, status=0)


def test_findings_past_the_limit_are_counted():
    source = write("k.s", ".kernel k, aiv\n" + "set_flag v, s, 0\n" * 1200 + "ret\n")
    report = report_of("run", source, status=1)
    assert len(report["findings"]) == 1000 and report["dropped"] >= 199, report["dropped"]


def test_the_checker_keeps_little_of_an_endless_loop():
    for body, cycles, phrase in (
        ("set_flag v, s, 0", 5_000_000, "set twice"),
        ("queue_create x5, 0, 1", 300_000, "more than 256 queues"),
        ("queue_buffer 0, ub, x5, 1", 300_000, "may have 64 queue buffers"),
        ("region_begin ub, x5, 1", 30_000, "more than 4096 regions"),
    ):
        source = write("k.s", f"queue_create 0, 0, 1\n1: add x5, x5, 1\n{body}\nb 1b\n")
        refused(phrase, "run", source, "--max-cycles", cycles, status=3, megabytes=90)


def test_one_core_of_an_endless_kernel_spends_the_budget():
    source = write("endless.s", ".kernel k, aiv\n1: add x1, x1, 1; cbnz x1, 1b; ret\n")
    for threads in (1, 2):
        report = report_of("run", source, "--blocks", 2, "--threads", threads, "--max-cycles",
                           200_000_000, status=3)
        assert report["pipes"]["s"]["busy_us"] < 0.75 * report["time_us"], report


def test_firmware_reaches_nothing_of_the_host():
    # Without -pie, Kiln's own code is at 0x400000; a host's stack and libraries are near the top.
    for body, kind in {
        "mov x8, 93; svc 0": "illegal",
        "mov x0, 4; .inst 0xd45e0000": "illegal",  # semihosting
        ".inst 0xd5381000": "illegal",  # a read of SCTLR_EL1
        "mov x1, 0x400000; ldr x0, [x1]": "bounds",
        "mov x1, 0x7ffff7ff0000; str x0, [x1]": "bounds",
        "mov x1, 0x7ffff7ff0000; tstore t, x1, 64": "bounds",
        "mov x1, 0x7ffff7ff0000; print \"%s\", x1": "bounds",
        "mov x1, 0x7ffff7ff0000; br x1": "illegal",
    }.items():
        source = write("k.s", f".tile t, ub, u8, 1x64\n.kernel k, aiv\n{body}\nret\n")
        assert report_of("run", source, status=3)["findings"][-1]["kind"] == kind, body


def test_a_signal_leaves_the_old_outputs_whole():
    source = write("k.s", '.kernel k, aiv\n1: print "running\\n"; add x5, x5, 1; b 1b\n')
    outputs = [write(f"outputs/{name}", "old") for name in ("out.npy", "report.json", "trace.json")]
    line = [KILN, "run", source, "--arg", f"out:f32:64:{outputs[0]}", "--report", outputs[1],
            "--trace", outputs[2]]
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        with subprocess.Popen(["env", "--default-signal", *line], stdout=subprocess.PIPE) as run:
            assert run.stdout.readline() == b"running\n"
            run.send_signal(number)
            assert run.wait(timeout=60) == -number
        assert [path.read_text() for path in Path("outputs").iterdir()] == ["old"] * 3


def test_a_full_device_is_an_error():
    for words in (["run", "ret.s"], ["dis", "--reference"], ["test", write("k.toml", CASE)]):
        with open("/dev/full", "w") as full:
            done = subprocess.run([KILN, *words], stdout=full, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 2 and "cannot write" in done.stderr, done


run_tests(globals())
