"""Damaged commands and packets get a reply, and the debugger carries on.

KILN_FUZZ_ROUNDS lengthens this, for a sanitizer build.
"""
import os
import random
import re
import subprocess

from debugging import KILN, options

COMMANDS = """run|starti|start|c|s 3|n|si|ni|fin|u 14|sc 50|sp v|rc|rs|rn 2|rsi|rni|reverse-finish
b 11 if $x3 == 3|tb triple thread 3|b *fill+8|watch out[3]@4|rwatch row|awatch *(int*)($sp-4)|d|d 1
disable|enable|condition 1 $x0|ignore 2 1|i b|whowrote out[17]|l 5,9|l|disas /s fill,+40|bt|f 1|up
p/x ((half*)$x0)[3] << 2|p row[1]|p -$1 % 3 && {f32}l1:32|p &out[1] - 1|x/9bf16 ub:2|x/3i $pc|x/s 0
set var $x1 = 0|set var out[2] = 1.5|set $pc = spin|display/i $pc|undisplay 1|i r|i r special|t 2
thread apply all bt|i threads|i pipes all|i flags|i crosscore|i queues|i dcache|i tiles|i findings
i buffers|i record|help x|set print elements 3"""
COMMANDS = re.split(r"[|\n]", COMMANDS)
PACKETS = """? g p21 P1=0000000000000000 m1000000,40 m0,ffffffff M0,2:abcd X10,1:} Hg3 Hc2 T2 s c bs
bc Z0,1000010,4 z0,1000010,4 Z2,0,40 Z4,1000200000,4 vCont;s:2 vCont;s:3;c qC qfThreadInfo G00
qXfer:threads:read::0,20 qXfer:features:read:target.xml:5,fff qRcmd,692072 vFile:pread:1,10,0
vFile:fstat:1 qSupported""".split()
ARGUMENTS = [KILN, "debug", *options(2), "--max-cycles", "20000", "-ex", "set stop-at-exit on"]


def damaged(text, rng):
    while rng.random() < 0.4:
        at = rng.randrange(len(text) + 1)
        piece = rng.choice(["", rng.choice("-*[(,:;@$/ 09f\t"), "9" * 20, text[at:][:4] * 3])
        text = text[:at] + piece + text[at + rng.randrange(3):]
    return text


def framed(payload):
    return f"${payload}#{sum(payload.encode()) % 256:02x}"


def talk(text, *extra):
    done = subprocess.run([*ARGUMENTS, *extra], input=text.encode(), capture_output=True,
                          timeout=300)
    assert done.returncode in (0, 1, 3) and b"runtime error" not in done.stderr, \
        (done.returncode, done.stderr[-2000:], text)
    return done.stdout.decode(errors="replace")


for seed in range(int(os.environ.get("KILN_FUZZ_ROUNDS", 1500)) // 500):
    rng = random.Random(seed)
    script = [damaged(rng.choice(COMMANDS), rng) for _ in range(500)]
    assert talk("\n".join(script) + "\necho alive\n").endswith("alive\n"), seed
    # Going back after each packet that could end the run keeps the session open.
    packets = [damaged(rng.choice(PACKETS), rng).replace("$", "") for _ in range(500)]
    stream = "".join(framed(packet) + (framed("bs") if re.match("[cs]|vC", packet) else "")
                     for packet in packets)
    replies = talk(stream + framed("qAttached"), "--gdb", "stdio")
    assert replies.endswith(framed("0")) or re.search(r"\$W0\d#..$", replies), replies[-900:]

assert talk(framed("qC") * 3, "--gdb", "stdio") == "+" + framed("QC2")
bad = "junk$g#00" + "$" + "m" * 100000 + "#00" + framed("mzz,1") + framed("qNew") + \
    framed("vFile:open:" + b"out.npy".hex() + ",0,0") + "$cut"
assert talk(bad, "--gdb", "stdio") == "--+" + "+".join(map(framed, ["E01", "", "F-1,2"]))
