// The half of the mutation run that executes kernels; see mutate.py.
//
//   judge CASE                    lists "CYCLES IMAGE LABEL" for each small run that is silent
//   judge CASE LABEL...           prints "reported KIND", or "silent IMAGE..."
//   judge CASE --prove LABEL...   prints "race-free", or "missed: WHY"
#include <fmt/core.h>

#include "emu/checker/polling.h"
#include "tests/support/oracle.h"
#include "tools/cases/case_plan.h"
#include "tools/run/session.h"

namespace {

using namespace kiln;

constexpr emu::Cycle kSmallRunCycles = 150'000;
constexpr uint64_t kSmallRunBytes = 2 << 20;
constexpr uint64_t kSchedules = 100;

run::Plan plan_of(const std::string& path, const std::string& label) {
  run::RunOptions options;
  options.path = path;
  options.case_label = label;
  options.threads = 1;
  return cases::make_plan(options);
}

size_t image_hash(const run::Plan& plan) {
  std::string code;
  for (const run::Stage& stage : plan.stages) {
    for (const run::LaunchPlan& launch : stage.launches) {
      for (const linker::Segment& segment : launch.launch.image->segments) {
        code.append(reinterpret_cast<const char*>(segment.content.data()), segment.content.size());
      }
    }
  }
  return std::hash<std::string>{}(code);
}

std::string outputs_of(run::Session& session) {
  std::string bytes;
  for (size_t i = 0; i < session.plan().buffers.size(); ++i) {
    const auto content = session.content(i);
    bytes.append(reinterpret_cast<const char*>(content.data()), content.size());
  }
  return bytes;
}

void list_runs(const std::string& path) {
  for (const cases::CaseRun& one : cases::unfold_case(cases::read_case(path), {})) {
    if (one.settings->has("error")) continue;
    run::Plan plan = plan_of(path, one.label);
    uint64_t bytes = 0;
    for (const run::BufferPlan& buffer : plan.buffers) bytes += buffer.spec.bytes();
    if (bytes > kSmallRunBytes || !plan.options.check || plan.options.timing_only ||
        plan.options.sync.value_or(emu::SyncMode::manual) != emu::SyncMode::manual) {
      continue;
    }
    run::Session session(plan);
    if (session.run(kSmallRunCycles) != emu::Stop::finished) continue;
    if (session.machine().findings().size() != 0) continue;
    fmt::print("{} {} {}\n", session.machine().now(), image_hash(plan), one.label);
  }
}

std::string check(const std::string& path, const std::vector<std::string>& labels) {
  std::string verdict = "silent";
  for (const std::string& label : labels) {
    run::Session session(plan_of(path, label));
    session.run();
    const std::vector<emu::Finding> findings = session.machine().findings().sorted();
    if (!findings.empty()) return fmt::format("reported {}", name_of(findings[0].kind));
    verdict += fmt::format(" {}", image_hash(session.plan()));
  }
  return verdict;
}

// Atomic sums may round differently from one schedule to the next, so goldens decide then.
std::string prove(const std::string& path, const std::vector<std::string>& labels) {
  for (const std::string& label : labels) {
    run::Plan plan = plan_of(path, label);
    run::Session first(plan);
    emu::checker::ScalarCode code;
    emu::checker::PollFinder finder;
    test::Oracle oracle(first.machine(), [&](const emu::Origin& read) {
      return finder.classify(first.machine(), code, read) != emu::checker::Poll::no;
    });
    first.machine().attach(oracle);
    first.run();
    if (const auto conflicts = oracle.conflicts(); !conflicts.empty()) {
      report::FindingResolver resolver(first.machine());
      return fmt::format("missed: the oracle finds {} against {}",
                         resolver.resolve(conflicts[0].a).place(),
                         resolver.resolve(conflicts[0].b).place());
    }
    const std::string expected = outputs_of(first);
    for (uint64_t seed = 1; seed <= kSchedules && label == labels.front(); ++seed) {
      plan.options.seed = seed;
      run::Session session(plan);
      const emu::Stop stop = session.run();
      if (session.machine().findings().size() != 0 ||
          (outputs_of(session) != expected && session.finish(stop).status != report::Status::ok)) {
        return fmt::format("missed: {} differs under --seed {}", label, seed);
      }
    }
  }
  return "race-free";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 1) {
    list_runs(words[0]);
  } else if (words.at(1) == "--prove") {
    fmt::print("{}\n", prove(words[0], {words.begin() + 2, words.end()}));
  } else {
    fmt::print("{}\n", check(words[0], {words.begin() + 1, words.end()}));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
