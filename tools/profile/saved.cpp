#include "tools/profile/saved.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "isa/support/error.h"
#include "isa/support/files.h"

namespace kiln::profile {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kProfileVersion = 1;
constexpr int kMaxJsonDepth = 32;

Json pipe_json(const PipeUse& use) {
  Json json;
  json["name"] = use.name();
  json["cores"] = use.cores;
  json["busy"] = use.busy;
  json["stalled"] = use.stalled();
  json["stalls"] = Json::object();
  for (size_t reason = 0; reason < kStallReasonCount; ++reason) {
    if (use.stalls[reason] > 0)
      json["stalls"][std::string(stall_name(reason))] = use.stalls[reason];
  }
  return json;
}

Json line_json(const LineUse& line) {
  Json json;
  json["file"] = line.file;
  json["line"] = line.line;
  json["text"] = line.text;
  json["runs"] = line.runs;
  json["busy"] = line.busy;
  json["stalled"] = line.stalled;
  json["bank_conflicts"] = line.bank_conflicts;
  json["critical"] = line.critical;
  return json;
}

Json to_json(const Summary& summary) {
  Json json;
  json["version"] = kProfileVersion;
  json["bound_by"] = summary.bound_by;
  json["bottleneck"] = summary.bottleneck;
  json["kernel_kind"] = summary.kernel_kind;
  json["accuracy"] = summary.accuracy;
  if (const auto& error = summary.measured_error) {
    json["measured_error"] = {{"held_out", error->held_out},
                              {"times", error->times},
                              {"median", error->median},
                              {"worst", error->worst}};
  }
  json["ghz"] = summary.ghz;
  json["commands"] = summary.commands;
  json["instructions"] = summary.instructions;
  json["truncated"] = summary.truncated;
  for (const char* list : {"pipes", "memory", "lines", "critical_path"}) json[list] = Json::array();
  for (const PipeUse& use : summary.pipes) json["pipes"].push_back(pipe_json(use));
  for (size_t index = 0; index < index_of(Space::status); ++index) {
    const Traffic& traffic = summary.traffic[index];
    if (traffic.read + traffic.written == 0) continue;
    Json& level = json["memory"].emplace_back();
    level["name"] = names_of<Space>()[index];
    level["read"] = traffic.read;
    level["written"] = traffic.written;
    level["reuse"] = summary.reuse(static_cast<Space>(index));
  }
  for (const LineUse& line : summary.lines) json["lines"].push_back(line_json(line));
  for (const PathStep& step : summary.path) {
    Json& entry = json["critical_path"].emplace_back();
    entry["pipe"] = step.what;
    entry["place"] = step.place;
    entry["cycles"] = step.cycles;
  }
  json["l2_hit_bytes"] = summary.l2_hit_bytes;
  json["l2_miss_bytes"] = summary.l2_miss_bytes;
  json["bank_conflicts"] = summary.bank_conflicts;
  Json& roof = json["roofline"];
  roof["unit"] = summary.roofline.unit;
  roof["operations"] = summary.roofline.operations;
  roof["gm_bytes"] = summary.roofline.gm_bytes;
  roof["peak_operations_per_cycle"] = summary.roofline.peak_operations;
  roof["hbm_bytes_per_cycle"] = summary.roofline.hbm_bytes;
  roof["l2_bytes_per_cycle"] = summary.roofline.l2_bytes;
  json["advice"] = summary.advice;
  json["needless_sync"] = summary.needless_sync;
  return json;
}

void add_figures(Figures& figures, const Json& profile) {
  const auto add = [&](const Json& entry, const char* key, const char* unit) {
    figures.emplace_back(fmt::format("{} {}, {}", entry.at("name").get<std::string>(), key, unit),
                         entry.at(key).get<double>());
  };
  for (const Json& pipe : profile.at("pipes")) {
    add(pipe, "busy", "cycles");
    add(pipe, "stalled", "cycles");
  }
  for (const Json& level : profile.at("memory")) {
    add(level, "read", "bytes");
    add(level, "written", "bytes");
  }
  figures.emplace_back("L2 misses, bytes", profile.at("l2_miss_bytes").get<double>());
  figures.emplace_back("bank conflicts, cycles", profile.at("bank_conflicts").get<double>());
  figures.emplace_back("commands", profile.at("commands").get<double>());
}

Costs line_costs(const Json& profile) {
  Costs costs;
  for (const Json& line : profile.at("lines")) {
    if (!line.contains("text")) return {};
    costs.add_line(
        fmt::format("{}:{}", line.at("file").get<std::string>(), line.at("line").get<unsigned>()),
        line.at("text").get<std::string>(), line.at("busy"), line.at("stalled"));
  }
  return costs;
}

const double* find(const Figures& figures, const std::string& name) {
  const auto found = std::ranges::find(figures, name, &Figures::value_type::first);
  return found == figures.end() ? nullptr : &found->second;
}

}  // namespace

std::string summary_json(const Summary& summary) {
  return to_json(summary).dump(-1, ' ', false, Json::error_handler_t::replace);
}

Measured measure(const Summary& summary) {
  const auto cycles = static_cast<double>(summary.cycles);
  Figures figures{{"time, ns", cycles / summary.ghz}, {"cycles", cycles}};
  add_figures(figures, to_json(summary));
  return {figures, costs_of(summary)};
}

Measured read_measured(const std::string& report_path) {
  const std::string text = read_text_file(report_path);
  const auto refuse = [&] {
    return InputError(
        fmt::format("{}: not a report of this Kiln; make one with `kiln profile K --report FILE`",
                    report_path));
  };
  try {
    const Json report = Json::parse(text, [&](int depth, Json::parse_event_t, Json&) {
      if (depth > kMaxJsonDepth) throw refuse();
      return true;
    });
    if (report.at("version") != 1) throw refuse();
    Figures figures{{"time, ns", report.at("time_us").get<double>() * 1000},
                    {"cycles", report.at("cycles").get<double>()}};
    if (!report.contains("profile")) return {figures, {}};
    if (report.at("profile").at("version") != kProfileVersion) throw refuse();
    add_figures(figures, report.at("profile"));
    return {figures, line_costs(report.at("profile"))};
  } catch (const Json::exception&) {
    throw refuse();
  }
}

std::string format_comparison(const Measured& earlier, const Measured& later, size_t rows) {
  const Figures &before = earlier.figures, &after = later.figures;
  Figures names = find(before, "commands") != nullptr ? after : before;
  for (const auto& figure : before) {
    if (find(after, "commands") != nullptr && find(names, figure.first) == nullptr)
      names.push_back(figure);
  }
  std::string text =
      fmt::format("\n{:30}{:>14}{:>14}{:>10}\n", "Compared", "before", "now", "change");
  for (const auto& [name, unused] : names) {
    const double was = find(before, name) != nullptr ? *find(before, name) : 0;
    const double is = find(after, name) != nullptr ? *find(after, name) : 0;
    if (was == 0 && is == 0) continue;
    text += fmt::format("  {:28}{:14.0f}{:14.0f}{:>10}\n", name, was, is,
                        was == 0 ? "new" : fmt::format("{:+.1f}%", 100 * (is - was) / was));
  }
  text += fmt::format("  This run is {:.2f} times as fast as the one before.\n",
                      earlier.time_ns() / later.time_ns());
  if (earlier.costs.lines.empty() || later.costs.lines.empty()) return text;
  const auto section = [](std::string_view title, const std::string& lines) {
    return lines.empty() ? "" : fmt::format("\n{}, in cycles over all cores\n{}", title, lines);
  };
  return text +
         section("Lines that cost more now",
                 describe_line_growth(earlier.costs, later.costs, rows)) +
         section("Lines that cost more before",
                 describe_line_growth(later.costs, earlier.costs, rows));
}

}  // namespace kiln::profile
