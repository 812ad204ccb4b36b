// What makes scalar code fast must change nothing: leases, cores that run ahead, host threads, and
// long turns.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "emu/machine/state.h"
#include "emu/memory/workers.h"
#include "tests/emu/checker/checked_run.h"
#include "tests/support/rig.h"

namespace kiln::test {
namespace {

using emu::Stop;

struct AccessCounter : emu::Observer {
  void on_scalar_access(const emu::ScalarAccess&) override { ++events; }
  uint64_t events = 0;
};

struct Outcome {
  std::string kinds;
  std::string text;
  emu::Cycle cycles = 0;
  std::vector<std::byte> output;
  uint64_t events = 0;
};

Outcome outcome_of(const std::string& source, uint32_t blocks, bool lockstep) {
  CheckedRun run({.blocks = blocks});
  AccessCounter counter;
  run.machine.attach(counter);
  run.machine.set_lockstep(lockstep);
  const std::span<std::byte> input = run.machine.host_write(run.g, CheckedRun::kBufferBytes);
  for (size_t i = 0; i < input.size(); ++i) input[i] = static_cast<std::byte>(i * 37 / 8);
  run.launch(".kernel k, aiv\n" + source);
  Outcome outcome{run.kinds(), run.text(), run.machine.now(), {}, counter.events};
  const auto output = run.machine.host_read(run.h, CheckedRun::kBufferBytes);
  outcome.output.assign(output.begin(), output.end());
  return outcome;
}

// The running sum of so many words.
std::string sums(const char* to, const char* from, unsigned words) {
  return fmt::format(R"(
    mov x5, #0
1:  ldr w6, [{}, x5, lsl #2]
    add w7, w7, w6
    str w7, [{}, x5, lsl #2]
    add x5, x5, #1
    cmp x5, #{}
    b.ne 1b
  )",
                     from, to, words);
}

TEST_CASE("merged accesses give the values, cycles and findings of accesses told one by one") {
  const std::string tiles =
      "mov x2, #0; mov x3, #0x4000; copy_gm_to_ubuf x2, x0, 1, 127; sync mte2, s\n";
  const std::string out = "sync s, mte3; copy_ubuf_to_gm x1, x3, 1, 127\n";
  const std::string share = "core_info x2, block; add x1, x1, x2, lsl #14\n";
  const struct {
    std::string source;
    uint32_t blocks;
    const char* kinds;
  } cases[] = {
      {tiles + sums("x3", "x2", 1016) + out, 1, ""},
      // The last line is half defined.
      {tiles + sums("x3", "x2", 1020) + "cbz w7, 2f; 2:" + out, 1, "uninit"},
      // A transfer is under way beside the loop, or into the end of what it reads.
      {tiles + "mov x4, #0x8000; copy_gm_to_ubuf x4, x0, 1, 2000\n" + sums("x3", "x2", 1016) + out,
       1, ""},
      {tiles + "mov x4, #0xf20; copy_gm_to_ubuf x4, x0, 1, 1\n" + sums("x3", "x2", 1016) + out, 1,
       "race"},
      // The transfer comes after the loop, into the middle of a page that it has written.
      {tiles + sums("x3", "x2", 1016) + "mov x4, #0x4820; copy_gm_to_ubuf x4, x0, 1, 3\n" + out, 1,
       "race"},
      // The loop starts within a page, and a later one is not all defined.
      {tiles + "add x2, x2, #8; add x3, x3, #8\n" + sums("x3", "x2", 1100) + "cbz w7, 2f; 2:", 1,
       "uninit"},
      // Each word is read just after it is first written.
      {tiles + "str wzr, [x3]; add x4, x3, #4\n" + sums("x4", "x3", 1016) + out, 1, ""},
      {share + sums("x1", "x0", 4095), 4, ""},
      {share + sums("x1", "x1", 4095), 4, ""},
      {share + "add x1, x1, #8\n" + sums("x1", "x0", 4095), 2, "false-sharing"},
      {"add x0, x0, #0xf000\n" + sums("x1", "x0", 1026), 1, "bounds"},
  };
  for (const auto& [source, blocks, kinds] : cases) {
    INFO(source);
    const Outcome merged = outcome_of(source, blocks, false);
    const Outcome single = outcome_of(source, blocks, true);
    CHECK(merged.kinds.starts_with(kinds));
    CHECK(merged.kinds.empty() == (*kinds == '\0'));
    CHECK(merged.text == single.text);
    CHECK(merged.cycles == single.cycles);
    CHECK(std::ranges::equal(merged.output, single.output));
    CHECK(merged.events < single.events / 4);
  }
}

TEST_CASE("cores that run ahead give the values, cycles and findings of cores in step") {
  // Blocks do unequal work between their transfers, so they contend for GM in a changing order.
  const auto kernel = [](const char* before_store) {
    return fmt::format(R"(
    core_info x9, block
    add x0, x0, x9, lsl #12
    add x1, x1, x9, lsl #12
    mov x2, #0; mov x3, #0x1000; mov x10, #12
1:  copy_gm_to_ubuf x2, x0, 1, 8
    sync mte2, v
    add x11, x9, x10
2:  vadd.i32 x3, x2, x2, 1
    pipe_barrier v
    subs x11, x11, #1
    b.ne 2b
    sync v, s
    ldr w4, [x3]; str w4, [x3, #4]
    {}
    copy_ubuf_to_gm x1, x3, 1, 8
    sync mte3, mte2
    add x0, x0, #256; add x1, x1, #256
    subs x10, x10, #1
    b.ne 1b
    )",
                       before_store);
  };
  for (const char* before_store : {"sync s, mte3", ""}) {
    const Outcome ahead = outcome_of(kernel(before_store), 7, false);
    const Outcome in_step = outcome_of(kernel(before_store), 7, true);
    CHECK(ahead.kinds.empty() == (*before_store != '\0'));
    CHECK(ahead.text == in_step.text);
    CHECK(ahead.cycles == in_step.cycles);
    CHECK(std::ranges::equal(ahead.output, in_step.output));
  }
}

TEST_CASE("private work on several host threads gives the same values and cycles") {
  const std::string source = R"(
    .kernel k, aiv
    core_info x1, block
    mov x9, x30
    add x2, x1, #30
    lsl x2, x2, #12
    str xzr, [sp, #-16]!
1:  bl count
    subs x2, x2, #1
    b.ne 1b
    ldr x3, [sp], #16
    lsl x1, x1, #6
    str x3, [x0, x1]
    ret x9
  count:
    ldr x3, [sp]
    add x3, x3, x2
    str x3, [sp]
    ret)";
  emu::Cycle cycles = 0;
  for (const unsigned threads : {1U, 3U}) {
    Rig rig("220x", {.threads = threads});
    const uint64_t out = rig.buffer(std::vector<uint64_t>(8 * 3));
    REQUIRE(rig.run(source, {out}, 3) == Stop::finished);
    for (uint64_t block = 0; block < 3; ++block) {
      const uint64_t count = (block + 30) << 12;
      CHECK(rig.read<uint64_t>(out, 8 * 3)[8 * block] == count * (count + 1) / 2);
    }
    if (threads == 1) cycles = rig.machine.now();
    CHECK(rig.machine.now() == cycles);
  }
}

constexpr const char* kEndless = ".kernel k, aiv\n1: add x0, x0, #1\n b 1b";

TEST_CASE("when nothing gets anywhere, one core runs to the budget for all") {
  constexpr emu::Cycle kBudget = 70'000'000;
  Rig rig("220x", {.max_cycles = kBudget});
  CHECK(rig.run(kEndless, {}, 2) == Stop::budget);
  const auto& cores = rig.machine.state().cores;
  CHECK(std::max(cores[1].time, cores[2].time) > kBudget);
  CHECK(std::min(cores[1].time, cores[2].time) < kBudget - 1'000'000);
}

TEST_CASE("another thread can interrupt a run, which says where each core is") {
  Rig rig;
  rig.launch(R"(
    .kernel k, aiv
    core_info x1, block
    cbz x1, 1f
    wait_flag mte2, s, 3
1:  add x0, x0, #1
    b 1b)",
             {}, 2);
  REQUIRE(rig.machine.run(100'000) == Stop::paused);
  std::thread interrupter([&] { rig.machine.interrupt(); });
  CHECK(rig.machine.run() == Stop::paused);
  interrupter.join();
  const std::vector<emu::CorePosition> positions = rig.machine.positions();
  REQUIRE(positions.size() == 2);
  CHECK(positions[0].activity == "runs");
  CHECK(positions[1].activity.starts_with("waits for flag mte2>s id 3"));
  CHECK(positions[1].block.index == 1);
}

TEST_CASE("the child of a fork starts workers of its own, and can end") {
  const auto both_arrive = [](emu::Workers& workers) {
    std::atomic<int> arrived = 0;
    const auto meet = [&] {
      for (++arrived; arrived < 2;) std::this_thread::yield();
    };
    workers.start(1, meet);
    workers.join(meet);
    return arrived >= 2;
  };
  auto workers = std::make_unique<emu::Workers>();
  REQUIRE(both_arrive(*workers));
  for (const bool works : {false, true}) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      const bool good = !works || both_arrive(*workers);
      workers.reset();
      _exit(good ? 0 : 1);
    }
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
  }
}

TEST_CASE("code that reads FPSR sees the flags that its arithmetic has raised") {
  Rig rig;
  rig.run(R"(
    .kernel k, aiv
    fmov s0, #1.0
    fdiv s0, s0, s1
    .inst 0xd53b4421  // mrs x1, fpsr
    print "%x %f", x1, s0
    ret)");
  CHECK(rig.printed == "2 inf");
}

}  // namespace
}  // namespace kiln::test
