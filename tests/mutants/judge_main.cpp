// The half of the mutation run that executes kernels; see mutate.py.
//
//   judge CASE                    lists "CYCLES IMAGE LABEL" for each small run that is silent
//   judge CASE LABEL...           prints "reported KIND PROOF", or "silent IMAGE..."
//   judge CASE --prove LABEL...   prints "race-free", or "missed: WHY"
//   judge CASE --repair LABEL...  prints "repaired" if `kiln fix` leaves no finding, or
//   "unrepaired"
#include <fmt/core.h>

#include "emu/checker/polling.h"
#include "tests/support/oracle.h"
#include "tools/cases/case_plan.h"
#include "tools/fix/repair.h"
#include "tools/run/session.h"

namespace {

using namespace kiln;

constexpr emu::Cycle kSmallRunCycles = 150'000;
constexpr uint64_t kSmallRunBytes = 2 << 20;
constexpr uint64_t kSchedules = 100;

run::RunOptions options_of(const std::string& path, const std::string& label) {
  run::RunOptions options;
  options.path = path;
  options.case_label = label;
  options.threads = 1;
  return options;
}

run::Plan plan_of(const std::string& path, const std::string& label) {
  return cases::make_plan(options_of(path, label));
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

// A run that hangs or faults is its own proof. A flag that is left set has no schedule to try.
std::string proof_in(const report::Result& result) {
  std::string proof = result.finished() ? "no-conflict" : "ended";
  for (const report::ResolvedFinding& finding : result.findings.shown) {
    if (finding.proof && finding.proof->confirmed) return "confirmed";
    if (finding.proof && result.finished()) proof = "unconfirmed";
  }
  return proof;
}

std::string check(const std::string& path, const std::vector<std::string>& labels) {
  std::string silent = "silent";
  std::string reported;
  for (const std::string& label : labels) {
    run::Plan plan = plan_of(path, label);
    plan.confirm = true;
    run::Session session(std::move(plan));
    const emu::Stop stop = session.run();
    silent += fmt::format(" {}", image_hash(session.plan()));
    if (session.machine().findings().size() == 0) continue;
    const report::Result result = session.finish(stop);
    const std::string proof = proof_in(result);
    reported = fmt::format("reported {} {}", name_of(result.findings.shown.at(0).kind), proof);
    if (proof != "unconfirmed") break;
  }
  return reported.empty() ? silent : reported;
}

std::string repair(const std::string& path, const std::vector<std::string>& labels) {
  for (const std::string& label : labels) {
    const fix::Repair repair = fix::repair(options_of(path, label), cases::make_plan);
    if (repair.result.status != report::Status::ok || !repair.left.empty()) return "unrepaired";
    if (!repair.diff.empty()) return "repaired";
  }
  return "unrepaired";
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
  } else if (words.at(1) == "--repair") {
    fmt::print("{}\n", repair(words[0], {words.begin() + 2, words.end()}));
  } else {
    fmt::print("{}\n", check(words[0], {words.begin() + 1, words.end()}));
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
