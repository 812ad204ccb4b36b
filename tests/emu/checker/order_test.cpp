#include <doctest/doctest.h>

#include "tests/emu/checker/checked_run.h"

namespace kiln::test {
namespace {

const std::string kAiv = ".tile t, ub, f32, 1x64; .tile u, ub, f32, 1x64; .kernel k, aiv\n";
const std::string kFill = "texpands t, 1.0; sync v, mte3\n";
const std::string kStore = kFill + "tstore t, x0, 64\n";

Setup with_sync(emu::SyncMode mode) { return {.options = {.sync = mode}}; }

TEST_CASE("interleaved strided accesses conflict only if they share a byte") {
  const auto with_offset = [](int offset) {
    return kinds_of(kAiv + kFill + "copy_ubuf_to_gm_align x0, t, 4, 10, 0, 10\nadd x2, x0, " +
                    std::to_string(offset) + "\ncopy_ubuf_to_gm_align x2, t, 4, 10, 0, 10");
  };
  CHECK(with_offset(10) == "");
  CHECK(with_offset(9) == "race");
  CHECK(with_offset(11) == "race");
}

TEST_CASE("rows that cross many strips race with them just when nothing orders the two") {
  const std::string kernel =
      ".tile strip, ub, u8, 8x32; .tile row, ub, u8, 1x2048; .kernel k, aiv\n"
      "texpands strip, 1; texpands row, 2; pipe_barrier all\n"
      "mov x2, x0; mov x3, 64\n1: tstore strip, x2, 2048; add x2, x2, 32; subs x3, x3, 1; b.ne "
      "1b\n";
  const std::string barrier = "pipe_barrier all\n";
  const std::string last_strip = "add x2, x0, 2016; tstore strip, x2, 2048\n";
  for (const std::string row : {"tload row, x0, 2048\n", "tstore row, x0, 2048\n"}) {
    CAPTURE(row);
    CHECK(kinds_of(kernel + row).starts_with("race"));
    CHECK(kinds_of(kernel + barrier + row) == "");
    CHECK(kinds_of(kernel + barrier + last_strip + row).starts_with("race"));
    CHECK(kinds_of(kernel + barrier + row + last_strip).starts_with("race"));
    CHECK(kinds_of(kernel + barrier + row + barrier + last_strip) == "");
  }
}

TEST_CASE("a race names both lines, the bytes and the instructions to add") {
  CheckedRun run;
  run.launch(kAiv + "tload t, x0, 64\ntadd u, t, t");
  CHECK(run.kinds() == "race");
  CHECK(run.says("k.s:3: error: nothing orders this read of bytes 0..255 of tile 't'"));
  CHECK(run.says("add `set_flag mte2, v, 0` then `wait_flag mte2, v, 0` before k.s:3"));
}

TEST_CASE("a copy that is made twice is only a warning") {
  const std::string use = "\npipe_barrier all; tadd u, t, t";
  CHECK(kinds_of(kAiv + "tload t, x0, 64\ntload t, x0, 64" + use) == "race?");
  CHECK(kinds_of(kAiv + "tload t, x0, 64\ntload t, x1, 64" + use) == "race");
}

TEST_CASE("two AIVs that do the same work are only a warning") {
  const auto both = [](const std::string& work) {
    return kinds_of(
        ".tile t, ub, f32, 1x64; .kernel k, mix\n"
        "core_info x2, is_aic; cbz x2, 1f; ret\n1: core_info x2, sub_block\n" +
        work + "\npipe_barrier all; tstore t, x0, 64");
  };
  CHECK(both("tload t, x1, 64") == "race?");
  CHECK(both("texpands t, 1.0") == "race?");
  CHECK(both("texpands t, x2") == "race");
  // The inputs are all zero, so the bytes agree by luck.
  CHECK(both("add x1, x1, x2, lsl 8; tload t, x1, 64") == "race");
}

TEST_CASE("repeats fold across rounds and cores") {
  CheckedRun run({.blocks = 3});
  run.launch(kAiv +
             "mov x2, 5\n1: tload t, x0, 64\ntabs u, t\npipe_barrier all; subs x2, x2, 1; b.ne 1b");
  CHECK(run.kinds() == "race");
  CHECK(run.says("(15 times)"));
}

TEST_CASE("blocks race in GM even when one core runs them in turn") {
  const std::string first_and_last = kAiv +
                                     "core_info x2, block; mov x3, 96; cmp x2, x3\n"
                                     "ccmp x2, 0, 4, ne; b.eq 1f; ret\n1: " +
                                     kStore;
  CHECK(kinds_of(first_and_last, {.blocks = 97}) == "race?");
  CHECK(kinds_of(first_and_last, {.blocks = 96}) == "");
}

TEST_CASE("supplied order covers what its mode says and no more") {
  const std::string vector = kAiv + "texpands t, 1.0\ntabs u, t\nmov x2, u; ldr w3, [x2]";
  const std::string transfer = kAiv + "tload t, x0, 64\ntabs u, t\ntstore u, x0, 64";
  CHECK(kinds_of(vector) == "race race");
  CHECK(kinds_of(vector, with_sync(emu::SyncMode::vendor)) == "");
  CHECK(kinds_of(transfer, with_sync(emu::SyncMode::vendor)) == "race race race");
  CHECK(kinds_of(transfer, with_sync(emu::SyncMode::automatic)) == "");
  CHECK(kinds_of(kAiv + kStore + "str w1, [x0]", with_sync(emu::SyncMode::automatic)) == "");
}

TEST_CASE("task edges order tasks, also through others") {
  for (const bool linked : {false, true}) {
    CheckedRun run;
    const emu::TaskId writer = run.launch(kAiv + kStore);
    const emu::TaskId middle =
        run.launch(kAiv, linked ? std::vector{writer} : std::vector<emu::TaskId>{});
    run.launch(kAiv + "tload t, x0, 64", {middle});
    CHECK(run.kinds() == (linked ? "" : "race?"));
    CHECK(run.says("no edge leads from task") == !linked);
  }
}

TEST_CASE("the host must wait for a task before it reads the results") {
  for (const bool waits : {false, true}) {
    CheckedRun run;
    run.launch(kAiv + kStore);
    if (waits) run.machine.run();
    run.machine.host_read(run.g, 16);
    run.machine.host_read(run.g + 256, 16);
    CHECK(run.kinds() == (waits ? "" : "race"));
  }
}

const std::string kTwoBlocks = kAiv + "core_info x2, block; cbnz x2, 5f\n";
const std::string kUse = "tload u, x0, 64\n";

TEST_CASE("polling orders, and a single look does not") {
  const std::string producer =
      kTwoBlocks + kStore + "sync mte3, s; mov w3, 1\nstr w3, [x1]; dcci x1; ret\n5:\n";
  const Setup two{.blocks = 2};
  CHECK(kinds_of(producer + "dcci x1; ldr w3, [x1]; cbz w3, 5b\n" + kUse, two) == "");
  CHECK(kinds_of(producer + "load_bypass.u32 x3, x1; cmp x3, 1; b.ne 5b\n" + kUse, two) == "");
  CHECK(kinds_of(producer + "mov x19, x30\n4: bl 6f; cbz w3, 4b\n" + kUse +
                     "ret x19\n6: dcci x1; ldr w3, [x1]",
                 two) == "");
  CHECK(kinds_of(producer + "dcci x1; ldr w3, [x1]; cbz w3, 6f; nop\n6:", two) == "race");
  // A scan of several words that starts over, with the index reset by a selection.
  CHECK(kinds_of(producer +
                     "mov x4, 0\n6: add x5, x1, x4, lsl 6; dcci x5; ldr w3, [x5]; cmp w3, 1\n"
                     "csinc x4, xzr, x4, ne; cmp x4, 1; b.ne 6b\n" +
                     kUse,
                 two) == "");
  // A search through an array comes back to the load too, but not to the word.
  CHECK(
      kinds_of(
          producer +
              "mov x4, 0\n6: ldr w3, [x1, x4]; cbnz w3, 7f; add x4, x4, 4; cmp x4, 32; b.lo 6b\n7:",
          two) == "race");
  CHECK(kinds_of(producer + "ldr w3, [x1]; cbz w3, 5b", two).starts_with("stale-read"));
}

TEST_CASE("a transfer that signals must wait for the one that carries the data") {
  const auto with = [](const std::string& between) {
    return kinds_of(
        kTwoBlocks + kStore + between +
            "\ntstore t, x1, 8, cols=8; ret\n"
            "5: tload t, x1, 8, cols=8\nsync mte2, s; mov x2, t; ldr w3, [x2]; cbz w3, 5b\n" +
            kUse,
        {.blocks = 2});
  };
  CHECK(with("pipe_barrier mte3") == "");
  CHECK(with("nop") == "race?");
}

TEST_CASE("a write-back with no fence is a warning, and an error before a bypass store") {
  const std::string flushed = kAiv + "str w1, [x0]\ndcci x0\n";
  CHECK(kinds_of(flushed + kUse) == "stale-read?");
  CHECK(kinds_of(flushed + "dsb\n" + kUse) == "");
  CHECK(kinds_of(flushed + "store_bypass.u32 x1, x0") == "lost-write");
  CHECK(kinds_of(flushed + "dsb; store_bypass.u32 x1, x0") == "");
}

TEST_CASE("a dirty line buries a later transfer to its other bytes") {
  const std::string dma = kFill + "add x2, x0, 32; tstore t, x2, 8, cols=8";
  CHECK(kinds_of(kAiv + "str w1, [x0]\n" + dma) == "lost-write");
  CHECK(kinds_of(kAiv + "str w1, [x0, 64]\n" + dma) == "");
  CHECK(kinds_of(kAiv + "str w1, [x0]; dcci x0; dsb\n" + dma) == "");
}

TEST_CASE("the exit mode decides what becomes of a dirty line") {
  const std::string store = kAiv + "str w1, [x0]\n";
  const Setup invalidate{.options = {.exit_cache = emu::ExitCache::invalidate}};
  CHECK(kinds_of(store) == "");
  CHECK(kinds_of(store, invalidate) == "lost-write");
  CHECK(kinds_of(store + "dcci x0", invalidate) == "");
  for (const bool flushes : {false, true}) {
    CheckedRun run({.options = {.exit_cache = emu::ExitCache::keep}});
    run.launch(store + (flushes ? "dcci x0" : ""));
    run.machine.run();
    run.machine.host_read(run.g, 4);
    CHECK(run.kinds() == (flushes ? "" : "stale-read"));
  }
}

TEST_CASE("a barrier may look at its counter before it arrives") {
  const std::string arrive = ".kernel k, aiv; load_bypass.u32 x3, x1; atomic.store.i32 x1, 1\n";
  const Setup two{.blocks = 2};
  CHECK(kinds_of(arrive + "orr x3, x3, 1\n5: load_bypass.u32 x4, x1; cmp x4, x3; b.ls 5b", two) ==
        "");
  CHECK(kinds_of(arrive + "cbz x3, 5f; nop\n5:", two) == "race");
}

TEST_CASE("atomic transfers of one pipe lose no update, but a plain one can bury them") {
  const std::string filled = kAiv + "texpands t, 1.0; sync v, mte3\n";
  const std::string add = "tstore t, x0, 64, atomic=add\n";
  CHECK(kinds_of(filled + add + add) == "race?");
  CHECK(kinds_of(filled + add + "pipe_barrier mte3\n" + add) == "");
  CHECK(kinds_of(filled + "tstore t, x0, 64\n" + add) == "race");
}

TEST_CASE("writes of MTE1 land in order, and those of MTE2 do not") {
  CHECK(kinds_of(".kernel k, aic; create_ca_matrix.f16 0, 1.0, 2\n"
                 "create_ca_matrix.f16 512, 2.0, 2") == "");
  CHECK(kinds_of(".kernel k, aic; create_cbuf_matrix.f16 0, 1.0, 2\n"
                 "create_cbuf_matrix.f16 32, 2.0, 2") == "race");
}

TEST_CASE("the host may read what a kernel wrote before it hung") {
  CheckedRun run;
  run.launch(kAiv + kStore + "pipe_barrier all; wait_flag v, s, 0");
  run.machine.run();
  CHECK(run.machine.host_read(run.g, 4).size() == 4);
  CHECK(run.kinds() == "deadlock");
}

TEST_CASE("the unit flag stands in for flags between M and FIX") {
  const std::string operands =
      ".tile a, l0a, f16, 16x16; .tile b, l0b, f16, 16x16; .tile c, l0c, f32, 16x16; .kernel k, "
      "aic\n"
      "create_ca_matrix.f16 a, 1.0, 1; create_cb_matrix.f16 b, 1.0, 1; sync mte1, m\n";
  const std::string round =
      "tmatmul c, a, b, unit_flag=3\ntstore c, x0, 16, unit_flag=3; add x0, x0, 1024\n";
  CHECK(kinds_of(operands + round + round) == "");
  const std::string few_rows =
      "mad.f16 c, a, b, 6, 16, 16, unit_flag=3\n"
      "copy_matrix_cc_to_gm.f32 x0, c, 6, 16, 16, 16, unit_flag=3; add x0, x0, 1024\n";
  CHECK(kinds_of(operands + few_rows + few_rows) == "");
  CHECK(kinds_of(operands + "tmatmul c, a, b\ntstore c, x0, 16") == "race");
  CHECK(kinds_of(operands + "tmatmul c, a, b, unit_flag=3") == "flag");
}

TEST_CASE("a copy of the checker is a snapshot") {
  CheckedRun run;
  run.launch(kAiv + kStore + "pipe_barrier all\ntload u, x0, 64\ntabs t, u");
  const emu::Checker before = run.checker;
  const auto machine_before = run.machine.save();
  CHECK(run.kinds() == "race");
  const std::string text = run.text();
  run.machine.restore(*machine_before);
  run.checker = before;
  run.machine.run();
  CHECK(run.text() == text);
}

TEST_CASE("shadow memory follows the data touched, not the work done") {
  const auto shadow = [](int rounds) {
    CheckedRun run({.blocks = 4});
    run.launch(kAiv + "core_info x2, block; add x1, x1, x2, lsl 8; mov x2, " +
               std::to_string(rounds) +
               "\n1: tload t, x0, 64; sync mte2, mte3; tstore t, x1, 64; sync mte3, s\n"
               "ldr w3, [x0]; dcci x0; subs x2, x2, 1; b.ne 1b");
    REQUIRE(run.kinds() == "");
    return run.checker.shadow_bytes();
  };
  CHECK(shadow(10) > 0);
  CHECK(shadow(300) == shadow(10));
}

std::string needless(const std::string& source) {
  CheckedRun run;
  run.checker.watch_for_needless_sync();
  run.launch(kAiv + source);
  REQUIRE(run.kinds() == "");
  std::string text;
  for (const emu::NeedlessSync& sync : run.checker.needless_sync().needless) {
    text += report::FindingResolver(run.machine).resolve(sync.origin).place() + ": " + sync.message;
  }
  return text;
}

TEST_CASE("needless and over-wide synchronisation is named") {
  CHECK(needless(kStore) == "");
  CHECK(needless("texpands t, 1.0\npipe_barrier v\ntexpands u, 1.0") ==
        "k.s:3: this barrier ordered nothing");
  CHECK(needless("tload t, x0, 64\nsync mte2, v\ntexpands u, 1.0") ==
        "k.s:3: this flag from mte2 to v ordered nothing");
  CHECK(needless("tload t, x0, 64\npipe_barrier all\ntabs u, t") ==
        "k.s:3: this barrier on all pipes could be a flag from mte2 to v");
  // Either would do, so only one of the two is needless.
  CHECK(needless("texpands t, 1.0\npipe_barrier v\npipe_barrier v\ntabs u, t") ==
        "k.s:3: this barrier ordered nothing");
  // The first flag orders nothing alone, but is a link in the chain from MTE2 to MTE3.
  CHECK(needless("tload t, x0, 64\nsync mte2, v\nsync v, mte3\ntstore t, x1, 64") == "");
}

}  // namespace
}  // namespace kiln::test
