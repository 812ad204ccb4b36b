#include "tools/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/support/text.h"
#include "tools/cases/operator_tensors.h"
#include "tools/report/result.h"
#include "tools/sweep/search.h"

namespace kiln::sweep {
namespace {

std::vector<Dimension> dimensions_of(const run::RunOptions& options,
                                     const std::vector<std::string>& ranges) {
  std::set<std::string> names;
  for (const std::string& param : options.params)
    names.insert(cases::name_and_value("--param", param).first);
  std::vector<Dimension> dimensions;
  for (const std::string& range : ranges) {
    const std::string& name = dimensions.emplace_back(parse_dimension(range)).name;
    if (!names.insert(name).second)
      throw InputError(fmt::format("--sweep {}: {} has its sizes already", range, name));
  }
  return dimensions;
}

void refuse_files(const run::RunOptions& options) {
  if (options.report.empty() && options.trace.empty() && options.expects.empty()) return;
  throw InputError(
      "a sweep makes many runs, so it takes no --report, --trace or --expect; use them with the "
      "command that it prints");
}

size_t count_of(const Trials& trials, Trial::Outcome outcome) {
  return static_cast<size_t>(std::ranges::count_if(
      trials.all(), [&](const auto& entry) { return entry.second.outcome == outcome; }));
}

std::string describe_keys(const Trials& trials) {
  std::map<uint64_t, size_t> reached;
  for (const auto& [point, trial] : trials.all()) {
    if (trial.key) ++reached[*trial.key];
  }
  std::vector<std::string> parts;
  parts.reserve(reached.size());
  for (const auto [key, count] : reached)
    parts.push_back(fmt::format("{} ({})", key, report::counted(count, "shape")));
  std::set<uint64_t> others = trials.known_keys();
  std::erase_if(others, [&](uint64_t key) { return reached.contains(key); });
  if (parts.empty()) return "";
  return fmt::format("tiling keys reached: {}{}{}\n", fmt::join(parts, ", "),
                     others.empty() ? "" : "; not reached: ", fmt::join(others, ", "));
}

std::string describe_warnings(const Trials& trials) {
  std::map<std::string, std::vector<Point>> points;
  for (const auto& [point, trial] : trials.all()) {
    for (const std::string& warning : trial.warnings) points[warning].push_back(point);
  }
  std::string text;
  for (const auto& [warning, at] : points) {
    text += fmt::format("warning of {} in {}, such as {}\n", warning,
                        report::counted(at.size(), "shape"), trials.name_of(at.front()));
  }
  return text;
}

// Neighbours among the lines with code make one range.
std::vector<std::string> missed_ranges(const std::map<unsigned, uint64_t>& lines) {
  const auto ran = [](const auto& line) { return line.second > 0; };
  std::vector<std::string> ranges;
  for (auto first = lines.begin();
       (first = std::find_if_not(first, lines.end(), ran)) != lines.end();) {
    const auto end = std::find_if(first, lines.end(), ran);
    const unsigned last = std::prev(end)->first;
    ranges.push_back(last == first->first ? fmt::to_string(last)
                                          : fmt::format("{}-{}", first->first, last));
    first = end;
  }
  return ranges;
}

std::string describe_lines(const cases::Coverage& coverage) {
  size_t all = 0;
  size_t reached = 0;
  std::string missed;
  for (const auto& [file, lines] : coverage.files) {
    all += lines.size();
    for (const auto& [line, count] : lines) reached += count > 0 ? 1 : 0;
    const std::vector<std::string> ranges = missed_ranges(lines);
    if (!ranges.empty())
      missed += fmt::format("  not reached in {}: {}\n", file, fmt::join(ranges, ", "));
  }
  return fmt::format("kernel lines reached: {} of the {} compiled for those shapes\n{}", reached,
                     all, missed);
}

}  // namespace

Summary sweep(const run::RunOptions& options, const std::vector<std::string>& ranges) {
  refuse_files(options);
  Trials trials(options, dimensions_of(options, ranges));
  Summary summary;
  for (const Point& point : search(trials, host::settings_of(options).chip->ai_cores)) {
    const Trial& trial = trials.at(point);
    summary.failures += fmt::format("fails at {}:\n{}repeat it with: {}\n\n", trials.name_of(point),
                                    trial.text, trials.command_for(point));
    summary.exit_status = std::max(summary.exit_status, trial.exit_status);
  }
  const size_t refused = count_of(trials, Trial::Outcome::refused);
  const auto example = std::ranges::find_if(trials.all(), [](const auto& entry) {
    return entry.second.outcome == Trial::Outcome::refused;
  });
  if (refused == trials.all().size()) {
    throw InputError(
        fmt::format("{}\nnote: that is at {}; all {} shapes were refused, so change the ranges",
                    example->second.text, trials.name_of(example->first), refused));
  }
  summary.totals =
      fmt::format("swept {}: {} clean, {} failed, {} refused by the operator{}\n",
                  report::counted(trials.all().size(), "shape"),
                  count_of(trials, Trial::Outcome::clean), count_of(trials, Trial::Outcome::failed),
                  refused, refused > 0 ? ", such as " + trials.name_of(example->first) : "") +
      describe_warnings(trials) + describe_keys(trials) + describe_lines(trials.coverage());
  summary.coverage = trials.coverage();
  return summary;
}

}  // namespace kiln::sweep
