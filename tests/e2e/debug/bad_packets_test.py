"""A damaged stream from gdb gets the protocol's refusals, and names no file of the host."""
import subprocess

from debugging import KILN, options


def framed(payload):
    return f"${payload}#{sum(payload.encode()) % 256:02x}"


def talk(text):
    return subprocess.run([KILN, "debug", *options(2), "--gdb", "stdio"], input=text, text=True,
                          capture_output=True, timeout=300, check=True).stdout


assert talk(framed("qC") * 3) == "+" + framed("QC2")
bad = "junk$g#00" + "$" + "m" * 100000 + "#00" + framed("mzz,1") + framed("qNew") + \
    framed("vFile:open:" + b"out.npy".hex() + ",0,0") + "$cut"
assert talk(bad) == "--+" + "+".join(map(framed, ["E01", "", "F-1,2"]))
