"""Each mechanism of the timing model, as a pair of kernels of which one must be the slower."""
from command_line import arguments, report_of, run_tests, write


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
    return busy("v", threads(body, count), *words)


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


def test_each_wave_of_blocks_takes_time():
    # The vendor measures 1.2 us for one empty block, and 0.6 to 0.95 us for each further wave.
    one, wave, waves = (report(threads("", 2048), "--blocks", n)["time_us"] for n in (1, 64, 256))
    assert 1.0 < one < 1.4 and 0.6 < (waves - wave) / 3 < 0.95, (one, wave, waves)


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


def test_iterations_of_a_vector_function_overlap():
    chain = "vload.f32 z0, x3; " + "vr.mul.f32 z0, z0, z0, p0; " * 6 + "vstore.f32 z0, x3, p0"
    # Six multiplications take three cycles on two ports, and 48 one after another.
    assert function(chain) < 64 * 6
    assert function("vr.div.i32 z2, z0, z1, p0") > 3 * function("vr.div.f32 z2, z0, z1, p0")


run_tests(globals())
