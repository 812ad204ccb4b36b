#include <doctest/doctest.h>

#include "isa/support/error.h"
#include "tests/emu/checker/checked_run.h"

namespace kiln::test {
namespace {

const std::string kAiv = ".tile t, ub, f32, 1x64; .tile u, ub, f32, 1x64; .kernel k, aiv\n";
const std::string kHalfLoaded = kAiv + "copy_gm_to_ubuf t, x0, 1, 4; sync mte2, v\n";

TEST_CASE("undefined lanes are followed through arithmetic to GM") {
  const std::string computed = kHalfLoaded + "vadds.f32 u, t, 1.0\nsync v, mte3\n";
  CHECK(kinds_of(computed + "copy_ubuf_to_gm x1, u, 1, 4") == "");
  CheckedRun run;
  run.launch(computed + "copy_ubuf_to_gm x1, u, 1, 5");
  CHECK(run.kinds() == "uninit");
  CHECK(run.says("never-written data reaches bytes 128..159 of 'h'"));
  CHECK(run.says("k.s:3: aiv0, pipe v: reads bytes 128..255 of tile 't'"));
}

TEST_CASE("a reduction or a product with zero does not hide undefined lanes") {
  const std::string store = "\nsync v, mte3; copy_ubuf_to_gm_align x1, u, 1, 4";
  CHECK(kinds_of(kHalfLoaded + "trowmax u, t" + store) == "uninit");
  CHECK(kinds_of(kHalfLoaded + "tvalid t, 1, 32; trowmax u, t" + store) == "");
  CHECK(kinds_of(kAiv + "vmuls.f32 u, t, 0.0" + store) == "uninit");
}

TEST_CASE("the bits of a packed mask are followed one by one") {
  const std::string compared = kAiv +
                               "copy_gm_to_ubuf_align.u32 t, x0, 1, 256; sync mte2, s; mov x2, t\n"
                               "ldr w3, [x2, 1024]; str w3, [x2, 252]; mov w3, 0; sync s, "
                               "v\nvcmpvs.f32 lt, u, t, 0.0; sync v, mte3\n";
  CHECK(kinds_of(compared + "copy_ubuf_to_gm_align x1, u, 1, 7") == "");
  CHECK(kinds_of(compared + "copy_ubuf_to_gm_align x1, u, 1, 8") == "uninit?");
}

TEST_CASE("varying undefined bytes leaves the results as they were") {
  CheckedRun run;
  run.launch(kHalfLoaded + "vadds.f32 t, t, 1.0; sync v, mte3; tstore t, x1, 64, atomic=add");
  CHECK(run.kinds() == "uninit");
  CHECK(*reinterpret_cast<const float*>(run.machine.host_read(run.h, 4).data()) == 1.0F);
}

TEST_CASE("an undefined scalar matters at a branch, an address or GM") {
  const std::string load = kAiv + "mov x2, t\nldr w3, [x2]\nand w4, w3, 4\n";
  CHECK(kinds_of(load) == "");
  CHECK(kinds_of(load + "cmp w4, 1; b.eq 1f\n1:") == "uninit");
  CHECK(kinds_of(load + "mov w4, 0; cmp w4, 1; b.eq 1f\n1:") == "");
  CHECK(kinds_of(load + "ldr w5, [x0, x4]") == "uninit");
  CHECK(kinds_of(load + "add x5, x0, x4; tload u, x5, 64") == "uninit");
  CHECK(
      kinds_of(load + "str w4, [sp, -16]!; mov w4, 0; mov w3, 0; ldr w5, [sp], 16; str w5, [x0]") ==
      "uninit");
  CHECK(kinds_of(load + "texpands u, x4; sync v, mte3; tstore u, x0, 64") == "uninit");
}

const std::string kQueue =
    ".kernel k, aiv; queue_create 7, \"VECIN\", 1\n"
    "queue_buffer 7, ub, 0, 256; queue_buffer 7, ub, 256, 256\nqueue_alloc 7, 0\n";
const std::string kCycle = "queue_enqueue 7, 0\nqueue_dequeue 7, 0\nqueue_free 7, 0\n";

TEST_CASE("the steps of a queue") {
  CHECK(kinds_of(kQueue + kCycle) == "");
  CHECK(kinds_of(kQueue + "queue_free 7, 0") == "");
  CHECK(kinds_of(kQueue) == "queue?");
  const auto says = [](const std::string& steps, const std::string& message) {
    CheckedRun run;
    run.launch(kQueue + steps);
    return run.kinds().starts_with("queue") && run.says(message);
  };
  CHECK(says("queue_dequeue 7, 0", "is dequeued while it is allocated"));
  CHECK(says("queue_dequeue 7, -1", "which is empty"));
  CHECK(says("queue_alloc 7, 256; queue_alloc 7, -1", "all 2 of whose buffers are in use"));
  CHECK(says("queue_alloc 7, 256; queue_enqueue 7, 0; queue_enqueue 7, 256", "which is full"));
  CHECK(says(kCycle + "queue_free 7, 0", "is freed while it is free"));
  CHECK(says(kCycle + "vector_dup.f32 0, 1.0", "use after free"));
  CHECK(says("queue_free 8, 0", "has not been made"));
  CHECK(says("queue_resident ub, 0, 256", "is allocated, not dequeued"));
  CHECK(says("queue_resident ub, 0, 512", "not wholly resident"));
}

TEST_CASE("live regions bound their accesses and may not overlap") {
  const std::string live = ".kernel k, aiv; region_begin ub, 0, 256, \"a\"\n";
  CHECK(kinds_of(live + "vector_dup.f32 0, 1.0") == "");
  CHECK(kinds_of(live + "vector_dup.f32 0, 1.0, repeat=2") == "bounds");
  CHECK(kinds_of(live + "region_begin ub, 224, 64, \"b\"") == "bounds");
  CHECK(kinds_of(live + "region_end ub, 0; region_begin ub, 224, 64, \"b\"") == "");
}

TEST_CASE("a guard forbids only the kinds of access that it names") {
  CHECK(kinds_of(".kernel k, aiv; ub_check 0, 7, 9, 8\nvector_dup.f32 0, 1.0") == "bounds");
  CHECK(kinds_of(".kernel k, aiv; ub_check 0, 8, 9, 8\nvector_dup.f32 0, 1.0") == "");
  CHECK(kinds_of(".kernel k, aiv; ub_check 0, 7, 9, 55\nvector_dup.f32 0, 1.0") == "");
}

TEST_CASE("reserved and claimed ids") {
  CHECK(kinds_of(kAiv + "set_flag v, s, 6; wait_flag v, s, 6") == "flag?");
  CHECK(kinds_of(kAiv + "set_flag v, s, 5; wait_flag v, s, 5") == "");
  const std::string claimed = kAiv + "claim_cross 3, \"Matmul\"\n";
  CHECK(kinds_of(claimed + "claim_cross 3, \"SyncAll\"") == "flag");
  CHECK(kinds_of(claimed + "cross_set v, 0, 3; cross_wait 3") == "flag flag");
  CHECK(kinds_of(claimed + "own_cross; cross_set v, 0, 3; own_cross; cross_wait 3") == "");
  CHECK(kinds_of(kAiv + "cross_set v, 0, 3") == "flag?");
}

TEST_CASE("a library can make findings of its own") {
  CheckedRun run;
  run.launch(kAiv +
             "report layout, warning, \"%s has %d rows\", \"use %d\", \"A\", 3, 16\n"
             "report queue, fatal, \"too many\"\nreport flag, error, \"not reached\"");
  CHECK(run.kinds() == "layout? queue");
  CHECK(run.says("warning: A has 3 rows"));
  CHECK(run.says("fix: use 16"));
}

TEST_CASE("findings are suppressed by kind and place") {
  CheckedRun run;
  run.launch(kAiv + "tload t, x0, 64\ntabs u, t");
  run.machine.run();
  const auto shown = [&](const std::string& suppression) {
    return report::FindingResolver(run.machine)
        .collect(report::make_policy({suppression}, {}, ""))
        .shown.size();
  };
  CHECK(shown("race") == 0);
  CHECK(shown("race:k.s") == 0);
  CHECK(shown("race:k.s:2") == 0);
  CHECK(shown("race:k.s:9") == 1);
  CHECK(shown("race:.s") == 1);
  CHECK(shown("uninit") == 1);
  CHECK_THROWS_WITH_AS(shown("rase"), doctest::Contains("did you mean 'race'"), InputError);
  CHECK_THROWS_WITH_AS(shown("race:k.s:x"), doctest::Contains("not a line number"), InputError);
  CHECK_THROWS_WITH_AS(shown("deadlock"), doctest::Contains("cannot be suppressed"), InputError);
}

}  // namespace
}  // namespace kiln::test
