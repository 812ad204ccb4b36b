#include "tools/migrate/migration.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "isa/support/error.h"
#include "tools/migrate/rules.h"
#include "tools/run/delivery.h"

namespace kiln::migrate {
namespace {

// One chip's run.
struct Side {
  std::unique_ptr<run::Session> session;
  std::unique_ptr<UsageObserver> observer;
  std::optional<report::Result> result;
  Usage usage;

  explicit Side(const run::Plan& plan)
      : session(std::make_unique<run::Session>(plan)),
        observer(std::make_unique<UsageObserver>(session->machine())) {}

  void run() {
    result = session->finish(session->run());
    usage = observer->finish();
  }
  [[nodiscard]] bool finished() const { return result && result->finished(); }
};

Line line_of(const report::ResolvedFinding& finding, const std::string& otherwise) {
  if (finding.sites.empty()) return {otherwise};
  const report::ResolvedSite& site = finding.sites[0];
  return site.file.empty() ? Line{site.place()} : Line{site.file, site.line};
}

std::vector<OutputDifference> compare_outputs(run::Session& before, run::Session& after) {
  std::vector<OutputDifference> outputs;
  const std::vector<run::BufferPlan>& buffers = after.plan().buffers;
  for (size_t i = 0; i < std::min(buffers.size(), before.plan().buffers.size()); ++i) {
    const run::BufferPlan& buffer = buffers[i];
    const std::span<const std::byte> old_bytes = before.content(i);
    const std::span<const std::byte> new_bytes = after.content(i);
    if ((!buffer.is_output && !buffer.golden) || old_bytes.size() != new_bytes.size()) continue;
    tensor::Golden old_values{{old_bytes.begin(), old_bytes.end()}};
    if (buffer.golden) old_values.compared = buffer.golden(after).compared;
    outputs.push_back({buffer.name, std::ranges::equal(old_bytes, new_bytes),
                       tensor::compare(buffer.spec, new_bytes, old_values, buffer.tolerance)});
  }
  return outputs;
}

// What the checker or a golden objects to on the new chip only.
void add_new_findings(Migration& migration, const std::string& path) {
  for (const report::ResolvedFinding& finding : migration.after->findings.shown) {
    const Line line = line_of(finding, path);
    const bool is_old = std::ranges::any_of(migration.before->findings.shown, [&](const auto& old) {
      return old.kind == finding.kind && line_of(old, path) == line;
    });
    const bool is_removal = finding.kind == emu::FindingKind::unsupported;
    const bool is_listed = is_removal && std::ranges::any_of(migration.changes, [&](const auto& c) {
                             return c.at == line && c.required;
                           });
    if (is_old || is_listed) continue;
    migration.changes.push_back({line, finding.severity == emu::Severity::error,
                                 is_removal ? "removed" : std::string(name_of(finding.kind)),
                                 finding.message, finding.fix});
  }
  if (!migration.after->mismatched() || migration.before->mismatched()) return;
  Line line{path};
  for (const report::GoldenCheck& check : migration.after->goldens) {
    if (check.writer && line.line == 0) line = {check.writer->file, check.writer->line};
  }
  migration.changes.push_back(
      {line, true, "mismatch", fmt::format("the results are wrong on {} only", migration.to),
       fmt::format("see the changes to check; `kiln run --chip {}` shows the wrong elements",
                   migration.to)});
}

void add(Migration& migration, const std::vector<Change>& changes) {
  migration.changes.insert(migration.changes.end(), changes.begin(), changes.end());
}

void scan(Migration& migration, const run::Plan& plan, const Evidence& evidence) {
  std::set<const linker::Image*> done;
  for (const run::Stage& stage : plan.stages) {
    for (const run::LaunchPlan& planned : stage.launches) {
      if (!done.insert(planned.launch.image.get()).second) continue;
      add(migration, changes_in_code(Listing(planned.launch.image), evidence));
    }
  }
}

void sort_and_fold(std::vector<Change>& changes) {
  const auto key = [](const Change& change) {
    return std::tuple(change.at, !change.required, change.topic, change.message);
  };
  std::ranges::sort(changes, {}, key);
  changes.erase(std::ranges::unique(changes, {}, key).begin(), changes.end());
}

// False if the kernel wants arguments and the user gave none: it can still be scanned.
bool start(Side& side, const run::RunOptions& options, Migration& migration) {
  try {
    side.session->start();
    return true;
  } catch (const InputError& error) {
    if (!options.arguments.empty() || options.path.ends_with(".toml")) throw;
    migration.notes.push_back(fmt::format("the code was scanned but not run: {}", error.what()));
    return false;
  }
}

}  // namespace

bool Migration::outputs_differ() const {
  return std::ranges::any_of(outputs,
                             [](const auto& output) { return output.comparison.wrong > 0; });
}

size_t Migration::required_changes() const {
  return static_cast<size_t>(std::ranges::count(changes, true, &Change::required));
}

int Migration::exit_status() const {
  if (required_changes() > 0 || outputs_differ()) return 1;
  return (before && !before->finished()) || (after && !after->finished()) ? 3 : 0;
}

Migration migrate(const run::RunOptions& options, const std::string& target,
                  const run::Planner& make_plan) {
  if (options.explore) throw InputError("migrate compares one schedule; use --seed, not --explore");
  run::RunOptions old_options = options;
  run::RunOptions new_options = options;
  if (old_options.chip.empty()) old_options.chip = host::kDefaultChip;
  new_options.chip = target;
  new_options.report.clear();
  const emu::ProfilePtr new_chip = emu::load_profile(target);
  const run::Plan old_plan = make_plan(old_options);
  Migration migration{.from = old_plan.chip->name, .to = new_chip->name, .notes = old_plan.notes};
  std::optional<run::Plan> new_plan;
  try {
    new_plan = make_plan(new_options);
    new_plan->notes.clear();
  } catch (const InputError& error) {
    add(migration, build_changes(error.what(), options.path, migration.to));
  }

  std::optional<run::Delivery> delivery;
  if (new_plan) delivery.emplace(*new_plan, new_options);
  Side before(old_plan);
  std::optional<Side> after;
  if (start(before, options, migration)) before.run();
  if (before.result && new_plan) {
    after.emplace(*new_plan);
    delivery->watch(*after->session, false);
    after->run();
    delivery->write_files(*after->session, *after->result);
    migration.after = after->result;
  }
  migration.before = before.result;

  const bool both_finished = before.finished() && after && after->finished();
  if (both_finished && !options.timing_only) {
    migration.outputs = compare_outputs(*before.session, *after->session);
  }
  const Usage no_usage;
  const Evidence evidence{
      *old_plan.chip, *new_chip,
      before.usage,   after ? after->usage : no_usage,
      both_finished,  !migration.outputs.empty() && !migration.outputs_differ()};
  // Code that the source keeps for the old chip alone is not in the new image.
  scan(migration, new_plan ? *new_plan : old_plan, evidence);
  add(migration, bank_changes(evidence));
  if (migration.after) add_new_findings(migration, options.path);
  sort_and_fold(migration.changes);
  return migration;
}

}  // namespace kiln::migrate
