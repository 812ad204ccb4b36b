#include <doctest/doctest.h>

#include "tests/support/rig.h"

namespace kiln::test {
namespace {

using emu::Stop;

// The second AIV of each block is slow to set, so whoever needs its set passes late.
std::string staggered(const std::string& on_aic, const std::string& on_aiv) {
  return R"(
    .kernel k, mix
    core_info x1, is_aic
    cbnz x1, cube
    core_info x1, sub_block
    mov x2, #5000
    mul x1, x1, x2
1:  subs x1, x1, #1
    b.gt 1b
    )" + on_aiv +
         "\n b report\n cube: " + on_aic + R"(
  report:
    core_info x1, cycles
    mov x2, #10000
    cmp x1, x2
    cset x1, hi
    print "%d", x1
    ret)";
}

std::string late_cores(const std::string& chip, const std::string& on_aic,
                       const std::string& on_aiv) {
  Rig rig(chip);
  REQUIRE(rig.run(staggered(on_aic, on_aiv), {}, 2) == Stop::finished);
  return rig.printed;
}

TEST_CASE("a cross-core wait passes once every setter of its mode has set") {
  CHECK(late_cores("220x", "nop", "nop") == "000011");
  CHECK(late_cores("220x", "nop", "cross_set mte3, 0, 1; cross_wait 1") == "001111");
  CHECK(late_cores("220x", "nop", "cross_set mte3, 1, 1; cross_wait 1") == "001111");
  CHECK(late_cores("220x", "cross_wait 1", "cross_set mte3, 2, 1") == "001111");
  CHECK(late_cores("220x", "cross_set fix, 2, 1", "cross_wait 1") == "000011");
  CHECK(late_cores("351x", "cross_wait 1, s, 4", "cross_set mte3, 4, 1") == "000011");
  CHECK(late_cores("351x", "cross_wait 17, s, 4", "cross_set mte3, 4, 1") == "001111");
  // Only 351x lets the scalar unit go on while one pipe waits.
  CHECK(late_cores("351x", "cross_wait 1, mte2", "cross_set mte3, 2, 1") == "000011");
}

TEST_CASE("a barrier of more blocks than cores is a deadlock that says so") {
  Rig rig;
  CHECK(rig.run(".kernel k, aiv\n cross_set mte3, 0, 2\n cross_wait 2\n ret", {}, 50) ==
        Stop::deadlock);
  CHECK(rig.findings().find("2 blocks cannot start for want of a core") != std::string::npos);
}

TEST_CASE("lockstep, and pausing at every cycle, change nothing") {
  const std::string source = R"(
    .kernel k, aiv
    mov x1, #50
1:  copy_gm_to_ubuf 0, x0, 1, 8
    subs x1, x1, #1
    b.ne 1b
    cross_set mte2, 0, 0
    cross_wait 0
    ldr x1, [x0]
    add x1, x1, #1
    str x1, [x0]
    dcci x0
    core_info x2, cycles
    print "%d:%d ", x1, x2
    ret)";
  std::vector<std::string> results;
  for (const int way : {0, 1, 2}) {
    Rig rig("220x", {.seed = 7});
    rig.launch(source, {rig.buffer(std::vector<uint64_t>(64))}, 5);
    rig.machine.set_lockstep(way == 1);
    while (rig.machine.run(way == 2 ? rig.machine.now() + 1 : emu::kNever) == Stop::paused) {
    }
    results.push_back(rig.printed + std::to_string(rig.machine.now()));
  }
  CHECK(results[0] == results[1]);
  CHECK(results[0] == results[2]);
}

}  // namespace
}  // namespace kiln::test
