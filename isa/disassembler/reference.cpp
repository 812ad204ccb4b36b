#include <fmt/core.h>

#include "isa/disassembler/disassembler.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr std::string_view kIntroduction = R"(# NPU instructions

`kiln dis --reference` writes this page from the table in `isa/table/`. [assembly.md](assembly.md)
has the syntax and the scalar instructions, and `isa/table/encoding.h` the encoding.

An operand followed by `=` and a value is optional, with that default. A tile or an address is read
(in), written (out) or both. Any other operand may be a register, but for a result, which must be.
A chip that lacks the feature under "Needs" stops with an `unsupported` finding.
)";

struct Chapter {
  Level level;
  std::string_view title;
  std::string_view lead;
};
constexpr Chapter kChapters[] = {
    {Level::shared, "Shared", "Synchronisation, caches, special registers and diagnostics."},
    {Level::tile, "Tile level", "Portable across chips; operands are declared tiles."},
    {Level::native, "Native level", "A chip's own operations, with their raw parameters."},
    {Level::marker, "Markers", "They cost nothing, and tell the checker what hardware never sees."},
};

// Fit for a cell of a Markdown table.
std::string cell(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '|' ? "\\|" : std::string(1, c);
  return result;
}

std::string kind_of(const Operand& operand) {
  constexpr std::string_view kRoles[] = {"", " in", " out", " in, out"};
  const std::string_view role = kRoles[index_of(operand.role)];
  switch (operand.kind) {
    case OperandKind::tile:
      return fmt::format("tile{}", role);
    case OperandKind::address:
      return fmt::format(
          "{}{}{}", name_of(operand.space), role,
          operand.alignment > 1 ? fmt::format(", aligned to {}", operand.alignment) : "");
    case OperandKind::choice: {
      const auto words = split(operand.keywords, ' ');
      const bool numbered = words.size() > 4 && words[0].ends_with('0') &&
                            words.back().ends_with(std::to_string(words.size() - 1));
      return numbered ? fmt::format("{}..{}", words[0], words.back())
                      : std::string(operand.keywords);
    }
    case OperandKind::number:
      return "number";
    case OperandKind::result:
      return "result";
    default:
      if (operand.max != INT64_MAX) return fmt::format("{}..{}", operand.min, operand.max);
      return operand.min != INT64_MIN ? fmt::format("from {}", operand.min) : "";
  }
}

std::string describe(const Operand& operand) {
  const auto keywords = split(operand.keywords, ' ');
  std::string text(operand.name);
  if (operand.optional && operand.kind == OperandKind::tile) {
    text += "=none";
  } else if (operand.optional) {
    const auto index = static_cast<size_t>(operand.fallback);
    text += "=" + (index < keywords.size() ? std::string(keywords[index])
                                           : std::to_string(operand.fallback));
  }
  const std::string kind = kind_of(operand);
  return fmt::format("`{}`{}", text, kind.empty() ? "" : " (" + kind + ")");
}

}  // namespace

std::string instruction_reference() {
  std::string page(kIntroduction);
  for (const Chapter& chapter : kChapters) {
    page += fmt::format(
        "\n## {}\n\n{}\n\n| Mnemonic | Types | Operands | Pipe | Needs | Effect |\n"
        "|---|---|---|---|---|---|\n",
        chapter.title, chapter.lead);
    for (const Op& op : all_ops()) {
      if (op.level != chapter.level) continue;
      std::string operands;
      for (const Operand& operand : op.operands)
        operands += (operands.empty() ? "" : ", ") + describe(operand);
      page += fmt::format("| `{}` | {} | {} | {} | {} | {} |\n", op.mnemonic, op.types,
                          cell(operands), cell(op.pipes()), name_of(op.feature), cell(op.summary));
    }
  }
  return page;
}

}  // namespace kiln::isa
