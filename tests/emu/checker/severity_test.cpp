// Each warning has a twin that differs only in what makes it an error.
#include <doctest/doctest.h>

#include "tests/emu/checker/checked_run.h"

namespace kiln::test {
namespace {

const std::string kTiles = ".tile t, ub, f32, 1x64; .tile u, ub, f32, 1x64; .kernel k, aiv\n";

TEST_CASE("a racing load is an error once anything reads what it brought") {
  const auto loading = [](const std::string& then) {
    return kinds_of(kTiles +
                        "core_info x2, block; cbnz x2, 1f\n"
                        "texpands t, 1.0; sync v, mte3\ntstore t, x0, 64\nret\n"
                        "1: tload t, x0, 64\n" +
                        then,
                    {.blocks = 2});
  };
  CHECK(loading("") == "race?");
  CHECK(loading("sync mte2, v; texpands t, 0.0; pipe_barrier v; tabs u, t") == "race?");
  CHECK(loading("sync mte2, v; tabs u, t") == "race");
  CHECK(loading("sync mte2, s; mov x2, t; ldr w3, [x2]") == "race");
}

TEST_CASE("blocks may store the same bytes, if the inputs cannot be the reason") {
  const auto storing = [](const std::string& compute) {
    return kinds_of(kTiles + compute + "\nsync v, mte3\ntstore t, x0, 64", {.blocks = 3});
  };
  CHECK(storing("texpands t, 1.0") == "race?");
  CHECK(storing("tload t, x1, 64; sync mte2, v; tabs t, t") == "race?");
  const std::string index = "core_info x2, block; ucvtf s0, x2\n";
  CHECK(storing(index + "texpands t, s0") == "race");
  CHECK(storing(index + "tload t, x1, 64; sync mte2, v; tmuls t, t, s0") == "race");
  CHECK(storing(index + "add x1, x1, x2, lsl 8; tload t, x1, 64; sync mte2, v; tabs t, t") ==
        "race");
}

TEST_CASE("so may their scalar stores") {
  const auto storing = [](const std::string& code) {
    return kinds_of(kTiles + "core_info x2, block; mov x3, 7\n" + code, {.blocks = 3});
  };
  CHECK(storing("str x3, [x0]\nstr x3, [x0, 8]") == "race? race?");
  CHECK(storing("str x2, [x0]") == "race");
  CHECK(storing("str xzr, [x0, x2, lsl 3]") == "false-sharing");
  CHECK(storing("ldr x3, [x1]; mul x3, x3, x2; str x3, [x0]") == "race");
}

TEST_CASE("padding after a stored result matters if it is used, or buries data") {
  const std::string sum =
      kTiles + "texpands t, 1.0; pipe_barrier v; vcadd.f32 u, t; sync v, mte3\n";
  const std::string store = "copy_ubuf_to_gm x0, u, 1, 1\n";
  const std::string load = "sync mte3, mte2; copy_gm_to_ubuf t, x0, 1, 1; sync mte2, mte3\n";
  CHECK(kinds_of(sum + store) == "uninit?");
  CHECK(kinds_of(sum + store + load + "copy_ubuf_to_gm_align x1, t, 1, 4") == "uninit?");
  CHECK(kinds_of(sum + store + load + "copy_ubuf_to_gm_align x1, t, 1, 8") == "uninit? uninit");
  CHECK(kinds_of(sum + "tstore t, x0, 64; pipe_barrier mte3\n" + store) == "uninit");
  CHECK(kinds_of(sum + "copy_ubuf_to_gm x0, u, 1, 2") == "uninit");
  const std::string add = "pipe_barrier mte3; tstore ones, x0, 8, atomic=add\n";
  const std::string ones =
      ".tile ones, ub, f32, 1x8\n" + sum + "texpands ones, 1.0; sync v, mte3\n";
  CHECK(kinds_of(ones + store + add) == "uninit? uninit?");
  CHECK(kinds_of(ones + store + add + load + "copy_ubuf_to_gm_align x1, t, 1, 8")
            .ends_with("uninit"));
}

TEST_CASE("a read of the allocator's padding matters if it is used") {
  const auto reading = [](int blocks, int stored, const std::string& chip = "220x") {
    return kinds_of(kTiles + "add x0, x0, 65536; sub x0, x0, 32\ncopy_gm_to_ubuf t, x0, 1, " +
                        std::to_string(blocks) + "\nsync mte2, mte3; copy_ubuf_to_gm x1, t, 1, " +
                        std::to_string(stored),
                    {.chip = chip});
  };
  CHECK(reading(1, 1) == "");
  CHECK(reading(2, 1) == "bounds?");
  CHECK(reading(2, 2) == "bounds");
  CHECK(reading(3, 1) == "bounds");
  CHECK(reading(2, 1, "351x") == "bounds");
}

TEST_CASE("repeats that read each other's results matter if theirs are used") {
  const auto storing = [](int blocks) {
    return kinds_of(
        ".tile t, ub, f32, 1x128; .kernel k, aiv; texpands t, 1.0; pipe_barrier v\n"
        "vadds.f32 t, t, 1.0, 2, 1, 1, 8, 0\nsync v, mte3; copy_ubuf_to_gm x0, t, 1, " +
        std::to_string(blocks));
  };
  CHECK(storing(8) == "race?");
  CHECK(storing(9) == "race");
}

TEST_CASE("a mode that is left on is an error once a later kernel runs with it") {
  const auto followed_by = [](const std::string& next) {
    CheckedRun run;
    const emu::TaskId first = run.launch(kTiles + "sreg_set mask_low, 255");
    run.launch(kTiles + next, {first});
    return run.kinds();
  };
  CHECK(followed_by("") == "state?");
  CHECK(followed_by("sreg_set mask_low, -1; vector_dup.f32 t, 1.0") == "state?");
  CHECK(followed_by("vector_dup.f32 t, 1.0") == "state");
  const std::string set = kTiles + "sreg_get x2, ctrl; orr x3, x2, 1 << 48; sreg_set ctrl, x3\n";
  CHECK(kinds_of(set) == "state");
  CHECK(kinds_of(set + "sreg_set ctrl, x2") == "");
}

TEST_CASE("undefined GM holds nothing until it is written") {
  const auto with_undefined_g = [](const std::string& code) {
    CheckedRun run({.options = {.gm = emu::InitialGm::undefined}});
    run.checker.treat_as_undefined(run.g);
    run.launch(kTiles + "texpands t, 1.0; sync v, mte3\n" + code);
    run.machine.run();
    run.machine.host_read(run.g, 256);
    return run.kinds();
  };
  const std::string written = "tstore t, x0, 64; pipe_barrier all\n";
  CHECK(with_undefined_g(written) == "");
  CHECK(with_undefined_g("copy_ubuf_to_gm x0, t, 1, 7") == "uninit");
  CHECK(with_undefined_g("tstore t, x0, 64, atomic=add") == "uninit");
  CHECK(with_undefined_g(written + "tstore t, x0, 64, atomic=add") == "");
  const std::string pass_on = "tload u, x2, 64; sync mte2, mte3; tstore u, x1, 64";
  CHECK(with_undefined_g(written + "add x2, x0, 0;" + pass_on) == "");
  CHECK(with_undefined_g(written + "add x2, x0, 64;" + pass_on) == "uninit");
  CHECK(with_undefined_g(written + "ldr w2, [x0, 252]; cbz w2, 1f\n1:") == "");
  CHECK(with_undefined_g(written + "ldr w2, [x0, 256]; cbz w2, 1f\n1:") == "uninit");
}

TEST_CASE("what a kernel makes of a new allocation matters once the host reads it") {
  CheckedRun run;
  run.checker.treat_as_undefined(run.g);
  run.launch(kTiles + "tload t, x0, 64; sync mte2, mte3\ntstore t, x1, 64");
  CHECK(run.kinds() == "uninit?");
  run.machine.host_read(run.h, 256);
  CHECK(run.kinds() == "uninit? uninit");
}

TEST_CASE("undefined bytes may pass through a workspace") {
  const auto through_g = [](int blocks) {
    CheckedRun run;
    run.checker.treat_as_scratch(run.g);
    run.launch(kTiles + "copy_gm_to_ubuf t, x1, 1, 2; sync mte2, mte3; tstore t, x0, 64\n" +
               "sync mte3, mte2; tload u, x0, 64; sync mte2, mte3; copy_ubuf_to_gm x1, u, 1, " +
               std::to_string(blocks));
    return run.kinds();
  };
  CHECK(through_g(2) == "");
  CHECK(through_g(3) == "uninit");
}

TEST_CASE("a set can overtake a wait that stands behind another") {
  const auto reusing = [](const std::string& between) {
    return kinds_of(kTiles + "tload t, x0, 64; sync mte2, mte3\ntstore t, x1, 64; sync mte3, v\n" +
                    "sync mte2, v\n" + between + "\nsync mte2, v");
  };
  CHECK(reusing("") == "flag?");
  CHECK(reusing("sync v, mte2") == "");
}

TEST_CASE("a write to another core's UB is bounded by that core's buffers") {
  const auto with_buffer = [](int bytes) {
    return kinds_of(
        ".tile c, l0c, f32, 16x16; .kernel k, mix\ncore_info x2, is_aic; cbz x2, 1f\n"
        "cross_wait 0\ncopy_matrix_cc_to_ub.f32 0, c, 16, 16, 16, 16\ncross_set fix, 2, "
        "1\nret\n"
        "1: region_begin ub, 0, " +
            std::to_string(bytes) + ", \"result\"; cross_set v, 2, 0; cross_wait 1",
        {.chip = "351x"});
  };
  CHECK(with_buffer(1024) == "");
  CHECK(with_buffer(512) == "bounds");
}

TEST_CASE("a `ret` after a `bl` that saved nothing is named as the cause") {
  const std::string routine = "\nret\nroutine: nop";
  CheckedRun run;
  run.launch(kTiles + "bl routine\nnop" + routine);
  CHECK(run.kinds() == "illegal deadlock");
  CHECK(run.says("k.s:4: error: this `ret` goes back to k.s:3, because the `bl` at k.s:2"));
  CHECK(kinds_of(kTiles + "mov x19, x30; bl routine; mov x30, x19" + routine) == "");
}

}  // namespace
}  // namespace kiln::test
