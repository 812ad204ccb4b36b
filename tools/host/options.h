// The options of everything that runs a kernel, as the user gave them. Empty means not given.
// Each has one row in option_table.cpp, and settings.h turns them into what a Device needs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kiln::host {

inline constexpr const char* kDefaultChip = "220x";

struct Options {
  std::string path;   // assembly, C++, ELF, a test case or an operator's folder
  std::string entry;  // --kernel
  std::optional<uint64_t> blocks;
  std::string cores;
  std::vector<std::string> arguments;
  std::vector<std::string> inputs;  // these five are for an operator
  std::vector<std::string> outputs;
  std::vector<std::string> attributes;
  std::vector<std::string> formats;
  std::optional<double> host_seconds;
  std::vector<std::string> expects;
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<uint64_t> devices;
  std::string report;
  std::string trace;
  std::string html;
  std::string csv;

  std::string chip;
  std::vector<std::string> defines;
  std::vector<std::string> include_dirs;
  std::string ascendc;
  std::optional<uint64_t> optimisation;
  std::string exit_cache;
  std::string sync;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> explore;
  bool no_check = false;
  bool timing_only = false;
  std::optional<uint64_t> max_cycles;
  std::optional<uint64_t> threads;
  std::vector<std::string> suppressions;
  std::vector<std::string> severities;
  std::string known;
  std::string save_known;
  std::string gm;
  bool confirm = false;
  std::string schedule;
  std::string case_label;  // --case
  std::vector<std::string> params;
  std::optional<uint64_t> gdb_port;
};

// A shell command that runs `kiln SUBCOMMAND` with those of the options that change the result.
std::string command_for(std::string_view subcommand, const Options& options);

std::string shell_quote(std::string_view word);

}  // namespace kiln::host
