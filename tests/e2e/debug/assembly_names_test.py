"""Parameters and `.req` names stand for registers, in the source and at the prompt."""
import subprocess
from pathlib import Path

import numpy as np

from debugging import KILN, lines_of, prompt

Path("names.s").write_text("""
        .tile   t, ub, f32, 4x8
count   .req    x3
        .kernel fill, aiv, out:ptr, gain:f32, n:u32, done:u64
        add     count, n, 1             // @add
        texpands t, gain
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  t, out, 8
        sub     n.w, n.w, 2             // @subtract
        b       done                    // a label comes before a parameter
done:   .unreq  count
count   .req    x4
        mov     count, 9
        pipe_barrier all
        ret                             // @end
""")
ARGUMENTS = [word for spec in ("out:f32:4x8:out.npy", "f32:1.5", "u32:5", "u64:0")
             for word in ("--arg", spec)]
prompt(["names.s", *ARGUMENTS], r"""
start
info args           ==> out = f32 4x8 ==> gain = 1.5 ==> n = 5
watch count         ==> Watchpoint 1: count \(a register of aiv0\)
watch $x1
continue            ==> Watchpoint 1 ==> Old value = 0\nNew value = 6 ==> at names.s:@add
print t[0][1][2]    ==> = 0\n$
continue            ==> Watchpoint 2 ==> Old value = 5\nNew value = 3 ==> @subtract\t
print t[0][1][2]    ==> not final: texpands on v
reverse-continue    ==> Old value = 3\nNew value = 5 ==> @subtract\t
print n             ==> = 5
delete
advance @end
print count * 10 + $x3  ==> = 96
print t[1, 2:4]     ==> \{1.5, 1.5\}
print t[0][4][0]    ==> 4 is not within a dimension of 4
print/x $out        ==> = 0x10
dump names.s t      ==> replaces only .npy and .bin
rwatch $x1          ==> only for changes
set $twice = 2 * n
print $twice > 5 ? sizeof(t) : 0    ==> = 128
continue
""", lines_of("names.s"))
assert (np.load("out.npy") == 1.5).all()

Path("late.s").write_text(".kernel k, aiv, tiling:struct, n:u64\nadd x9, n, 1\nret\n")
done = subprocess.run([KILN, "as", "late.s"], capture_output=True, text=True)
assert done.returncode == 2 and "parameter 'n' names no register" in done.stderr, done

# Commands on stdin are read as those in a file are, however it was saved.
SCRIPT = "break 10\ncommands\nsilent\noutput count\necho\ncontinue\nend\n\nrun\n\nprint 7\n"
for encoding, end in [("utf-8", "\n"), ("utf-8", "\r"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
    done = subprocess.run([KILN, "debug", "names.s", *ARGUMENTS], capture_output=True,
                          input=SCRIPT.replace("\n", end).encode(encoding))
    lines = done.stdout.decode().splitlines()
    assert lines[1] == "6" and lines[-1] == "$1 = 7" and not done.stderr, (encoding, end, done)
    assert sum("exited normally" in line for line in lines) == 1, done
