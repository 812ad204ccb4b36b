"""The real gdb-multiarch, over stdio and over a port."""
import re
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np

from debugging import KILN, ROOT, check_dialogue, lines_of, options

GDB = ["gdb-multiarch", "-nx", "-batch", "-iex", "set debuginfod enabled off",
       "-iex", "set remotetimeout 100"]


def over_stdio(arguments):
    command = shlex.join([KILN, "debug", *map(str, arguments), "--gdb", "stdio"])
    return [*GDB, "-ex", f"target remote | {command}"]


check_dialogue(over_stdio(options(3)), r"""
set $out = (float*)$x0
break triple            ==> Breakpoint 1 at .*line @triple
continue                ==> "aiv0" hit Breakpoint 1, triple
continue                ==> "aiv1" hit Breakpoint 1, triple
continue                ==> "aiv2" hit Breakpoint 1, triple
info threads            ==> "aiv0" \(block 0 ==> "aiv1" ==> \* 3 .*"aiv2"
reverse-continue        ==> "aiv1" hit Breakpoint 1, triple
delete
backtrace               ==> #0 +triple ==> #1 .* fill[^\n]*\n$
tbreak kernel.s:@expand thread 2
continue                ==> @expand\s+texpands
print $x3               ==> = 6
print $s0               ==> f = 6
next                    ==> @set\s+set_flag
stepi                   ==> @wait\s+wait_flag
reverse-stepi           ==> @set\s+set_flag
reverse-next            ==> @expand\s+texpands
thread 1                ==> Switching to thread 1
print $x3               ==> = 3
monitor info pipes aiv1 ==> aiv1 at cycle ==> mte3
monitor bogus           ==> Undefined command
x/1xw 0x7000000000      ==> Cannot access memory
x/1xw 0x2000000000000   ==> 0x00000000
watch -l $out[20]       ==> Hardware watchpoint
continue                ==> tstore on mte3 .* aiv1 at .*:@store ==> Old value = 0\nNew value = 6
x/1fw 0                 ==> 6
reverse-continue        ==> Old value = 6\nNew value = 0
delete
reverse-continue        ==> No more reverse-execution history
continue                ==> exited normally
""")
assert (np.load("out.npy") == np.repeat([3, 6, 9], 16)).all()

late = ROOT / "firmware/coherence/dma_then_scalar.s"
check_dialogue(over_stdio([late, "--arg", "out:f32:16:out.npy"]), r"""
set $out = (float*)$x0
monitor set stop-on-finding off
monitor set stop-at-exit on
continue                ==> No more reverse-execution history
watch -l *$out
reverse-continue        ==> tstore on mte3 .*s:@zero ==> Old value = 0\nNew value = 42
delete
continue
continue                ==> exited with code 01
""", lines_of(late))

Path("scale.cpp").write_text("""#include "kernel_operator.h"
__aicore__ __attribute__((noinline)) float halve(float value) { return value / 2; }
__aicore__ inline int twice(int value) {
  return value * 2;  // @twice
}
extern "C" __global__ __aicore__ void scale(__gm__ int* out, int n) {
  out[0] = twice(n);  // @call
  out[100000000] = halve(n);  // @fault
}
""")
compiled = ["scale.cpp", "--cores", "aiv", "--arg", "out:i32:16:o.bin", "--arg", "i32:21"]
check_dialogue(over_stdio(compiled), r"""
break scale.cpp:@twice
continue                ==> twice \(value=21\)
backtrace               ==> #1 +.*scale \(out=
tbreak halve
continue                ==> halve \(value=21\)
backtrace               ==> #1 .* scale [^\n]*\n$
print $v0.s.f[0]        ==> = 21
print halve(5)          ==> = 2.5
continue                ==> bounds ==> SIGSEGV ==> @fault\s
""", lines_of("scale.cpp"))
check_dialogue([KILN, "debug", *compiled], r"""
break twice
run                     ==> Breakpoint 1, twice \(\) at scale.cpp:@twice
backtrace               ==> #0 .* twice ==> #1 .* scale \(\) at scale.cpp:@call
finish                  ==> scale \(\)
""", lines_of("scale.cpp"))

# Ctrl-C stops a kernel that never ends, and a changed register lets it finish.
server = subprocess.Popen([KILN, "debug", *options(1, spin=1), "--gdb", "0"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE)
try:
    address = re.search(r"127\.0\.0\.1:\d+", server.stderr.readline())[0]
    commands = [f"target remote {address}", "continue", "set $x1 = 0", "detach"]
    gdb = subprocess.Popen([*GDB, *(word for line in commands for word in ("-ex", line))],
                           stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert "block done" in server.stdout.readline()
    gdb.send_signal(signal.SIGINT)
    output = gdb.communicate(timeout=60)[0]
    assert "SIGINT" in output, output
    assert server.wait(timeout=60) == 0
finally:
    server.kill()
