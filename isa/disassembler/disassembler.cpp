#include "isa/disassembler/disassembler.h"

#include <capstone/capstone.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "isa/a64/instruction.h"
#include "isa/assembler/instruction.h"
#include "isa/assembler/lexer.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

std::string format_value(const Argument& argument, const Operand& operand) {
  const int64_t value = argument.value;
  switch (argument.source) {
    case Source::x_register:
      return value == 31 ? "xzr" : fmt::format("x{}", value);
    case Source::s_register:
      return fmt::format("s{}", value);
    case Source::real: {
      const std::string text =
          fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(value)));
      return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    default:
      const auto keywords = split(operand.keywords, ' ');
      if (value >= 0 && value < std::ssize(keywords))
        return std::string(keywords[static_cast<size_t>(value)]);
      const bool hex = value > 0xffff || (operand.kind == OperandKind::address && value > 0);
      return hex ? fmt::format("{:#x}", value) : std::to_string(value);
  }
}

std::string format_argument(const Argument& argument, const Operand& operand,
                            std::span<const Tile> tiles) {
  if (!argument.tile) return format_value(argument, operand);
  const std::string name = *argument.tile < tiles.size() ? tiles[*argument.tile].name
                                                         : fmt::format("<tile {}>", *argument.tile);
  return argument.source == Source::absent ? name
                                           : name + "[" + format_value(argument, operand) + "]";
}

class BareScope : public Scope {
 public:
  BareScope(uint64_t pc, std::span<const Tile> tiles) : pc_(pc), tiles_(tiles) {}

  [[nodiscard]] uint64_t pc() const override { return pc_; }
  [[nodiscard]] uint16_t tile_number(std::string_view name) const override {
    const auto found = std::ranges::find(tiles_, name, &Tile::name);
    return found == tiles_.end() ? Scope::tile_number(name)
                                 : static_cast<uint16_t>(found - tiles_.begin());
  }

 private:
  uint64_t pc_;
  std::span<const Tile> tiles_;
};

Words reassemble(const std::string& text, BareScope scope) {
  std::vector<Statement> statements;
  lex_line(text, {}, statements);
  try {
    return statements.size() == 1 ? encode_statement(statements[0], scope).value_or(Words{})
                                  : Words{};
  } catch (const SyntaxError&) {
    return {};
  }
}

Disassembly read_scalar(csh capstone, uint32_t word, uint64_t pc) {
  cs_insn* found = nullptr;
  if (cs_disasm(capstone, reinterpret_cast<const uint8_t*>(&word), 4, pc, 1, &found) != 1) {
    return {1, "(undefined)"};
  }
  Disassembly result{1, std::string(trim(fmt::format("{} {}", found->mnemonic, found->op_str)))};
  cs_free(found, 1);
  if (const size_t mark = result.text.rfind('#');
      a64::decode(word).has_target() && mark != std::string::npos) {
    result.target = std::strtoull(result.text.c_str() + mark + 1, nullptr, 0);
  }
  return result;
}

}  // namespace

std::string Disassembly::with_target(std::string_view label) const {
  return text.substr(0, text.rfind('#')) + std::string(label);
}

std::string format_instruction(const Instruction& instruction, std::span<const Tile> tiles) {
  std::string text = full_mnemonic(instruction);
  const char* separator = " ";
  bool by_name = false;
  for (size_t i = 0; i < instruction.arguments.size(); ++i) {
    const Operand& operand = instruction.op->operands[i];
    by_name = by_name || operand.optional;
    if (instruction.arguments[i] == Argument{}) continue;
    text += fmt::format("{}{}{}{}", separator, by_name ? operand.name : "", by_name ? "=" : "",
                        format_argument(instruction.arguments[i], operand, tiles));
    separator = ", ";
  }
  return text;
}

Disassembler::Disassembler(std::vector<Tile> tiles) : tiles_(std::move(tiles)) {
  if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone_) != CS_ERR_OK) {
    throw std::runtime_error("this Capstone library cannot read A64");
  }
}

Disassembler::~Disassembler() { cs_close(&capstone_); }

Disassembly Disassembler::read(std::span<const uint32_t> words, uint64_t pc) const {
  Disassembly result;
  if (is_npu_word(words[0])) {
    const Decoded decoded = decode(words);
    result.words = decoded.words;
    result.text = decoded.error.empty() ? format_instruction(decoded.instruction, tiles_)
                                        : "(illegal: " + decoded.error + ")";
  } else {
    result = read_scalar(capstone_, words[0], pc);
  }
  result.reassembles =
      std::ranges::equal(reassemble(result.text, {pc, tiles_}), words.first(result.words));
  return result;
}

}  // namespace kiln::isa
