#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/table/encoding.h"
#include "isa/table/program_info.h"

namespace kiln::isa {

struct Disassembly {
  size_t words = 1;
  std::string text;
  std::optional<uint64_t> target = {};  // of a branch or a literal load; it ends `text`
  bool reassembles = false;             // the assembler turns `text` into the same words

  [[nodiscard]] std::string with_target(std::string_view label) const;
};

// Capstone reads the scalar words, and the table the rest.
class Disassembler {
 public:
  explicit Disassembler(std::vector<Tile> tiles);
  Disassembler(const Disassembler&) = delete;
  Disassembler& operator=(const Disassembler&) = delete;
  ~Disassembler();

  // The instruction that starts at words[0], whose address is `pc`.
  [[nodiscard]] Disassembly read(std::span<const uint32_t> words, uint64_t pc) const;

 private:
  std::vector<Tile> tiles_;
  size_t capstone_ = 0;
};

// Required operands by position, and optional ones by name.
std::string format_instruction(const Instruction& instruction, std::span<const Tile> tiles);

// The text of docs/isa.md.
std::string instruction_reference();

}  // namespace kiln::isa
