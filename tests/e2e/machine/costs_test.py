"""Each mechanism of the timing model, as a pair of kernels of which one must be the slower."""
import csv

from command_line import arguments, kiln, report_of, run_tests, write


def report(body, *words, chip="351x", kind="aiv"):
    source = write("k.s", f".kernel k, {kind}, x:ptr\n{body}\nret\n")
    return report_of("run", source, "--chip", chip, "--no-check",
                     *arguments(f"scratch:{1 << 22}"), *words)


def busy(pipe, body, *words, **options):
    done = report(body, *words, **options)
    return round(done["pipes"][pipe]["busy_us"] / done["time_us"] * done["cycles"])


def threads(body, count=1024):
    """The body has its thread's number in x1, and the buffer in x0."""
    return f"adr x9, 9f; simt.call x9, {count}, x0; ret\n9: simt.id x1\n{body}"


def simt(body, *words, count=1024):
    """Less what a core's first threads wait for."""
    chip = write("set_up.toml", 'extends = "351x"\ntiming.registers.simt_setup = 0\n')
    return busy("v", threads(body, count), *words, chip=chip)


def times(count, body):
    return f"mov x7, {count}\n1: {body}; subs x7, x7, 1; b.ne 1b"


def function(body, count=64):
    return busy("v", f"vf.begin; vp.set.f32 p0; mov x3, 0; vloop {count}\n"
                     f"1: {body}; add x3, x3, 256; vloop.next x4; cbnz x4, 1b\nvf.end")


def test_what_only_feeds_a_check_costs_nothing():
    work = "add x2, x2, 3; str x2, [sp, -8]"
    checks = "add x3, x2, 128; cmp x3, 4000; b.hs 3f\n2: lsl x4, x2, 5; tensor_at ub, x4, 32"
    complaint = "\nret\n3: narrowed x2, x2, 1; b 2b"
    plain = busy("s", times(100, work))
    assert busy("s", times(100, f"{work}; {checks}") + complaint) == plain
    # The same instructions, with a branch that leads to no complaint.
    assert busy("s", times(100, f"{work}; {checks}") + "\n3: ret") > plain + 200


def test_two_independent_instructions_share_a_cycle():
    apart = busy("s", times(100, "add x2, x2, 1; add x3, x3, 1; " * 4 + "nop"))
    serial = busy("s", times(100, "add x2, x2, 1; " * 8 + "nop"))
    assert serial >= apart + 300


def test_a_division_is_slow():
    add, narrow, wide = (f"{operation}; add x2, x2, 1" for operation in
                         ("add w2, w1, w2", "udiv w2, w1, w2", "udiv x2, x1, x2"))
    assert busy("s", times(100, wide)) > 2 * busy("s", times(100, add))
    assert simt(times(20, wide)) > 2 * simt(times(20, narrow)) > 6 * simt(times(20, add))


def test_scalar_floats_are_slower_than_integers():
    floats, integers = (busy("s", times(100, f"{add}; " * 4 + "nop"))
                        for add in ("fadd s0, s0, s1", "add x2, x2, x3"))
    assert floats > 2 * integers


def test_vector_instructions_overlap_their_start_up_unless_a_barrier_is_between():
    add = "vadd.f32 0x10100, 0, 0x8100, 8"
    streamed = busy("v", times(100, add), chip="220x")
    assert 800 <= streamed < busy("v", times(100, f"{add}; pipe_barrier v"), chip="220x") / 2


def test_a_short_transfer_does_not_wait_for_long_ones():
    def wait_of_last_block(units):
        """The others start a transfer each, as it starts one of 32 bytes."""
        code = f"""core_info x1, block; add x0, x0, x1, lsl 16; cmp x1, 63; b.eq 1f
                   copy_gm_to_ubuf 0, x0, 1, {units}; ret
                   1: copy_gm_to_ubuf 0, x0, 1, 1"""
        source = write("k.s", f".kernel k, aiv, x:ptr\n{code}\nret\n")
        kiln("profile", source, "--chip", "351x", "--blocks", 64, "--csv", "pipes.csv",
             *arguments(f"scratch:{1 << 22}"))
        with open("pipes.csv") as file:
            return float(list(csv.DictReader(file))[-1]["aiv_mte2_time(us)"])

    # The 4 MB of the others hold HBM for 2.5 us.
    assert wait_of_last_block(2048) < wait_of_last_block(1) + 0.2


def test_the_same_instructions_cost_the_same_from_cpp_and_from_assembly():
    source = write("k.cpp", """#include "kernel_operator.h"
        using namespace AscendC;
        extern "C" __global__ __vector__ void k(__gm__ float* x) {
          GlobalTensor<float> gm;
          gm.SetGlobalBuffer(x);
          LocalTensor<float> in(TPosition::VECIN, 0, 4096), out(TPosition::VECOUT, 0x10100, 4096);
          DataCopy(in, gm, 4096);
          PipeBarrier<PIPE_ALL>();
          Exp(out, in, 4096);
          PipeBarrier<PIPE_ALL>();
          DataCopy(gm, out, 4096);
        }""")
    code = """copy_gm_to_ubuf 0, x0, 1, 512; pipe_barrier all; vexp.f32 0x10100, 0, 64
              pipe_barrier all; copy_ubuf_to_gm x0, 0x10100, 1, 512"""
    for chip in ("220x", "351x"):
        compiled = report_of("run", source, "--chip", chip, "--no-check",
                             *arguments(f"scratch:{1 << 22}"))["pipes"]
        written = report(code, chip=chip)["pipes"]
        for pipe in ("v", "mte2", "mte3"):
            assert compiled[pipe] == written[pipe] != {"busy_us": 0}, (chip, compiled, written)


def test_each_wave_of_blocks_takes_time():
    # The vendor measures 3.9 us for one empty block, and 0.6 to 0.95 us for each further wave.
    one, wave, waves = (report(threads("", 2048), "--blocks", n)["time_us"] for n in (1, 64, 256))
    assert 3.6 < one < 4.2 and 0.6 < (waves - wave) / 3 < 0.95, (one, wave, waves)


def test_a_kernel_that_is_all_simt_needs_no_setting_up():
    # The vendor measures 1.2 us.
    source = write("grid.cpp", "__global__ void empty() {}\n")
    kiln("cc", source, "--chip", "351x", "--enable-simt", "-o", "grid.elf")
    shape = arguments("u32:2048", *["u32:1"] * 4)
    assert 1.0 < report_of("run", "grid.elf", "--chip", "351x", *shape)["time_us"] < 1.4


def test_a_warp_pays_for_each_line_and_the_data_cache_keeps_them():
    load = "lsl x2, x1, {}; ldr w3, [x0, x2]; add w4, w4, w3"
    # The warps ask for 32 lines, or for 1024.
    assert 2 < (simt(load.format(8)) - simt(load.format(2))) / (1024 - 32) < 4
    # Of 256 KB, the cache keeps too little for a second pass; of 32 KB it keeps all.
    passes = [simt(times(n, load.format(7)), count=count) for count in (2048, 256) for n in (4, 8)]
    assert (passes[1] - passes[0]) / 2048 > 2 * (passes[3] - passes[2]) / 256, passes


def test_loads_overlap_until_a_result_is_used():
    first, second = "ldr w3, [x0]", "ldr w5, [x0, 4096]"
    overlapped = simt(f"{first}; {second}; add w4, w3, w5", count=32)
    serial = simt(f"{first}; add w4, w4, w3; {second}; add w4, w4, w5", count=32)
    assert serial > overlapped + 300


def test_threads_conflict_in_the_banks_of_ub():
    column = "mov x2, {}; mul x2, x1, x2; str w1, [x2]"
    assert simt(times(8, column.format(128))) > 3 * simt(times(8, column.format(136)))


def test_atomics_queue_on_their_line_across_cores():
    add = "add x2, x0, x1, lsl {}; simt.atomic.u32 x3, add, x2, 1{}"
    used = "; str w3, [sp, -8]"
    one_line, own_lines = (simt(add.format(shift, used), count=32) for shift in (2, 7))
    assert one_line > 8 * own_lines
    assert simt(add.format(2, ""), count=32) < one_line / 8
    shared = report(threads(add.format(2, used), 32), "--blocks", 8)["cycles"]
    assert shared > 7 * one_line


def test_an_atomic_in_ub_is_quicker_if_its_result_is_unused():
    add = "mov x2, 0; simt.atomic.u32 x3, add, x2, 1"
    assert simt(f"{add}; str w3, [sp, -8]") > 1.1 * simt(add)


def test_iterations_of_a_vector_function_overlap():
    chain = "vload.f32 z0, x3; " + "vr.mul.f32 z0, z0, z0, p0; " * 6 + "vstore.f32 z0, x3, p0"
    # Six multiplications take three cycles on two ports, and 48 one after another.
    assert function(chain) < 64 * 6
    assert function("vr.div.i32 z2, z0, z1, p0") > 3 * function("vr.div.f32 z2, z0, z1, p0")


run_tests(globals())
