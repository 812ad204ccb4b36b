#include "tools/op/launch.h"

#include <fmt/format.h>

#include <utility>

namespace kiln::op {

emu::Launch Launch::at(Addresses addresses) const {
  emu::Launch launch{.image = image, .blocks = tiling.blocks, .name = type};
  for (const std::optional<size_t> buffer : arguments) {
    launch.arguments.push_back({.bits = buffer ? addresses[*buffer] : 0});
  }
  return launch;
}

std::string Launch::describe() const {
  constexpr size_t kLineWidth = 100;
  std::vector<std::string> results;
  for (const std::vector<size_t>& list : outputs) {
    for (const size_t index : list) {
      const Buffer& buffer = buffers[index];
      results.push_back(fmt::format("{} {} {}", buffer.name, type_name(buffer.type),
                                    tensor::format_shape(buffer.spec.shape)));
    }
  }
  std::string text =
      fmt::format("{}{}{}\n", type, results.empty() ? "" : " gives ", fmt::join(results, ", "));
  text += fmt::format("tiling key {}{}, {} block{}, workspace {} bytes\n", tiling.key,
                      tiling.template_values.empty() ? "" : " (" + tiling.template_values + ")",
                      tiling.blocks, tiling.blocks == 1 ? "" : "s", tiling.workspace_bytes);
  std::string line;
  for (const auto& [name, value] : tiling.fields) {
    const std::string field = fmt::format("  {} = {}", name, value);
    if (!line.empty() && line.size() + field.size() > kLineWidth)
      text += std::exchange(line, "") + "\n";
    line += field;
  }
  return line.empty() ? text : text + line + "\n";
}

}  // namespace kiln::op
