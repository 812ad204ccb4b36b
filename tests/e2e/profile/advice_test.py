"""Advice names the cause of the largest stall, and only what the user can change."""
import csv
import re

from command_line import arguments, kiln, report_of, run_tests, write

SUMS = write("sums.cpp", """#include "kernel_operator.h"
using namespace AscendC;
enum Style { read_each, one_buffer, overlapped, reduced };
extern "C" __global__ __vector__ void sums(__gm__ float* in, __gm__ float* out, int style) {
  TPipe pipe;
  TQue<TPosition::VECIN, 2> queue;
  TBuf<TPosition::VECCALC> buffer;
  GlobalTensor<float> x;
  x.SetGlobalBuffer(in);
  pipe.InitBuffer(queue, style == one_buffer ? 1 : 2, 16384);
  pipe.InitBuffer(buffer, 32);
  const LocalTensor<float> total = buffer.Get<float>();
  float sum = 0;
  for (int i = 0; i < 32; ++i) {
    LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, x[i * 4096], 4096);
    queue.EnQue(tile);
    tile = queue.DeQue<float>();
    style == reduced ? ReduceSum(total, tile, tile, 4096) : Exp(tile, tile, 4096);
    if (style == read_each || style == reduced) sum += tile.GetValue(0);
    queue.FreeTensor(tile);
  }
  *out = sum;
}
""")


def profile_of(style, *more):
    buffers = arguments("scratch:524288", "scratch:64", f"i32:{style}")
    return report_of("profile", SUMS, *buffers, *more)["profile"]


def test_a_read_that_holds_up_issue():
    profile = profile_of(0)
    assert re.match(r"Largest stall: GetValue at sums.cpp:20 holds up the scalar unit for [789]\d% "
                    r".* Exp at sums.cpp:19.* DataCopy at sums.cpp:16", profile["advice"][0])
    assert "Double-buffer" not in str(profile["advice"])
    assert profile["needless_sync"] == []


def test_a_wait_inside_the_library_is_called_so():
    advice = profile_of(3)["advice"][0]
    assert re.match(r"Largest stall: ReduceSum .* library, and GetValue at", advice), advice


def test_one_buffer_and_its_overlapped_twin():
    advice = profile_of(1)["advice"]
    assert advice[0].startswith("Largest stall: AllocTensor at sums.cpp:15 holds up aiv mte2")
    assert advice[0].endswith("DataCopy at sums.cpp:16 has one buffer: give it two."), advice
    profile = profile_of(2)
    assert [text.split(":")[0] for text in profile["advice"]] == ["Idle cores"], profile["advice"]
    assert profile["bound_by"] == "aiv mte2"


def test_two_reports_and_the_table_of_pipes():
    buffers = arguments("scratch:524288", "scratch:64")
    kiln("profile", SUMS, *buffers, "--arg", "i32:2", "--report", "fast.json", "--csv", "pipes.csv")
    kiln("profile", SUMS, *buffers, "--arg", "i32:0", "--report", "slow.json")
    text = kiln("profile", "fast.json", "slow.json").stdout
    assert text == kiln("profile", "slow.json", "--compare", "fast.json").stdout
    assert "sums.cpp:20" in text.split("Lines that cost more now")[1].splitlines()[1], text
    kiln("profile", "fast.json", status=2, says="BEFORE.json AFTER.json")

    row, = csv.DictReader(open("pipes.csv"))
    busy = report_of("run", SUMS, *buffers, "--arg", "i32:2")["pipes"]["mte2"]["busy_us"]
    assert abs(float(row["aiv_mte2_time(us)"]) - busy) < 1e-3
    assert abs(float(row["aiv_mte2_ratio"]) * float(row["aiv_time(us)"]) - busy) < 1e-3
    assert (row["sub_block_id"], row["aic_cube_ratio"]) == ("vector0", "NA")


def test_thousands_of_barriers_are_examined_in_part():
    source = write("many.s", ".tile t, ub, f32, 1x64\n.kernel k, aiv\ntexpands t, 1.0\n"
                   ".rept 2000\npipe_barrier v\ntadds t, t, 1.0\n.endr\nret\n")
    note, = report_of("profile", source)["profile"]["needless_sync"]
    assert "cheapest barriers and flags were not examined" in note


run_tests(globals())
