// What the assembler makes of a source file, and the linker writes as ELF.
#pragma once

#include <optional>

#include "isa/assembler/instruction.h"
#include "isa/assembler/statement.h"
#include "isa/table/program_info.h"

namespace kiln::isa {

struct Section {
  std::string name;
  Space space = Space::local;  // local: code and globals
  bool has_content = true;     // or only space
  uint64_t address = 0;        // set by the linker
  uint64_t alignment = 1;
  uint64_t bytes = 0;
  std::string content = {};  // zeros follow, up to `bytes`
};

// Positions in Program::sections.
inline constexpr size_t kText = 0, kRodata = 1;

struct ProgramSymbol {
  std::string name;
  std::optional<size_t> section = {};  // none for a constant
  uint64_t value = 0;
  uint64_t bytes = 0;
  bool is_global = false;
  bool is_function = false;
};

struct TileRequest {
  Tile tile;  // `buffer_bytes` has its padding, but not yet the buffer's alignment
  std::optional<uint64_t> at = {};
  const Statement* statement = nullptr;  // valid only while the program is being assembled
};

// The first address of one statement's code.
struct CodeLine {
  uint64_t address = 0;
  Position position;
};

// What `.req` or a kernel's parameter calls a register, in the code from `begin` up to `end`.
struct RegisterName {
  enum class Holds : uint8_t { integer, natural, real, address };

  std::string name;
  Register target;
  Holds holds = Holds::integer;
  unsigned bytes = 8;
  bool is_parameter = false;
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
};

struct Program {
  std::vector<std::string> files;
  std::vector<Section> sections;
  std::vector<ProgramSymbol> symbols;  // with $x and $d, which mark code and data in .text
  std::vector<TileRequest> tiles;
  std::vector<Kernel> kernels;
  std::vector<NamedRange> ranges;
  std::vector<CodeLine> lines;
  std::vector<RegisterName> register_names;  // by `begin`
};

}  // namespace kiln::isa
