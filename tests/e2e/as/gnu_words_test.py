"""Every scalar form gives the word that GNU as gives, and `kiln dis` assembles back to it."""
import os
import re
import subprocess
from pathlib import Path

from scalar_forms import instances

KILN, ROOT = os.environ["KILN"], Path(os.environ["ROOT"])

PROGRAM = r"""
        .macro  step reg, by=2, more:vararg
        add     \reg, \reg, #\by
        .ifnb   \more
        step    \reg, \more
        .endif
        .endm
acc     .req    x9
start:  step    acc, 1, 2, 3
        step    by=7, reg=w1
        .set    i, 0
        .rept   3
        .if     i == 1
1:      cbz     x0, 1f
        .elseif i
        b       1b
        .else
        bl      start
        .endif
        .set    i, i + 1
        .endr
        .irp    n, 3, 4
        ldr     x\n, =0x123456789abc + \n
        .endr
        ldr     x5, =0x123456789abc + 3
1:      adrp    x0, table
        add     x0, x0, :lo12:table
        ldr     x1, [x0, #:lo12:table]
        .ltorg
        ldr     w2, =0xdeadbeef
        .balign 32
table:  .quad   table, end - table
        .byte   -128, 255, 'z'
        .asciz  "a\tb\x41\101;//\""
        .hword  0xbeef
        .balign 4, 0
        .float  1.5, -1e-3
        .double 3.141592653589793
        .float16 0.333, 65504
        .fill   3, 4, 0x01020304
        .space  4, 0x55
end:
"""


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]
    return done.stdout


def words(image):
    run("aarch64-linux-gnu-objcopy", "-O", "binary", "-j", ".text", image, "text.bin")
    data = Path("text.bin").read_bytes()
    return [data[i:i + 4][::-1].hex() for i in range(0, len(data), 4)]


def compare(source, lines=None):
    Path("k.s").write_text(source)
    run("aarch64-linux-gnu-as", "-W", "k.s", "-o", "gnu.o")
    run("aarch64-linux-gnu-ld", "-Ttext=0x1000000", "-e", "0", "gnu.o", "-o", "gnu.elf")
    run(KILN, "as", "k.s", "-o", "kiln.elf")
    wanted, got = words("gnu.elf"), words("kiln.elf")
    wrong = [(lines[i] if lines else i, a, b)
             for i, (a, b) in enumerate(zip(wanted, got)) if a != b]
    assert not wrong and len(wanted) == len(got), (wrong[:20], len(wanted), len(got))
    run(KILN, "dis", "kiln.elf", "-o", "again.s")
    run(KILN, "as", "again.s", "-o", "again.elf")
    assert words("again.elf") == wanted


lines = instances(150, seed=1)
tables = "".join(path.read_text() for path in (ROOT / "isa/assembler").glob("scalar_*.cpp"))
mnemonics = set(re.findall(r'\{"(\w+)", [a-z]', tables))
untested = mnemonics - {line.split()[0] for line in lines} - set(PROGRAM.split())
assert len(mnemonics) > 150 and not untested, untested
compare("\n".join(lines) + "\n", lines)
compare(PROGRAM)
print(f"{len(lines)} instructions of {len(mnemonics)} mnemonics match GNU as")
