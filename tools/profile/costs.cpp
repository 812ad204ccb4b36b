#include "tools/profile/costs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "isa/support/text.h"
#include "tools/profile/summary.h"

namespace kiln::profile {
namespace {

// Of the costliest line; for a growth, of the largest change either way.
constexpr double kNegligible = 0.01;

struct Growth {
  std::string name;
  Cost before;
  Cost after;

  [[nodiscard]] uint64_t cycles() const {
    return after.total() - std::min(after.total(), before.total());
  }
};

std::vector<Growth> largest_growths(const std::map<std::string, Cost>& before,
                                    const std::map<std::string, Cost>& after, size_t rows) {
  std::vector<Growth> all;
  for (const auto& [name, cost] : after) {
    const auto old = before.find(name);
    all.push_back({name, old == before.end() ? Cost{} : old->second, cost});
  }
  std::ranges::stable_sort(all, std::greater(), &Growth::cycles);
  uint64_t largest = 0;
  for (const Growth& each : all) {
    const uint64_t was = each.before.total(), is = each.after.total();
    largest = std::max(largest, std::max(was, is) - std::min(was, is));
  }
  const double least = kNegligible * static_cast<double>(largest);
  std::erase_if(all,
                [&](const Growth& each) { return static_cast<double>(each.cycles()) <= least; });
  all.resize(std::min(all.size(), rows));
  return all;
}

std::string growth_row(const Growth& growth, std::string_view name) {
  const auto change = [](uint64_t before, uint64_t after) {
    return static_cast<int64_t>(after) - static_cast<int64_t>(before);
  };
  return fmt::format("  {:+10} busy {:+10} stalled  {}\n",
                     change(growth.before.busy, growth.after.busy),
                     change(growth.before.stalled, growth.after.stalled), name);
}

}  // namespace

std::string code_of(std::string_view line) {
  std::string code;
  for (const char c : trim(line.substr(0, line.find("//")))) {
    const char shown = static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (shown != ' ' || !code.ends_with(' ')) code += shown;
  }
  return code;
}

void Costs::add_line(const std::string& place, std::string_view text, uint64_t busy,
                     uint64_t stalled) {
  const std::string code = code_of(text), short_place = place.substr(place.rfind('/') + 1);
  Cost& cost = lines[code.empty() ? short_place : code];
  if (busy + stalled >= cost.total()) cost.place = short_place;
  cost.busy += busy;
  cost.stalled += stalled;
}

Costs costs_of(const Summary& summary) {
  Costs costs{summary.cycles};
  for (const PipeUse& use : summary.pipes) {
    const Cost cost{static_cast<uint64_t>(std::round(use.busy)),
                    static_cast<uint64_t>(std::round(use.stalled()))};
    if (cost.total() > 0) costs.pipes[use.name()] = cost;
  }
  for (const LineUse& line : summary.lines)
    costs.add_line(line.place, line.text, line.busy, line.stalled);
  return costs;
}

void drop_cheap_lines(Costs& costs) {
  uint64_t most = 0;
  for (const auto& [code, cost] : costs.lines) most = std::max(most, cost.total());
  std::erase_if(costs.lines, [&](const auto& line) {
    return static_cast<double>(line.second.total()) <= kNegligible * static_cast<double>(most);
  });
}

std::string describe_pipe_growth(const Costs& before, const Costs& after, size_t rows) {
  std::string text;
  for (const Growth& growth : largest_growths(before.pipes, after.pipes, rows))
    text += growth_row(growth, growth.name);
  return text;
}

std::string describe_line_growth(const Costs& before, const Costs& after, size_t rows) {
  std::string text;
  for (const Growth& growth : largest_growths(before.lines, after.lines, rows)) {
    const std::string& place = growth.after.place;
    text += growth_row(growth, place == growth.name ? place : place + "  " + growth.name);
  }
  return text;
}

}  // namespace kiln::profile
