#include "tools/cases/baseline.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "isa/support/files.h"
#include "tools/report/json.h"

namespace kiln::cases {
namespace {

constexpr int kBaselineVersion = 1;
constexpr int kMaxBaselineDepth = 8;
constexpr size_t kGrowthRows = 5;

using CostTable = std::map<std::string, profile::Cost>;

// nlohmann would take 1.5 and -1 for whole numbers too.
uint64_t cycle_count(const nlohmann::json& number) {
  if (!number.is_number_unsigned())
    throw InputError(fmt::format("{} is not a count of cycles", number.dump().substr(0, 40)));
  return number.get<uint64_t>();
}

CostTable read_cost_table(const nlohmann::json& test, const char* key) {
  CostTable table;
  const nlohmann::json listed = test.value(key, nlohmann::json::object());
  for (const auto& [name, cost] : listed.items())
    table[name] = {cycle_count(cost.at("busy")), cycle_count(cost.at("stalled"))};
  return table;
}

std::map<std::string, profile::Costs> parse_baseline(const std::string& text) {
  const auto is_shallow = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    return depth <= kMaxBaselineDepth;
  };
  const auto document = nlohmann::json::parse(text, is_shallow);
  if (!document.contains("tests")) throw InputError("it has no \"tests\"");
  if (document.at("version") != kBaselineVersion)
    throw InputError(fmt::format("this Kiln reads version {}", kBaselineVersion));
  std::map<std::string, profile::Costs> tests;
  for (const auto& [name, test] : document["tests"].items()) {
    tests[name] = {cycle_count(test.at("cycles")), read_cost_table(test, "pipes"),
                   read_cost_table(test, "lines")};
  }
  return tests;
}

std::string cost_table_text(const CostTable& table) {
  std::string text;
  for (const auto& [name, cost] : table) {
    const std::string key =
        nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    text += fmt::format("{}\n        {}: {{\"busy\": {}, \"stalled\": {}}}",
                        text.empty() ? "" : ",", key, cost.busy, cost.stalled);
  }
  return "{" + text + "\n      }";
}

}  // namespace

Baseline Baseline::read(const std::string& path) {
  const std::string text = read_text_file(path);
  const auto refuse = [&](std::string_view why) {
    return InputError(fmt::format(
        "{}: not a baseline ({}); name another file, or make one with `kiln test --save-baseline`",
        path, why));
  };
  Baseline baseline(path);
  try {
    baseline.tests_ = parse_baseline(text);
  } catch (const nlohmann::json::parse_error& error) {
    const auto end = text.begin() + static_cast<ptrdiff_t>(std::min(error.byte, text.size()));
    throw refuse(fmt::format("line {} is not JSON", 1 + std::count(text.begin(), end, '\n')));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw refuse(what.substr(what.find(' ') + 1));
  } catch (const InputError& error) {
    throw refuse(error.what());
  }
  return baseline;
}

Baseline Baseline::read_to_update(const std::string& path) {
  std::error_code missing;
  const bool has_content =
      std::filesystem::is_regular_file(path, missing) && !std::filesystem::is_empty(path, missing);
  return has_content ? read(path) : Baseline(path);
}

// A case below the baseline's folder goes by its path from there, so that it is found from any
// working folder. Any other goes by its path from the working folder.
std::vector<std::string> Baseline::names_for(const CaseRun& run) const {
  namespace fs = std::filesystem;
  const fs::path whole = fs::absolute(run.path).lexically_normal();
  const std::string from_file =
      whole.lexically_relative(fs::absolute(path_).lexically_normal().parent_path());
  const std::string from_here = whole.lexically_relative(fs::current_path());
  std::vector<std::string> names{from_file + " " + run.label, from_here + " " + run.label};
  if (from_file.starts_with("../")) std::swap(names[0], names[1]);
  return names;
}

const profile::Costs* Baseline::find(const CaseRun& run) const {
  for (const std::string& name : names_for(run)) {
    if (const auto found = tests_.find(name); found != tests_.end()) return &found->second;
  }
  return nullptr;
}

void Baseline::record(const CaseRun& run, profile::Costs costs) {
  drop_cheap_lines(costs);
  tests_[names_for(run)[0]] = std::move(costs);
}

std::string Baseline::text() const {
  std::string tests;
  for (const auto& [name, costs] : tests_) {
    tests += fmt::format(
        "{}\n    {}: {{\n      \"cycles\": {},\n      \"pipes\": {},\n      \"lines\": {}\n    }}",
        tests.empty() ? "" : ",", report::json_string(name), costs.cycles,
        cost_table_text(costs.pipes), cost_table_text(costs.lines));
  }
  return fmt::format("{{\n  \"version\": {},\n  \"tests\": {{{}\n  }}\n}}\n", kBaselineVersion,
                     tests);
}

std::string explain_slowdown(const profile::Costs& before, const profile::Costs& after,
                             double allowed_percent) {
  const double ratio =
      static_cast<double>(after.cycles) / std::max(static_cast<double>(before.cycles), 1.0);
  const std::string pipes = describe_pipe_growth(before, after, kGrowthRows);
  const std::string lines = describe_line_growth(before, after, kGrowthRows);
  return fmt::format("slower than the baseline by {:.1f}%: {} cycles, up from {}; {}% is allowed\n",
                     100 * (ratio - 1), after.cycles, before.cycles, allowed_percent) +
         (pipes.empty() ? "" : "pipes that grew, in cycles on the average core:\n" + pipes) +
         (lines.empty() ? "" : "lines that grew, in cycles over all cores:\n" + lines) +
         "if this is meant, run again with --save-baseline in place of --baseline\n";
}

}  // namespace kiln::cases
