// Prints one line for each test under the paths given: how it ended, its cycles, a hash of all its
// buffers and of what it printed, and its findings. Goldens allow a tolerance and say nothing of
// time, so this is what shows that a change has moved neither.
#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <filesystem>
#include <utility>

#include "isa/support/error.h"
#include "tools/cases/case_plan.h"
#include "tools/cases/suite.h"
#include "tools/run/session.h"

namespace kiln {
namespace {

uint64_t hash_of_outputs(run::Session& session) {
  uint64_t hash = XXH3_64bits(session.printed().data(), session.printed().size());
  for (size_t i = 0; i < session.plan().buffers.size(); ++i) {
    const std::span<const std::byte> content = session.content(i);
    hash = XXH3_64bits_withSeed(content.data(), content.size(), hash);
  }
  return hash;
}

std::string text_of(const report::ResolvedFinding& finding) {
  std::string text = fmt::format("{}:{}", name_of(finding.severity), name_of(finding.kind));
  for (const report::ResolvedSite& site : finding.sites) {
    text += fmt::format("@{}:{}", std::filesystem::path(site.file).filename().string(), site.line);
  }
  return text;
}

std::string outcome_of(const cases::Test& test, host::ProgramCache& programs) {
  if (!test.load_error.empty()) throw InputError(test.load_error);
  run::RunOptions options;
  options.path = test.run.path;
  options.case_label = test.run.label;
  const auto environment = std::make_shared<cases::Environment>(test.run);
  run::Plan plan = cases::plan_case_machine(*environment, options);
  cases::plan_case_work(plan, environment, options, programs);
  // Goldens are for `kiln test`, and are most of its time.
  for (run::BufferPlan& buffer : plan.buffers) {
    buffer.is_output |= static_cast<bool>(std::exchange(buffer.golden, {}));
  }
  plan.checks = {};

  run::Session session(plan);
  const report::Result result = session.finish(session.run());
  std::string text = fmt::format("{} {} cycles", name_of(result.status), result.cycles);
  if (result.finished()) text += fmt::format(" {:016x}", hash_of_outputs(session));
  for (const report::ResolvedFinding& finding : result.findings.shown)
    text += ' ' + text_of(finding);
  return text;
}

}  // namespace
}  // namespace kiln

int main(int count, char** words) {
  using namespace kiln;
  cases::Selection selection;
  selection.paths.assign(words + 1, words + count);
  host::ProgramCache programs;
  for (const cases::Test& test : cases::find_tests(selection, {})) {
    std::string outcome;
    try {
      outcome = outcome_of(test, programs);
    } catch (const InputError&) {
      outcome = "refused";
    }
    fmt::print("{}\t{}\n", test.name(), outcome);
  }
}
