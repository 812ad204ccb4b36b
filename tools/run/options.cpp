#include "tools/run/options.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace kiln::run {

std::string shell_quote(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string command_for(std::string_view subcommand, const RunOptions& options) {
  std::string command =
      fmt::format("kiln {} {}{}", subcommand, options.path.starts_with('-') ? "./" : "",
                  shell_quote(options.path));
  const auto text = [&](const char* name, const std::string& value) {
    if (!value.empty()) command += fmt::format(" {} {}", name, shell_quote(value));
  };
  const auto each = [&](const char* name, const std::vector<std::string>& values) {
    for (const std::string& value : values) text(name, value);
  };
  const auto number = [&](const char* name, const auto& value) {
    if (value) command += fmt::format(" {} {}", name, *value);
  };
  text("--case", options.case_label);
  each("--param", options.params);
  text("--chip", options.chip);
  text("--kernel", options.entry);
  number("--blocks", options.blocks);
  text("--cores", options.cores);
  number("--devices", options.devices);
  each("-D", options.defines);
  each("-I", options.include_dirs);
  each("--arg", options.arguments);
  each("--expect", options.expects);
  number("--rtol", options.rtol);
  number("--atol", options.atol);
  text("--exit-cache", options.exit_cache);
  text("--sync", options.sync);
  each("--suppress", options.suppressions);
  if (options.no_check) command += " --no-check";
  if (options.timing_only) command += " --timing-only";
  number("--max-cycles", options.max_cycles);
  number("--explore", options.explore);
  number("--seed", options.seed);
  return command;
}

}  // namespace kiln::run
