// NPU instructions live in A64's unallocated groups: bits 28:27 are 00 and bit 25 is 1. Bit 26
// tells an opcode word (0) from an operand word (1). The other 28 bits, 31:29 above 24:0, are the
// word's payload.
//
// An instruction is one opcode word and the operand words after it.
//   opcode word    27:16 opcode; 15 zero; 14:10, 9:5, 4:0 the third, second and first type suffix
//   slot word      four 7-bit slots, lowest first, one for each operand in table order
//   literal words  follow their slot word, for the slots that need them, low bits first
// Operands beyond the last slot word are absent.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/table/op.h"

namespace kiln::isa {

inline constexpr unsigned kPayloadBits = 28;
inline constexpr unsigned kSlotBits = 7;
inline constexpr unsigned kSlotsPerWord = 4;

namespace slot {
inline constexpr uint32_t kXRegister = 0;      // + 0..31; 31 is xzr
inline constexpr uint32_t kSRegister = 32;     // + 0..31
inline constexpr uint32_t kSmallInteger = 64;  // + 0..55
inline constexpr uint32_t kInteger = 120;      // one literal word, signed
inline constexpr uint32_t kWideInteger = 121;  // three literal words
inline constexpr uint32_t kReal = 122;         // two literal words: the bits of an f32
inline constexpr uint32_t kTile = 123;  // one literal word: 15:0 tile, 22:16 the slot of its index
inline constexpr uint32_t kAbsent = 127;
}  // namespace slot

constexpr bool is_npu_word(uint32_t word) { return (word & 0x1a000000) == 0x02000000; }
constexpr bool is_operand_word(uint32_t word) { return (word & 0x1e000000) == 0x06000000; }
constexpr uint32_t payload_of(uint32_t word) { return (word >> 29 << 25) | (word & 0x01ffffff); }
constexpr uint32_t opcode_word(uint32_t payload) {
  return (payload >> 25 << 29) | 0x02000000 | (payload & 0x01ffffff);
}
constexpr uint32_t operand_word(uint32_t payload) { return opcode_word(payload) | 0x04000000; }

enum class Source : uint8_t { absent, x_register, s_register, integer, real };

// One operand as written. For a tile, `source` and `value` give its buffer index.
struct Argument {
  Source source = Source::absent;
  int64_t value = 0;  // the register's number, the integer, or the bits of the f32
  std::optional<uint16_t> tile = {};

  bool operator==(const Argument&) const = default;
};

struct Instruction {
  const Op* op = nullptr;
  std::array<Type, 3> types = {};
  std::vector<Argument> arguments = {};  // one for each operand of the row

  bool operator==(const Instruction&) const = default;

  [[nodiscard]] const Argument& argument(OperandName name) const {
    return arguments[op->position(name)];
  }
  // Empty if the row has no such operand, or a register decides its value.
  [[nodiscard]] std::optional<int64_t> constant(OperandName name) const;
};

// "vadd.f32"
std::string full_mnemonic(const Instruction& instruction);

// Why the instruction breaks its row (suffix, operand kind, constant out of range), if it does.
std::optional<std::string> check_instruction(const Instruction& instruction);

// The shortest encoding of an instruction that passes check_instruction.
std::vector<uint32_t> encode(const Instruction& instruction);

struct Decoded {
  Instruction instruction;
  size_t words = 1;   // the opcode word and its operand words
  std::string error;  // empty if the instruction is legal
};

// Decodes the instruction that starts at words[0], which is an NPU word.
Decoded decode(std::span<const uint32_t> words);

}  // namespace kiln::isa
