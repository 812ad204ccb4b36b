#include "emu/units/simt/spin_loops.h"

#include <vector>

#include "isa/a64/register_flow.h"

namespace kiln::emu::simt {
namespace {

constexpr unsigned kLongestSpin = 24;  // instructions, which -O0 needs
constexpr unsigned kMostSpinSteps = 200;

struct Pass {
  uint64_t pc = 0;
  unsigned length = 0;
  uint64_t inputs = 0;  // registers that it reads before it writes them
  uint64_t outputs = 0;
};

}  // namespace

bool SpinLoops::search(uint64_t load_pc) const {
  using isa::a64::Opcode;
  std::vector<Pass> open{{load_pc}};
  for (unsigned steps = 0; steps < kMostSpinSteps && !open.empty(); ++steps) {
    Pass pass = open.back();
    open.pop_back();
    if (pass.length > 0 && pass.pc == load_pc) return true;
    if (++pass.length > kLongestSpin || program_.slot(pass.pc).kind != Slot::Kind::a64) continue;
    const isa::a64::Instruction& instruction = program_.a64(pass.pc);
    const isa::Flow flow = isa::flow_of(instruction);
    pass.inputs |= (flow.reads | flow.addresses) & ~pass.outputs;
    pass.outputs |= flow.writes | flow.stepped;
    if (instruction.stores() || (pass.inputs & pass.outputs) != 0) continue;
    if (instruction.opcode == Opcode::b || instruction.is_conditional_branch()) {
      open.emplace_back(pass).pc += instruction.displacement;
    }
    if (!instruction.is_branch() || instruction.is_conditional_branch()) {
      open.emplace_back(pass).pc += 4;
    }
  }
  return false;
}

}  // namespace kiln::emu::simt
