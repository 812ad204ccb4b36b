"""kiln migrate on firmware/migrate, and on C++ with problems in places that do not run."""
import json
import os
import re
import subprocess
from pathlib import Path

FIRMWARE = Path(os.environ["ROOT"]) / "firmware"


def migrate(kernel, *options, status):
    done = subprocess.run([os.environ["KILN"], "migrate", str(kernel), *options, "--report",
                           "report.json"], capture_output=True, text=True)
    assert done.returncode == status, (kernel, done.returncode, done.stdout, done.stderr)
    migration = json.loads(Path("report.json").read_text())["migration"]
    for change in migration["changes"]:
        assert f"{change['file']}:{change['line']}: " in done.stdout or not change["line"]
    return migration


def lines(migration, topic, required):
    return {change["line"] for change in migration["changes"]
            if change["topic"] == topic and change["required"] == required and change["fix"]}


def tagged(source, tag):
    text = Path(source).read_text().splitlines()
    found = {number for number, line in enumerate(text, 1) if re.search(f"// @{tag}$", line)}
    assert found
    return found


for case in sorted((FIRMWARE / "migrate").glob("*.toml")):
    if case.stem == "silent":
        continue
    found = migrate(case, "--case", "original", status=1)
    assert lines(found, "removed", True) == tagged(case.with_suffix(".s"), ".*removed"), found
    assert found["from"]["status"] == "ok"

for name in ("l1_to_gm", "gm_to_l0", "fill_l0", "int4", "sparse", "l1_boundary"):
    twin = migrate(FIRMWARE / f"migrate/{name}.toml", "--case", "original", "-DPORTED", status=0)
    assert twin["outputs"] and all(output["identical"] for output in twin["outputs"])
    assert twin["to"]["cycles"] > 0

for topic, status in (("l0a", 1), ("subnormals", 1), ("banks", 0)):
    found = migrate(FIRMWARE / "migrate/silent.toml", "--case", topic, status=status)
    assert tagged(FIRMWARE / "migrate/silent.s", topic) <= lines(found, topic, False), found
    assert (found["outputs"][0]["different"] > 0) == (status == 1)

WAIT = FIRMWARE / "351x/pipe_wait.toml"
found = migrate(WAIT, "--case", "wrong_pipe", status=1)
assert lines(found, "wait", False) and lines(found, "race", True), found
assert not lines(migrate(WAIT, "--case", "right_pipe", status=0), "race", True)

# With no arguments the code is still scanned.
found = migrate(FIRMWARE / "migrate/sparse.s", status=1)
assert len(lines(found, "removed", True)) == 2 and found["from"]["status"] is None

Path("tiles.s").write_text(""".tile t, l1, f16, 16 x 16
.kernel k, aic
ret
tstore t, x0, 16 // @removed
""")
assert lines(migrate("tiles.s", status=1), "removed", True) == tagged("tiles.s", "removed")

Path("mixed.cpp").write_text("""#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __mix__(1, 2) void k(GM_ADDR out, uint32_t spill) {
  GlobalTensor<half> gm;
  gm.SetGlobalBuffer((__gm__ half*)out);
  if ASCEND_IS_AIC {
    LocalTensor<half> l1(TPosition::A1, 0, 256);
    if (spill == 1) DataCopy(gm, l1, 256);  // @removed
#if __NPU_ARCH__ == 2201
    if (spill == 2) DataCopy(gm[16], l1, 16);
#endif
#ifdef BROKEN
    static_assert(__NPU_ARCH__ == 2201, "first");  // @build
    static_assert(TOTAL_L0C_SIZE == 128 * 1024, "second");  // @build
#endif
  }
}
""")
ARGUMENTS = ("--arg", "out:f16:256:out.npy", "--arg", "u32:0")
found = migrate("mixed.cpp", *ARGUMENTS, status=1)
assert lines(found, "removed", True) == tagged("mixed.cpp", "removed"), found
assert found["to"]["status"] == "ok"
found = migrate("mixed.cpp", *ARGUMENTS, "-DBROKEN", status=1)
assert lines(found, "build", True) == tagged("mixed.cpp", "build"), found
assert lines(found, "removed", True) >= tagged("mixed.cpp", "removed"), found

for options, words in ((["missing.s"], "missing.s"), (["tiles.s", "--to", "999x"], "999x")):
    done = subprocess.run([os.environ["KILN"], "migrate", *options], capture_output=True, text=True)
    assert done.returncode == 2 and words in done.stderr, done.stderr
