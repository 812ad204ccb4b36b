"""Each tile-level kernel, assembled once, passes its case on both chips."""
import os
import re
import subprocess
from pathlib import Path

KILN = os.environ["KILN"]
FIRMWARE = Path(os.environ["ROOT"]) / "firmware"

cases = []
for folder in ("vector", "matmul", "mixed", "attention", "conv", "tile"):
    for case in sorted((FIRMWARE / folder).glob("*.toml")):
        source, text = case.with_suffix(".s"), case.read_text()
        if not source.exists() or '"351x"' not in text or "lines = " in text:
            continue
        # An image is assembled already, so runs that define symbols are left to the case itself.
        text = re.sub(r"\[\[variant\]\][^\[]*defines = .*\n", "", text)
        text = re.sub(r"^defines = .*\n", "", text, flags=re.MULTILINE)
        subprocess.run([KILN, "as", source, "-o", f"{case.stem}.elf"], check=True)
        Path(case.name).write_text(f'kernel = "{case.stem}.elf"\n{text}')
        cases.append(case.name)

assert len(cases) >= 25, cases
subprocess.run([KILN, "test", *cases], check=True)
