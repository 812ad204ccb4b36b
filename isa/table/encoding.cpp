#include "isa/table/encoding.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/arithmetic.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr unsigned kTypeBits = 5;
constexpr unsigned kOpcodeShift = 16;
constexpr unsigned kTileBits = 16;
constexpr int64_t kSmallIntegerCount = slot::kInteger - slot::kSmallInteger;

std::string type_suffix(const Instruction& instruction) {
  std::string suffix;
  const auto& types = instruction.types;
  size_t count = types.size();
  while (count > 0 && types[count - 1] == Type::none) --count;
  for (size_t i = 0; i < count; ++i) {
    if (i > 0) suffix += '.';
    suffix += name_of(types[i]);
  }
  return suffix;
}

bool is_register(const Argument& argument) {
  return argument.source == Source::x_register || argument.source == Source::s_register;
}

bool is_small(const Argument& argument) {
  return argument.source == Source::integer && argument.value >= 0 &&
         argument.value < kSmallIntegerCount;
}

std::optional<std::string> check_argument(const Operand& operand, const Argument& argument) {
  if (argument.source == Source::absent && !argument.tile) {
    if (operand.optional) return std::nullopt;
    return "is missing";
  }
  if (argument.tile.has_value() != (operand.kind == OperandKind::tile)) {
    return argument.tile ? "cannot be a tile" : "must be a tile";
  }
  if (is_register(argument) && (argument.value < 0 || argument.value > 31)) {
    return "names no register";
  }
  if (argument.source == Source::s_register || argument.source == Source::real) {
    if (operand.kind == OperandKind::number) return std::nullopt;
    return "must be an integer or an X register";
  }
  if (argument.source != Source::integer) return std::nullopt;
  if (operand.kind == OperandKind::result) return "must be an X register";
  const int64_t min = argument.tile ? 0 : operand.min;
  const int64_t max = argument.tile ? kSmallIntegerCount - 1 : operand.max;
  if (argument.value >= min && argument.value <= max) return std::nullopt;
  return fmt::format("{} {}, outside the range {}..{}", argument.tile ? "has index" : "is",
                     argument.value, min, max);
}

// Gives the slot for a value, and appends the literal payloads that it needs.
uint32_t encode_value(const Argument& argument, std::vector<uint32_t>& literals) {
  const auto bits = static_cast<uint64_t>(argument.value);
  const auto append = [&](unsigned words, uint32_t code) {
    for (unsigned i = 0; i < words; ++i) {
      literals.push_back(static_cast<uint32_t>(bit_field(bits, i * kPayloadBits, kPayloadBits)));
    }
    return code;
  };
  const auto low = static_cast<uint32_t>(bits);
  switch (argument.source) {
    case Source::x_register:
      return slot::kXRegister + low;
    case Source::s_register:
      return slot::kSRegister + low;
    case Source::real:
      return append(2, slot::kReal);
    case Source::integer:
      if (is_small(argument)) return slot::kSmallInteger + low;
      if (sign_extend(bits, kPayloadBits) == argument.value) return append(1, slot::kInteger);
      return append(3, slot::kWideInteger);
    default:
      return slot::kAbsent;
  }
}

uint32_t encode_slot(const Argument& argument, std::vector<uint32_t>& literals) {
  const uint32_t code = encode_value(argument, literals);
  if (!argument.tile) return code;
  literals.push_back(*argument.tile | code << kTileBits);
  return slot::kTile;
}

// Hands out the payloads of the operand words, and notes the first thing wrong with them.
class OperandReader {
 public:
  explicit OperandReader(std::span<const uint32_t> words) : words_(words) {}

  [[nodiscard]] bool done() const { return words_.empty(); }
  [[nodiscard]] const char* error() const { return error_; }

  uint64_t take(unsigned count) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < count; ++i) {
      if (done()) {
        fail("a literal word is missing");
        break;
      }
      bits |= uint64_t{payload_of(words_.front())} << (i * kPayloadBits);
      words_ = words_.subspan(1);
    }
    return bits;
  }

  Argument argument(uint64_t code) {
    if (code < slot::kInteger || code == slot::kAbsent) return without_literal(code);
    switch (code) {
      case slot::kInteger:
        return {Source::integer, sign_extend(take(1), kPayloadBits)};
      case slot::kWideInteger:
        return {Source::integer, static_cast<int64_t>(take(3))};
      case slot::kReal:
        return {Source::real, static_cast<uint32_t>(take(2))};
      case slot::kTile: {
        const uint64_t literal = take(1);
        Argument tile = without_literal(literal >> kTileBits);
        tile.tile = static_cast<uint16_t>(literal);
        return tile;
      }
      default:
        return fail("a slot holds a reserved code");
    }
  }

  Argument fail(const char* error) {
    if (error_ == nullptr) error_ = error;
    return {};
  }

 private:
  Argument without_literal(uint64_t code) {
    const auto from = [&](uint32_t first) { return static_cast<int64_t>(code - first); };
    if (code < slot::kSRegister) return {Source::x_register, from(slot::kXRegister)};
    if (code < slot::kSmallInteger) return {Source::s_register, from(slot::kSRegister)};
    if (code < slot::kInteger) return {Source::integer, from(slot::kSmallInteger)};
    return code == slot::kAbsent ? Argument{} : fail("a tile's index holds a reserved code");
  }

  std::span<const uint32_t> words_;
  const char* error_ = nullptr;
};

std::string decode_into(Instruction& instruction, std::span<const uint32_t> words) {
  if (is_operand_word(words[0])) return "an operand word stands without an opcode word";
  const uint32_t payload = payload_of(words[0]);
  instruction.op = find_op(static_cast<uint16_t>(payload >> kOpcodeShift));
  if (instruction.op == nullptr || bit_field(payload, kOpcodeShift - 1, 1) != 0) {
    return fmt::format("no instruction has the opcode word {:#010x}", words[0]);
  }
  for (unsigned i = 0; i < instruction.types.size(); ++i) {
    const uint64_t type = bit_field(payload, i * kTypeBits, kTypeBits);
    if (type >= kTypeCount) return fmt::format("no type has the number {}", type);
    instruction.types[i] = static_cast<Type>(type);
  }
  instruction.arguments.resize(instruction.op->operands.size());
  OperandReader reader(words.subspan(1));
  for (size_t first = 0; !reader.done(); first += kSlotsPerWord) {
    const uint64_t slots = reader.take(1);
    for (unsigned i = 0; i < kSlotsPerWord; ++i) {
      const Argument argument = reader.argument(bit_field(slots, i * kSlotBits, kSlotBits));
      if (first + i < instruction.arguments.size()) {
        instruction.arguments[first + i] = argument;
      } else if (argument != Argument{}) {
        reader.fail("there are too many operands");
      }
    }
  }
  if (reader.error() != nullptr) {
    return fmt::format("{}: {}", instruction.op->mnemonic, reader.error());
  }
  return check_instruction(instruction).value_or("");
}

}  // namespace

std::optional<int64_t> Instruction::constant(OperandName name) const {
  const std::optional<size_t> position = op->find(name);
  if (!position) return std::nullopt;
  const Argument& written = arguments[*position];
  if (written.source == Source::absent) return op->operands[*position].fallback;
  return written.source == Source::integer ? std::optional(written.value) : std::nullopt;
}

std::string full_mnemonic(const Instruction& instruction) {
  const std::string suffix = type_suffix(instruction);
  return std::string(instruction.op->mnemonic) + (suffix.empty() ? "" : "." + suffix);
}

std::optional<std::string> check_instruction(const Instruction& instruction) {
  const Op& op = *instruction.op;
  const std::string suffix = type_suffix(instruction);
  const auto legal = split(op.types, ' ');
  if (legal.empty() && !suffix.empty()) return fmt::format("{} takes no type suffix", op.mnemonic);
  if (!legal.empty() && std::ranges::find(legal, suffix) == legal.end()) {
    return fmt::format("{} does not exist; the type suffix must be one of: {}",
                       full_mnemonic(instruction), op.types);
  }
  for (size_t i = 0; i < op.operands.size(); ++i) {
    if (const auto problem = check_argument(op.operands[i], instruction.arguments.at(i))) {
      return fmt::format("{}: operand '{}' {}", op.mnemonic, op.operands[i].name, *problem);
    }
  }
  return std::nullopt;
}

std::vector<uint32_t> encode(const Instruction& instruction) {
  uint32_t payload = uint32_t{instruction.op->opcode} << kOpcodeShift;
  for (unsigned i = 0; i < instruction.types.size(); ++i) {
    payload |= static_cast<uint32_t>(instruction.types[i]) << (i * kTypeBits);
  }
  std::vector<uint32_t> words{opcode_word(payload)};
  size_t count = instruction.arguments.size();
  while (count > 0 && instruction.arguments[count - 1] == Argument{}) --count;
  for (size_t first = 0; first < count; first += kSlotsPerWord) {
    std::vector<uint32_t> literals;
    uint32_t slots = 0;
    for (unsigned i = 0; i < kSlotsPerWord; ++i) {
      const Argument argument = first + i < count ? instruction.arguments[first + i] : Argument{};
      slots |= encode_slot(argument, literals) << (i * kSlotBits);
    }
    words.push_back(operand_word(slots));
    for (const uint32_t literal : literals) words.push_back(operand_word(literal));
  }
  return words;
}

Decoded decode(std::span<const uint32_t> words) {
  Decoded decoded;
  while (decoded.words < words.size() && is_operand_word(words[decoded.words])) ++decoded.words;
  decoded.error = decode_into(decoded.instruction, words.first(decoded.words));
  return decoded;
}

}  // namespace kiln::isa
