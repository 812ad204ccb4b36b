#include "emu/cpu/scalar_cycles.h"

#include <algorithm>

#include "emu/chip/timing_profile.h"
#include "emu/cpu/checking_code.h"
#include "emu/cpu/register_use.h"

namespace kiln::emu {
namespace {

using isa::a64::Opcode;

bool divides(const isa::a64::Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  return opcode == Opcode::udiv || opcode == Opcode::sdiv || opcode == Opcode::fdiv ||
         opcode == Opcode::fsqrt;
}

// Conversions take a cycle, as the vendor's tables say.
bool computes_floats(const isa::a64::Instruction& instruction) {
  return instruction.is_between(Opcode::fadd, Opcode::fabd) ||
         instruction.opcode == Opcode::fmadd || instruction.is_between(Opcode::fcmp, Opcode::fccmp);
}

// Goes through the code in order, and pairs each instruction with the one before it if it can.
class Pairing {
 public:
  explicit Pairing(const TimingProfile& timing) : timing_(timing) {}

  // As a multiple of `scalar_instruction`. A branch always takes time, and so every loop does.
  double cost_of(const isa::a64::Instruction& instruction) {
    const RegisterUse use = register_use(instruction);
    const bool alone = divides(instruction) || instruction.is_branch();
    const bool pairs = has_room_ && !alone && ((use.reads | use.writes) & written_) == 0 &&
                       !(accesses_memory_ && instruction.accesses_memory());
    has_room_ = !pairs && !alone;
    written_ = use.writes;
    accesses_memory_ = instruction.accesses_memory();
    if (divides(instruction)) return timing_.scalar_divide;
    if (computes_floats(instruction)) return timing_.scalar_float;
    return pairs ? timing_.scalar_paired : 1;
  }
  double cost_of_command() {
    has_room_ = false;
    return timing_.scalar_command;
  }

 private:
  const TimingProfile& timing_;
  bool has_room_ = false;
  bool accesses_memory_ = false;
  uint64_t written_ = 0;
};

}  // namespace

std::vector<uint32_t> scalar_cycles(const Program& program, const TimingProfile& timing) {
  constexpr double kLongest = 10'000;
  const std::vector<bool> checking = find_checking_code(program);
  std::vector<uint32_t> all(checking.size());
  Pairing pairing(timing);
  for (size_t word = 0; word < all.size(); ++word) {
    const uint64_t pc = memory_map::kCode.base + 4 * word;
    const Slot::Kind kind = program.slot(pc).kind;
    if (checking[word] || kind == Slot::Kind::operand) continue;
    const double cost =
        kind == Slot::Kind::a64 ? pairing.cost_of(program.a64(pc)) : pairing.cost_of_command();
    all[word] = static_cast<uint32_t>(cycles(std::min(cost * timing.scalar_instruction, kLongest)));
  }
  return all;
}

}  // namespace kiln::emu
