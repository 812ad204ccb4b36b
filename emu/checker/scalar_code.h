// What an instruction does to registers and control flow, for the rules that follow values
// through scalar code.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <unordered_map>

#include "isa/table/op.h"
#include "linker/source_map.h"

namespace kiln::emu::checker {

// X0 to X30, the condition flags, then V0 to V31. The stack pointer has no bit.
using Registers = uint64_t;
inline constexpr unsigned kConditionFlagsIndex = 31;
inline constexpr Registers kConditionFlags = Registers{1} << kConditionFlagsIndex;

struct Effect {
  enum class Kind : uint8_t { unknown, compute, load, store, jump, branch, call, ret, npu };

  Kind kind = Kind::unknown;
  Registers reads = 0;      // as values; for a store, the data
  Registers writes = 0;     // for a load, the data
  Registers addresses = 0;  // for an NPU instruction, every operand but element values
  Registers stepped = 0;    // a base register that a load or store moves on
  bool selects = false;     // one of two registers, by the flags
  bool on_stack = false;
  bool scrambles = false;  // an exclusive or, or the last step of a remainder
  bool extends_sign = false;
  unsigned low_bits_used = 64;  // fewer for a mask or a bit field
  // The one or two registers of a plain load or store, and the bytes of each.
  std::array<Registers, 2> data = {};
  unsigned data_bytes = 0;
  int64_t displacement = 0;
  uint64_t next = 0;
  uint64_t target = 0;  // 0 if it comes from a register
  const isa::Op* op = nullptr;
  std::vector<Registers> operands = {};  // of an NPU instruction: the register of each, or none
};

// Decodes on demand. It only caches, so snapshots may share one.
class ScalarCode {
 public:
  const Effect& at(const linker::ImagePtr& image, uint64_t pc);
  // Whether the user's C++ calls the instruction's intrinsic itself, on pointers, and not through a
  // library of tensors.
  bool is_bare_intrinsic(const linker::ImagePtr& image, uint64_t pc);
  // Whether the source makes this load or store through a `__gm__` pointer.
  bool is_typed_gm(const linker::ImagePtr& image, uint64_t pc);

 private:
  struct Calls {
    std::unique_ptr<linker::SourceMap> map;
    std::unordered_map<uint64_t, bool> bare;
  };

  Calls& calls_in(const linker::ImagePtr& image);
  static Effect decode(const linker::Image& image, uint64_t pc);

  std::map<linker::ImagePtr, std::unordered_map<uint64_t, Effect>> effects_;
  std::map<linker::ImagePtr, Calls> calls_;
};

}  // namespace kiln::emu::checker
