// One finding for each cause, no error lost to a limit, and state that follows what is live.
#include <doctest/doctest.h>

#include <random>

#include "emu/checker/history.h"
#include "emu/machine/state.h"
#include "tests/emu/checker/checked_run.h"

namespace kiln::test {
namespace {

const std::string kThree =
    ".tile t, ub, f32, 1x64; .tile u, ub, f32, 1x64; .tile w, ub, f32, 1x64; .kernel k, aiv\n";

std::string lines(const std::string& line, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) text += line + "\n";
  return text;
}

TEST_CASE("one missing flag or barrier is one finding") {
  const std::string loads = kThree + "tload t, x0, 64\ntload u, x1, 64\n";
  CHECK(
      kinds_of(loads + "tabs w, u\npipe_barrier v\ntadd t, t, u\nsync v, mte3\ntstore t, x0, 64") ==
      "race");
  CHECK(kinds_of(kThree + "texpands t, 1.0\ntexpands u, 1.0\ntabs w, u\ntabs t, t") == "race");
  CHECK(kinds_of(kThree + "texpands t, 1.0\ntabs u, t\ntabs w, u") == "race race");
}

TEST_CASE("a suppressed cause does not hide what follows from it") {
  CheckedRun run;
  run.launch(kThree + "tload t, x0, 64\ntabs u, t\ntabs w, t");
  CHECK(run.kinds() == "race");
  const report::Findings left =
      report::FindingResolver(run.machine).collect(report::make_policy({"race:k.s:3"}, {}, ""));
  REQUIRE(left.shown.size() == 1);
  CHECK(left.shown[0].sites[0].line == 4);
}

TEST_CASE("an error is listed, however many warnings come first") {
  CheckedRun run;
  run.launch(kThree + lines("report layout, warning, \"noise\"", report::kMaxListed + 5) +
             "tstore t, x0, 64");
  run.machine.run();
  const report::Findings found = report::FindingResolver(run.machine).collect();
  CHECK(found.count(emu::Severity::error) == 1);
  CHECK(found.shown.size() == report::kMaxListed);
  CHECK(found.dropped == 6);
  CHECK(run.says("limited to 1000 findings"));
}

TEST_CASE("racing lines are logged in proportion to their number") {
  constexpr size_t kLines = 300;
  CheckedRun run;
  run.launch(kThree + lines("texpands t, 1.0", kLines));
  run.machine.run();
  CHECK(run.machine.findings().size() >= kLines - 1);
  CHECK(run.machine.findings().size() <= 20 * kLines);
}

TEST_CASE("a poll that can pass on the last round's mark is blamed") {
  const auto mailbox = [](const std::string& cleared) {
    return kThree + R"(core_info x2, block; add x3, x0, 512; mov x4, 2
        1: cbnz x2, 2f
        texpands t, 1.0; sync v, mte3
        tstore t, x0, 64
        pipe_barrier mte3; copy_ubuf_to_gm x3, t, 1, 1; b 3f
        2: load_bypass.u32 x5, x3
        cbz x5, 2b
        tload u, x0, 64
        sync mte2, v; tabs w, u; store_bypass.u32 xzr, )" +
           cleared +
           "\n3: pipe_barrier all; cross_set mte3, 0, 0; cross_wait 0; subs x4, x4, 1; b.ne 1b";
  };
  CHECK(kinds_of(mailbox("x3"), {.blocks = 2}) == "");
  CHECK(kinds_of(mailbox("x1"), {.blocks = 2}) == "race");
  CheckedRun run({.blocks = 2});
  run.launch(mailbox("x1"));
  run.machine.run();
  CHECK(run.says("nothing cleared the polled word"));
}

TEST_CASE("the shadow state does not grow with launches that are always queued") {
  CheckedRun run;
  run.launch(kThree + "tload t, x0, 64; sync mte2, mte3; tstore t, x1, 64");
  emu::Launch next = run.machine.task(0).launch;
  const auto state_after = [&](size_t launches) {
    for (size_t i = 0; i < launches; ++i) {
      next.after = {static_cast<emu::TaskId>(run.machine.task_count() - 1)};
      next.arguments[0].bits = run.g + run.machine.task_count() % 60000;
      run.machine.launch(next);
      while (run.machine.state().first_open_task + 1 < run.machine.task_count()) {
        run.machine.run(run.machine.now() + 200);
      }
    }
    return run.checker.shadow_bytes();
  };
  constexpr uint64_t kBound = 1 << 20;  // with nothing retired, each launch would add 400 bytes
  CHECK(state_after(5000) < kBound);
  CHECK(run.kinds() == "");
}

TEST_CASE("tasks follow each other exactly as their edges and their ends say") {
  std::mt19937_64 random(1);
  for (int graph = 0; graph < 200; ++graph) {
    emu::checker::Agents agents;
    std::vector<uint64_t> ancestors;  // a bit for each task
    uint64_t ended = 0;
    emu::Task task;
    for (task.id = 0; task.id < 40; ++task.id) {
      if (random() % 3 != 0) task.launch.after.clear();
      while (task.id > 0 && random() % 2 == 0) task.launch.after.push_back(random() % task.id);
      uint64_t follows = ended;
      for (const emu::TaskId edge : task.launch.after) follows |= ancestors[edge] | 1ULL << edge;
      ancestors.push_back(follows);
      agents.launch(task);
      for (emu::TaskId other = 0; other < task.id; ++other) {
        REQUIRE(agents.precedes(other, task.id) == ((follows >> other & 1) != 0));
      }
      const auto next = static_cast<emu::TaskId>(random() % (task.id + 1));
      if ((ended >> next & 1) != 0 || (ancestors[next] & ~ended) != 0) continue;
      ended |= 1ULL << next;
      agents.end_task(next);
      agents.retire();
    }
  }
}

TEST_CASE("the history finds every footprint that meets a new one") {
  std::mt19937_64 random(2);
  const emu::checker::Agents agents;
  for (int round = 0; round < 20; ++round) {
    emu::checker::History history;
    std::vector<emu::Region> regions;
    for (int i = 0; i < 100; ++i) {
      const emu::Region region =
          emu::Region{.base = 4096 + random() % 4096, .run = 1 + random() % 24}.repeated(
              1 + random() % 6, 100 * (1 + random() % 3));
      if (std::ranges::find(regions, region) != regions.end()) continue;
      regions.push_back(region);
      ptrdiff_t met = 0;
      emu::checker::Entry write{.event = emu::make_pooled<emu::checker::Event>(),
                                .mode = emu::Access::Mode::write};
      emu::checker::Cell& own =
          history.visit(agents, region, write, [&](const emu::checker::Cell&) { ++met; });
      own.insert(agents, std::move(write));
      REQUIRE(met == std::ranges::count_if(regions, [&](const emu::Region& other) {
                return overlap(region, other);
              }));
    }
  }
}

}  // namespace
}  // namespace kiln::test
