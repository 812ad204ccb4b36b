// Where the cycles of a run went, in the little detail that a baseline keeps, and what has grown
// from one run to another.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace kiln::profile {

struct Summary;

struct Cost {
  uint64_t busy = 0;
  uint64_t stalled = 0;
  std::string place = {};  // of a line, if that is known

  [[nodiscard]] uint64_t total() const { return busy + stalled; }
};

struct Costs {
  uint64_t cycles = 0;
  std::map<std::string, Cost> pipes = {};  // averaged over the cores
  // By the line's code, which stays the same when lines above it come and go. Summed over cores.
  std::map<std::string, Cost> lines = {};

  // `text` is the line as it stands in its file, and may be empty.
  void add_line(const std::string& place, std::string_view text, uint64_t busy, uint64_t stalled);
};

Costs costs_of(const Summary& summary);
// Those below a hundredth of the costliest.
void drop_cheap_lines(Costs& costs);

// Indented rows for the pipes and the lines that have grown most; at most `rows` of each.
std::string describe_pipe_growth(const Costs& before, const Costs& after, size_t rows);
std::string describe_line_growth(const Costs& before, const Costs& after, size_t rows);

// The line without its comment or its alignment.
std::string code_of(std::string_view line);

}  // namespace kiln::profile
