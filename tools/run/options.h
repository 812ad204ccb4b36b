// The options of everything that runs a kernel, as the user wrote them. Empty means not given.
// tools/cli/run_flags.h declares them, and make_plan checks them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kiln::run {

struct RunOptions {
  std::string path;   // assembly, C++, ELF or a test case
  std::string entry;  // --kernel
  std::optional<uint64_t> blocks;
  std::string cores;
  std::vector<std::string> arguments;
  std::vector<std::string> expects;
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<uint64_t> devices;
  std::string report;
  std::string trace;

  std::string chip;
  std::vector<std::string> defines;
  std::vector<std::string> include_dirs;
  std::string exit_cache;
  std::string sync;
  std::optional<uint64_t> seed;
  std::optional<uint64_t> explore;
  bool no_check = false;
  bool timing_only = false;
  std::optional<uint64_t> max_cycles;
  std::optional<uint64_t> threads;
  std::vector<std::string> suppressions;
  std::string case_label;  // --case
  std::vector<std::string> params;
};

// A shell command that runs `kiln SUBCOMMAND` with these options, less --report, --trace and
// --threads, which do not change the result.
std::string command_for(std::string_view subcommand, const RunOptions& options);

std::string shell_quote(std::string_view word);

}  // namespace kiln::run
