#include "tests/fuzz/kernel_session.h"

#include <fmt/core.h>

#include "isa/support/text.h"

namespace kiln::fuzz {

Inputs sessions(std::string_view list, std::string_view opening) {
  const auto lines = split(list, '|');
  Random random(1);
  Inputs all;
  for (const std::string_view line : lines) {
    std::string session = fmt::format("{}\n{}\n", opening, line);
    for (int i = 0; i < 6; ++i) session += fmt::format("{}\n", random.pick(lines));
    all.push_back(session);
  }
  return all;
}

run::RunOptions kernel_options() {
  static const std::string output = scratch_file("out.npy", "");
  run::RunOptions options;
  options.path = "tests/e2e/debug/kernel.s";
  options.blocks = 2;
  options.arguments = {"out:f32:32:" + output, "u64:0"};
  options.max_cycles = 5000;
  options.threads = 1;
  return options;
}

std::vector<std::string_view> first_lines(const std::string& input) {
  auto lines = split(input, '\n');
  lines.resize(std::min<size_t>(lines.size(), 20));
  return lines;
}

bool is_safe(std::string_view command) { return command.find("so") == std::string_view::npos; }

}  // namespace kiln::fuzz
