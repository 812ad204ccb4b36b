"""The built-in prompt, through a pipe."""
import subprocess
from pathlib import Path

import numpy as np

from debugging import KILN, ROOT, lines_of, options, prompt

prompt(options(1), r"""
next                ==> not being run
list @call          ==> @call\t +bl +triple
starti              ==> \[aiv0, cycle \d+\] fill \(\)
n                   ==> @block\t
n                   ==> add +x0
until @call         ==> @call\t
s                   ==> triple \(\) ==> @triple\t
bt                  ==> #0 .* triple ==> #1 .* fill \(\) at .*:@call
tb again if $x4==1  ==> Temporary breakpoint 1
c                   ==> Temporary breakpoint 1, triple
p $x3 * 10 + 1      ==> = 21
i b                 ==> No breakpoints
fin                 ==> @convert\t
rn                  ==> @call\t
p $x3               ==> = 0
next                ==> @convert\t
rs                  ==> @return\t
reverse-finish      ==> @call\t
n 2                 ==> @expand\t
info registers s0   ==> s0 +0x40400000 +3
display $x3         ==> 1: \$x3 = 3
si                  ==> @set\t ==> 1: \$x3 = 3
rsi                 ==> @expand\t
undisplay
disas               ==> bl 0x\w+ <triple> ==> => .*texpands row, s0
x/2i $pc            ==> texpands ==> set_flag v, mte3, 0
until @print        ==> @print\t
info pipes          ==> v +running +texpands ==> mte3 +blocked +wait_flag .*event flag ==> queued
info flags          ==> v->mte3 id 0 += 0 .*awaited at kernel.s:@wait
steppipe v          ==> Completed texpands on v, issued at kernel.s:@expand
p row               ==> f32 1x16 nd\n +0:( 3){16}
x/2fw ub:0          ==> <row>:\t3\t3
x/2xh &row          ==> 0x0000\t0x4040
info tiles          ==> row +ub:0x0 +f32 +1x16
p $cycle
stepcycle 2
p $cycle - $        ==> = 2
rwatch row          ==> Read watchpoint 2
watch out[15]       ==> Watchpoint 3
c                   ==> Read by tstore on mte3 ==> Old value = 0\nNew value = 3 ==> s:@store
whowrote row        ==> Written by texpands on v
p out[14]@2         ==> \{3, 3\}
c                   ==> exited normally
c                   ==> The run has ended
delete
rc                  ==> No more reverse-execution history
p out[15]           ==> = 0
b @convert
run                 ==> Breakpoint 4
set var $x3 = 9
c                   ==> block done: 9 ==> exited normally
""")
assert (np.load("out.npy") == 9).all()

prompt(options(3), r"""
break @expand thread aiv2   ==> Breakpoint 1
run                 ==> \[aiv2, cycle \d+\] Breakpoint 1
info threads        ==> 2 +aiv0 ==> 3 +aiv1 ==> \* 5 +aiv2 +2
p $x3               ==> = 9
thread 3            ==> Switching to thread 3 \(aiv1\)
thread apply all p $block   ==> = 0 ==> = 1 ==> = 2
break @block
rc                  ==> \[aiv2, cycle \d+\] Breakpoint 2
rc                  ==> \[aiv1, cycle \d+\] Breakpoint 2
contineu            ==> Undefined command: 'contineu' .*did you mean 'continue'
re                  ==> Ambiguous command
x/4xw 0x7000000000  ==> Cannot access memory at address 0x7000000000
x/4q 0              ==> Undefined output format
p 1 +               ==> syntax error
p 1/0               ==> Division by zero
p ot                ==> No symbol "ot"; did you mean 'out'
break 999           ==> No code at or after line 999
break @end if nope  ==> No symbol
thread 9999         ==> Unknown thread
set var *(int*)fill = 0     ==> cannot be changed
help watch          ==> Usage: watch
p -(7 > 3) + 1.5    ==> = 0.5
""")

# It stops on a finding, a fault and a deadlock, with the state intact.
Path("bad.s").write_text("""
        .kernel bad, aiv, out:ptr, mode:u64
        mov     x5, #77
        str     x5, [x0]
        cbz     x1, 1f
        ldr     x2, [x0, x0]            // @fault
1:      cross_set mte3, 1, 3            // @cross
        wait_flag mte2, v, 2            // @hang
        ret
""")
bad = ["bad.s", "--arg", "out:u64:8:o.bin", "--arg"]
prompt([*bad, "u64:1"], r"""
run                 ==> bounds ==> cannot go on ==> @fault\t
p $x5               ==> = 77
info dcache         ==> <out> dirty ==> cached 77 +GM 0
p out[0]            ==> = 0 ==> DataCache of aiv0 has 77
rsi
rsi                 ==> cbz|str
""", lines_of("bad.s"), status=3)
prompt([*bad, "u64:0"], r"""
set stop-on-finding off
run                 ==> deadlock
info pipes          ==> v +blocked +wait_flag \(wait mte2->v id 2\) from bad.s:@hang
info crosscore      ==> mode 1 id 3\) from bad.s:@cross has fired
""", lines_of("bad.s"), status=3)

# A tile is shown and dumped in row-major order, whatever its layout.
matrix = np.arange(20 * 40).reshape(20, 40).astype("float16")
np.save("a.npy", matrix)
Path("nz.s").write_text("""
        .tile   a1, l1, f16, 20x40, buffers=2
        .kernel load, aic, a:ptr
        tload   a1[1], x0, 40
        ret
""")
prompt(["nz.s", "--arg", "in:a.npy"], r"""
watch a1
run                 ==> Written by tload on mte2
p a1[1]             ==> f16 20x40 nz ==> 1: +40 +41 +42
dump tile.npy a1[1] ==> Wrote f16 20x40
x/2f16 l1:nothing   ==> No symbol
x/2f16 &a1[1] + 16  ==> <a1\[1\]\+32>:\t40\t41
""")
assert (np.load("tile.npy") == matrix).all()

# --batch runs files and commands, and does not read stdin.
Path("script").write_text("# a comment\r\nprint 1\r\nsource script2\r\n")
Path("script2").write_text("print 2")
done = subprocess.run([KILN, "debug", "-x", "script", *options(), "-ex", "p 3", "-ex", "p 4",
                       "--batch"], input="print 5\n", capture_output=True, text=True)
assert done.stdout == "$1 = 1\n$2 = 2\n$3 = 3\n$4 = 4\n", done

# Queues and a multi-launch case, from test cases.
prompt([ROOT / "firmware/matmul/tscm.toml"], r"""
start
steppipe m          ==> Completed
info queues         ==> queue 1 at ==> dequeued
""")
