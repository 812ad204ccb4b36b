"""A misused tile instruction stops the run at its line, with a finding that names the cause."""
import json
import os
import subprocess
from pathlib import Path

TILES = """
.tile a, ub, f32, 8x64
.tile b, ub, f32, 8x64
.tile half, ub, f16, 8x64
.tile brain, ub, bf16, 8x64
.tile index, ub, i32, 8x64
.tile big, l1, f16, 64x64, buffers=4
.tile left, l0a, f16, 32x32
.tile right, l0b, f16, 32x32
.tile acc, l0c, f32, 32x32
"""

# The last statement of each is the one at fault.
MISUSES = [
    ("aiv", "tload a, x0, 64, 9, 64", "bounds", "9x64 elements at (0, 0) leave tile a"),
    ("aiv", "tload a, x0, 4096", "bounds", ""),
    ("aiv", "treshape a, 17, 32", "bounds", "takes 2176 bytes"),
    ("aiv", "tvalid a, 2, 2, col=3; texpands a, 0", "align", "(0, 3) of a"),
    ("aiv", "tvalid b, 8, 63; tadd a, a, b", "illegal", "b is 8x63, where 8x64"),
    ("aiv", "tadd a, a, half", "illegal", "half is f16 but a is f32"),
    ("aiv", "texp index, index", "illegal", "not defined on i32"),
    ("aiv", "tadd brain, brain, brain", "unsupported", "does not compute in bf16"),
    ("aiv", "tadd big, big, big", "illegal", "big[0] is in l1"),
    ("aiv", "tstore a, x0, 64, type=f16", "illegal", "only stores from L0C convert"),
    ("aiv", "tstore a, x0, 64, relu=1", "illegal", "a is in ub"),
    ("aiv", "tvalid a, 8, 0; trowmax b, a", "illegal", "is 8x0"),
    ("aiv", "tci index, 1; pipe_barrier v; tgather b, a, index", "bounds", "is 512"),
    ("aiv", "tci index, -1; pipe_barrier all; mgather a, x0, index, 512", "bounds", "is -1"),
    ("aiv", "tload a, x0, 8, layout=dn", "unsupported", ""),
    ("aiv", "talloc a", "illegal", "a is not a queue"),
    ("aiv", "tpush a, 2", "illegal", "FIFO 2 is not open"),
    ("aiv", "tfifo 0, x0, f32, 4, 64, 1; tpush a, 0", "bounds", "leave the FIFO's slot"),
    ("aiv", "tfifo 0, x0, f32, 4, 4, 1; tfifo 1, x0, f32, 4, 4, 1", "illegal", "ids 0 and 1"),
    ("aic", "tqueue big, mte2, mte1, 5", "illegal", "event ids 5 to 8"),
    ("aic", "tload left, x0, 32", "illegal", "left is in l0a"),
    ("aic", "textract left, big, 0, 8", "align", "inside a fractal"),
    ("aic", "textract left, big, 48, 0, 32, 32", "bounds", "leave tile big[0]"),
    ("aic", "tvalid left, 32, 16; tmatmul acc, left, right", "illegal", "inner sizes differ"),
    ("aic", "tvalid acc, 16, 32; tmatmul.acc acc, left, right", "illegal", "acc is 16x32"),
    ("aic", "tvalid acc, 16, 32; tstore acc, x0, 32, 17, 32", "bounds", "which is 16x32"),
    ("aic", "tvalid acc, 8, 32; tmov a, acc", "unsupported", ""),
    ("aic", "tstore acc, x0, 32, type=f16, scale=2", "unsupported", "cannot scale f32 into f16"),
    ("aic", "tvalid big, 5, 5; tfillpad big, 1", "align", "whole blocks"),
    ("aic", "timg2col left, big, 8, 8, 9, 9", "illegal", "spans 9 pixels"),
]

for cores, code, kind, message in MISUSES:
    lines = [*TILES.splitlines(), f".kernel k, {cores}", *code.split(";")]
    Path("k.s").write_text("\n".join([*lines, "ret\n"]))
    done = subprocess.run([os.environ["KILN"], "run", "k.s", "--arg", "scratch:4096",
                           "--report", "r.json"], capture_output=True, text=True)
    assert done.returncode == 3, (code, done.stderr)
    assert any(finding["kind"] == kind and message in finding["message"] and finding["fix"]
               and finding["sites"][0]["line"] == len(lines)
               for finding in json.loads(Path("r.json").read_text())["findings"]), \
        (code, done.stderr)
