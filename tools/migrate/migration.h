// What becomes of a kernel on another chip, as data.
#pragma once

#include <compare>

#include "tools/report/result.h"
#include "tools/run/plan.h"

namespace kiln::migrate {

inline constexpr int kMigrationVersion = 1;

// A line of the user's source. Without debug information, `file` is an address and `line` is 0.
struct Line {
  std::string file;
  unsigned line = 0;

  auto operator<=>(const Line&) const = default;
};

struct Change {
  Line at;
  bool required = false;  // else it is something to check
  std::string topic;      // removed, build, l0a, subnormals, banks, wait, or a kind of finding
  std::string message;
  std::string remedy;
};

struct OutputDifference {
  std::string buffer;
  bool identical = false;
  tensor::Comparison comparison;  // with the old chip's output as the golden
};

struct Migration {
  std::string from;
  std::string to;
  std::vector<Change> changes = {};  // by line
  std::optional<report::Result> before = {};
  std::optional<report::Result> after = {};
  std::vector<OutputDifference> outputs = {};  // only if both runs finished
  std::vector<std::string> notes;

  [[nodiscard]] bool outputs_differ() const;
  [[nodiscard]] size_t required_changes() const;
  [[nodiscard]] int exit_status() const;
};

// Runs the kernel on options.chip and on `target`, and writes the output tensors and the trace of
// the second run. Throws InputError if it cannot be built for the first.
Migration migrate(const run::RunOptions& options, const std::string& target,
                  const run::Planner& make_plan);

std::string format_migration(const Migration& migration);
// The report of the run on the new chip, with a "migration" member.
std::string migration_json(const Migration& migration);

}  // namespace kiln::migrate
