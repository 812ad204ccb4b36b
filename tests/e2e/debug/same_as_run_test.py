"""Looking changes nothing: outputs, cycles and findings are those of `kiln run`."""
import json
import subprocess
from pathlib import Path

import numpy as np

from debugging import KILN, ROOT

WANDER = """starti
next 20
stepcycle 700
info pipes all
info dcache all
reverse-step 5
steppipe
whowrote *(char*)$x0
reverse-continue
set stop-on-finding off
continue
reverse-stepi 3
continue
"""
rng = np.random.default_rng(1)
np.save("a.npy", rng.normal(size=(200, 96)).astype("float16"))
np.save("b.npy", rng.normal(size=(96, 300)).astype("float16"))
GEMM = ["matmul/gemm.s", "--blocks", "3", "--arg", "in:a.npy", "--arg", "in:b.npy", "--arg",
        "out:f32:200x300:out.bin", "--arg", "u64:200", "--arg", "u64:300", "--arg", "u64:96"]
CASES = [GEMM, [*GEMM, "--seed", "5", "--chip", "351x"], ["mixed/matmul_lrelu.toml"],
         ["coherence/dma_then_scalar.s", "--arg", "out:f32:16:out.bin"],
         ["coherence/scalar_then_dma.s", "--arg", "out:f32:8:out.bin"]]


def outcome(subcommand, kernel, *arguments):
    files = [Path(name) for name in ("out.bin", "report.json", "trace.json")]
    for file in files:
        file.write_bytes(b"")
    done = subprocess.run([KILN, subcommand, ROOT / "firmware" / kernel, *arguments, "--report",
                           "report.json", "--trace", "trace.json"],
                          input=WANDER, capture_output=True, text=True)
    assert files[1].read_text(), done
    return done.returncode, files[0].read_bytes(), json.loads(files[1].read_text()), \
        files[2].read_bytes()


for case in CASES:
    plain, debugged = outcome("run", *case), outcome("debug", *case)
    assert plain[2]["cycles"] > 0
    assert plain == debugged, (case, plain[2], debugged[2])
