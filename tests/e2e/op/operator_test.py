"""`kiln op`: values against NumPy, bad input, faults of the host half, the sweep and CPU mode."""
import contextlib
import json
import os
import resource
import shlex
import shutil
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np

from command_line import FIRMWARE, ROOT, kiln, report_of, run_tests, write

EXAMPLE = FIRMWARE / "operators/scale_shift"
LIST_SUM = ROOT / "tests/e2e/op/probe/list_sum"
RANDOM = np.random.default_rng(5)
X = RANDOM.standard_normal((50, 3001)).astype("f4")
SHIFT = RANDOM.standard_normal(3001).astype("f4")
np.save("x.npy", X)
np.save("shift.npy", SHIFT)
FILES = ["--input", "x=x.npy", "--input", "shift=shift.npy"]
SMALL = ["--input", "x=f32:2x9", "--input", "shift=f32:9"]
TERMS = RANDOM.integers(-9, 9, (2, 6), dtype="i4")
np.save("a.npy", TERMS[0])
np.save("b.npy", TERMS[1])
SUM = ["op", LIST_SUM, "--input", "x=a.npy", "--input", "x=b.npy", "--attr", "weights=[2, -5]"]
LENGTH = ["--input", "length=i64:1=5"]


def test_values_and_tiling():
    shown = kiln("op", EXAMPLE, *FILES, "--attr", "scale=-1.5", "--output", "y=y.npy").stdout
    np.testing.assert_allclose(np.load("y.npy"), X * -1.5 + SHIFT, atol=1e-6)
    for phrase in ["y f32 50x3001", "tiling key 1, 25 blocks", "lastTile = 1", "scale = -1.5"]:
        assert phrase in shown, shown
    kiln("op", EXAMPLE, *FILES, "--attr", "scale=-1.5", "--expect", "y=y.npy")
    kiln("op", EXAMPLE, *FILES, "--expect", "y=y.npy", status=1, says="mismatch")


def test_lists_template_keys_and_nested_tiling():
    np.save("calls.npy", np.array([41], "i4"))
    shown = kiln(*SUM, *LENGTH, "--attr", "step=9", "--attr", "negate=True", "--output", "y=y.npy",
                 "--input", "calls=calls.npy", "--output", "calls=calls.npy").stdout
    assert np.load("y.npy").tolist() == (-9 * (2 * TERMS[0] - 5 * TERMS[1])[:5] + 200).tolist()
    assert np.load("calls.npy").tolist() == [42]
    for phrase in ["T = int32_t, STEP = 9, NEGATE = 1", "cores = 48",
                   "terms.weights = [2, -5, 0 x 6]"]:
        assert phrase in shown, shown


def test_a_shape_from_the_kernel_and_an_unused_output():
    kiln(*SUM, *LENGTH, "--output", "positive=i32:5:positive.npy")
    expected = np.flatnonzero((2 * TERMS[0] - 5 * TERMS[1])[:5] > 0)
    assert 0 < len(expected) < 5 and np.load("positive.npy").tolist() == expected.tolist()
    kiln(*SUM, *LENGTH, "--output", "spare=i32:4", says="nothing has written the output 'spare'")
    kiln(*SUM, *LENGTH, "--output", "spare=i32:4:spare.npy", status=1, says="[uninit]")


def test_description():
    shown = " ".join(kiln("op", LIST_SUM, "--describe").stdout.split())
    for phrase in ["x f32, i32 list", "length i64 the host reads its values",
                   "calls i32 optional; in place", "weights list of int required",
                   "fault string default 'none'"]:
        assert phrase in shown, shown


def test_bad_calls_list_what_is_allowed_and_keep_old_outputs():
    write("old.npy", "kept")
    Path("ai_cpu/op_kernel_aicpu").mkdir(parents=True)
    write("raw.bin", "1234")
    for words, phrases in [
        (["--input", "xx=x.npy"], ["no input 'xx'", "x, shift"]),
        (["--input", "shift=shift.npy"], "needs the input x (f32 or f16)"),
        (["--input", "x=i8:4"], "is i8, but must be f32 or f16"),
        (["--input", "x=raw.bin"], "say what it holds"),
        (["--input", "x=x.npy", "--input", "shift=f16:3001"], "x f32, shift f16 together"),
        (["--input", "x=x.npy", "--input", "x=x.npy"], "not a list"),
        (["--input", "x=f32:4xN"], "--param"),
        ([*FILES, "--attr", "scal=2"], "did you mean 'scale'"),
        ([*FILES, "--attr", "scale=1,5"], "of type float"),
        ([*FILES, "--output", "z=z.npy"], "no output 'z'"),
        (["--input", "x=x.npy", "--input", "shift=f32:7"], ["vector of 3001 elements", "refused"]),
    ]:
        kiln("op", EXAMPLE, *words, "--output", "y=old.npy", status=2, says=phrases)
    assert Path("old.npy").read_text() == "kept"
    kiln("op", "ai_cpu", status=2, says="AI CPU")
    kiln("op", EXAMPLE / "op_host", status=2, says="op_host/ and op_kernel/")
    kiln("op", LIST_SUM, "--chip", "351x", status=2, says="use --chip 220x")
    kiln("op", LIST_SUM, *LENGTH, status=2, says="needs the attribute weights")
    kiln("run", FIRMWARE / "ascendc/add.toml", *SMALL, status=2, says="for an operator's folder")


def test_faults_of_the_host_half_have_their_place():
    lines = (LIST_SUM / "op_host/list_sum.cpp").read_text().split("\n")
    for fault, cause in [("loop", "endless loop"), ("divide", "divides by zero"),
                         ("null", "null pointer"), ("values", "values of 'x'"),
                         ("throw", "exception")]:
        line = 1 + next(i for i, text in enumerate(lines) if text.endswith(f"@{fault}"))
        said = kiln(*SUM, *LENGTH, "--attr", f"fault={fault}", "--host-seconds", "0.3", status=2,
                    says=[f"list_sum.cpp:{line}: error", cause, "called from here"]).stderr
        assert "no message" not in said, said
    kiln(*SUM, *LENGTH, "--attr", "fault=exit", status=2, says="ended the process")
    kiln(*SUM, *LENGTH, "--attr", "fault=blocks", status=2, says="asks for 0 blocks")
    kiln(*SUM, *LENGTH, "--attr", "step=4", status=2, says=["STEP = 4", "no ASCENDC_TPL_ARGS_SEL"])
    kiln(*SUM, "--input", "length=i64:1=7", status=2, says=["length 7 is too long", "refused"])


def test_a_crash_is_placed_from_a_folder_beside_the_operator():
    source = edited_example("beside/op", "op_host/scale_shift_tiling.cpp",
                            "ScaleShiftTiling tiling;",
                            "abort(); ScaleShiftTiling tiling;").resolve() / "op_host"
    Path("beside/here").mkdir()
    with contextlib.chdir("beside/here"):
        kiln("op", "../op", *SMALL, status=2, says=f"{source}/scale_shift_tiling.cpp:")


def test_a_barrier_among_the_aivs_does_not_call_for_the_cube():
    folder = edited_example("barrier", "op_kernel/scale_shift.cpp",
                            "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);", """
      #ifdef __DAV_C220_CUBE__  // as a library's copy has, for a tensor that might be in L1
      if (x == nullptr) copy_gm_to_cbuf((__cbuf__ void*)0, x, 0, 1, 1, 0, 0, PAD_NONE);
      #endif
      ffts_cross_core_sync(PIPE_MTE3, 5 << 8 | 1);
      wait_flag_dev(5);
      """)
    assert "25 blocks" in kiln("op", folder, *FILES, "--output", "y=y.npy").stdout
    np.testing.assert_allclose(np.load("y.npy"), X + SHIFT, atol=1e-6)


def test_halves_that_order_the_tiling_differently():
    kernel = Path(shutil.copytree(EXAMPLE, "swapped")) / "op_kernel/scale_shift.cpp"
    own = """struct ScaleShiftTiling {
      unsigned columns, rows, rowsPerCore, tile, tiles, lastTile;
      float scale;
    };"""
    kernel.write_text(own + "\n" + kernel.read_text().replace(
        "GET_TILING_DATA(", "REGISTER_TILING_DEFAULT(ScaleShiftTiling); GET_TILING_DATA("))
    kiln("op", "swapped", *FILES, "--output", "y=y.npy", status=1,
         says="writes columns at byte 4, and the kernel reads it at byte 0")
    np.testing.assert_allclose(np.load("y.npy"), X + SHIFT, atol=1e-6)


def test_a_kernel_with_a_table_and_code_for_the_cube_alone():
    folder = Path(shutil.copytree(EXAMPLE, "swapped", dirs_exist_ok=True))
    shutil.copy(ROOT / "tests/e2e/op/two_kinds.cpp", folder / "op_kernel/scale_shift.cpp")
    one_row = ["op", folder, "--input", "x=f32:1x8", "--input", "shift=f32:8"]
    kiln(*one_row, "--output", "y=y.npy")
    assert np.load("y.npy").tolist() == [[2, 3, 5, 7, 11, 13, 17, 19]]
    last_line = (folder / "op_kernel/scale_shift.cpp").read_text().count("\n")
    kiln(*one_row, "-DFLAG_LEFT_SET", status=1, says=f"scale_shift.cpp:{last_line}: ")
    write(folder / "op_kernel/scale_shift.cpp", '#include "atvoss/util/dag.h"')
    kiln(*one_row, status=2, says=["dag.h' file not found", "with -I"])


def test_a_hand_written_wrapper_may_pass_a_double():
    shutil.copytree(EXAMPLE, "swapped", dirs_exist_ok=True)
    tiling = Path("swapped/op_host/scale_shift_tiling.cpp")
    assert "GetFloat(" in tiling.read_text()
    tiling.write_text(tiling.read_text().replace("GetFloat(", "GetAttrPointer<double>("))
    write("swapped/CMakeLists.txt", "add_modules_sources(ACLNNTYPE aclnn_exclude)")
    kiln("op", "swapped", *FILES, "--attr", "scale=-1.5", "--output", "y=y.npy")
    np.testing.assert_allclose(np.load("y.npy"), X * -1.5 + SHIFT, atol=1e-6)


def test_an_operator_beside_one_that_uses_hccl():
    host = Path(shutil.copytree(EXAMPLE, "swapped", dirs_exist_ok=True)) / "op_host"
    write(host / "gather_tiling.cpp", '#include "hccl/hcom.h"\nIMPL_OP_OPTILING(Gather);')
    write(host / "gather_def.cpp", """#include "register/op_def_registry.h"
      namespace ops {
      struct Gather : OpDef {
        explicit Gather(const char* name) : OpDef(name) {
          MC2().HcclGroup("group");
          AICore().AddConfig("ascend910b");
        }
      };
      OP_ADD(Gather);
      }""")
    kiln("op", "swapped", "--kernel", "ScaleShift", *SMALL)
    kiln("op", "swapped", "--kernel", "Gather", status=2, says="HCCL")


def edited_example(name, file, old, new):
    """A copy of the example, with one change."""
    path = Path(shutil.copytree(EXAMPLE, name, dirs_exist_ok=True)) / file
    assert old in path.read_text(), path
    path.write_text(path.read_text().replace(old, new, 1))
    return Path(name)


def test_the_other_chips_source_is_compiled_only_if_it_is_called():
    host = edited_example("chips", "op_host/scale_shift_tiling.cpp", "namespace optiling {",
                          """int Greet();
                          static const int greeted = getenv("GREET") ? Greet() : 0;
                          namespace optiling {""") / "op_host"
    write(host / "greet_arch35.cpp", "#include <cstdio>\nint Greet() { return slip; }")
    kiln("op", "chips", *SMALL)
    with mock.patch.dict(os.environ, GREET="1"):
        kiln("op", "chips", *SMALL, status=2, says=["needs Greet()", "left out", "'slip'"])
        write(host / "greet_arch35.cpp", '#include <cstdio>\nint Greet() { return puts("hi"); }')
        kiln("op", "chips", *SMALL)


def test_the_cores_of_another_chip_are_passed_over():
    edited_example("edited", "op_kernel/scale_shift.cpp", "GET_TILING_DATA(",
                   "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE); GET_TILING_DATA(")
    kiln("op", "edited", *FILES, "--output", "y=y.npy")
    np.testing.assert_allclose(np.load("y.npy"), X + SHIFT, atol=1e-6)


def test_an_output_that_inference_passes_over():
    edited_example("edited", "op_host/scale_shift_def.cpp", 'Attr("scale")',
                   'Output("extra").DataTypeList({ge::DT_FLOAT}); Attr("scale")')
    kernel = Path("edited/op_kernel/scale_shift.cpp")
    kernel.write_text(kernel.read_text().replace("GM_ADDR workspace", "GM_ADDR, GM_ADDR workspace"))
    assert "no shape for 'extra'" in kiln("op", "edited", *FILES, "--output", "y=y.npy").stdout
    np.testing.assert_allclose(np.load("y.npy"), X + SHIFT, atol=1e-6)
    kiln("op", "edited", *FILES, "--output", "extra=e.npy", status=2,
         says="--output extra=TYPE:SHAPE:PATH")


def test_a_format_that_only_names_the_axes():
    edited_example("edited", "op_host/scale_shift_tiling.cpp", "ScaleShiftTiling tiling;",
                   """if (context->GetInputDesc(0)->GetOriginFormat() != ge::FORMAT_NHWC) return 1;
                   ScaleShiftTiling tiling;""")
    kiln("op", "edited", *SMALL, status=2, says="refused")
    kiln("op", "edited", *SMALL, "--format", "x=NHWC")
    kiln("op", "edited", *SMALL, "--format", "x=NZ", status=2, says="must be ND")


def test_a_callback_for_the_graph_engine_is_registered_and_never_called():
    edited_example("edited", "op_host/scale_shift_def.cpp", "OP_ADD(ScaleShift);",
                   """OP_ADD(ScaleShift);
                   auto ByName(const ge::Operator& op) { return op.GetInputDesc("x"); }
                   static_assert(ge::SUCCESS != ge::FAILED);
                   static const optiling::OpCheckFuncHelper check(
                       FUNC_CHECK_SUPPORTED, "ScaleShift",
                       ScaleShift("ScaleShift").AICore().GetCheckSupport());""")
    kiln("op", "edited", *SMALL)


def test_tiling_may_include_the_wrappers_platform_header():
    edited_example("edited", "op_host/scale_shift_tiling.cpp", "#include",
                   '#include "aclnn/opdev/platform.h"\n#include')
    kiln("op", "edited", *SMALL)


def test_each_spelling_of_the_option_that_drops_the_cache_at_exit():
    folder = edited_example("dropped", "op_kernel/scale_shift.cpp", "GET_TILING_DATA(",
                            "*(__gm__ float*)y = 1; return; GET_TILING_DATA(")
    one = ["op", folder, "--input", "x=f32:1x1", "--output", "y=y.npy"]
    kiln(*one)
    option = "-mllvm -cce-aicore-dcci-before-kernel-end=false"
    for words in ["--cce-no-dcache-flush", option]:
        write(folder / "CMakeLists.txt", f"add_ops_compile_options(OPTIONS {words})")
        kiln(*one, status=1, says="[lost-write]")
    write(folder / "CMakeLists.txt", "")
    write(folder / "scripts/kernel/binary_config/ascendc_config.json",
          json.dumps([{"name": "ScaleShift", "compile_options": [option]}]))
    kiln(*one, status=1, says="[lost-write]")


def test_only_the_sweep_finds_the_tail_bug():
    shapes = ["--input", "x=f32:MxN", "--input", "shift=f32:N"]
    ranges = ["--sweep", "M=1,2", "--sweep", "N=0..4000"]
    kiln("test", EXAMPLE, "-DTAIL_BUG")
    found = kiln("op", EXAMPLE, "-DTAIL_BUG", *shapes, *ranges, status=1,
                 says="fails at M=1 N=3000:")
    assert "refused by the operator, such as M=1 N=0" in found.stdout, found.stdout
    assert "; not reached: 2" in found.stdout, found.stdout
    repeat = shlex.split(found.stderr.split("repeat it with: kiln ")[1].split("\n")[0])
    assert [finding["kind"] for finding in report_of(*repeat, status=1)["findings"]] == ["uninit"]
    kiln(*repeat, "--gm", "zero")
    kiln("op", EXAMPLE, *shapes, "--param", "M=1", "--sweep", "N=2999..3001")


def test_other_subcommands_take_an_operator():
    assert "tiling key 1" in kiln("profile", EXAMPLE, *SMALL).stdout
    commands = ["--batch", "--ex", "break ProcessTile", "--ex", "run"]
    stopped = kiln("debug", EXAMPLE, *SMALL, *commands).stdout
    assert "scale_shift.cpp" in stopped, stopped
    assert "351x" in kiln("migrate", EXAMPLE, *SMALL).stdout


def test_cpu_mode():
    write("tiling.h", kiln("op", EXAMPLE, "--tiling-header").stdout)
    kiln("cc", ROOT / "tests/e2e/op/cpu_mode.cpp", EXAMPLE / "op_kernel/scale_shift.cpp",
         "-include", "tiling.h", "-include", ROOT / "tests/e2e/op/tiling_through_ub.h",
         "-DDTYPE_X=float", "-o", "unit")
    right = subprocess.run(["./unit"], capture_output=True, text=True)
    assert (right.returncode, right.stdout, right.stderr) == (0, "1002 39238\n2 238\n", ""), right
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 1 << 20, "it touched 1 GB"
    overrun = subprocess.run(["./unit", "overrun"], capture_output=True, text=True)
    assert overrun.returncode != 0 and "[bounds]" in overrun.stderr, overrun


def test_flags_that_find_a_kernels_headers():
    folder = edited_example("family/scale", "op_kernel/scale_shift.cpp", "#include",
                            '#include "../shared/tile.h"\n#include')
    write("family/CMakeLists.txt", "")
    write("family/shared/op_kernel/tile.h", "#pragma once")
    compile_it = ["cc", "-fsyntax-only", folder / "op_kernel/scale_shift.cpp", "-DDTYPE_X=float",
                  "-include", write("tiling.h", kiln("op", EXAMPLE, "--tiling-header").stdout)]
    kiln(*compile_it, status=2, says="tile.h' file not found")
    kiln(*compile_it, *kiln("op", folder, "--include-flags").stdout.split())
    with mock.patch.dict(os.environ, KILN_CACHE_DIR=""):
        kiln("op", folder, "--include-flags", status=2, says="KILN_CACHE_DIR")


run_tests(globals())
