#include "emu/checker/scalar_code.h"

#include <capstone/capstone.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "isa/table/encoding.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kLongestInstructionWords = 128;
constexpr unsigned kFirstVector = 32;

Registers bit_of(unsigned reg) {
  if (reg >= ARM64_REG_X0 && reg <= ARM64_REG_X28) return Registers{1} << (reg - ARM64_REG_X0);
  if (reg >= ARM64_REG_W0 && reg <= ARM64_REG_W30) return Registers{1} << (reg - ARM64_REG_W0);
  if (reg == ARM64_REG_X29) return Registers{1} << 29;
  if (reg == ARM64_REG_X30) return Registers{1} << 30;
  for (const unsigned first :
       {ARM64_REG_B0, ARM64_REG_H0, ARM64_REG_S0, ARM64_REG_D0, ARM64_REG_Q0, ARM64_REG_V0}) {
    if (reg >= first && reg < first + 32) return Registers{1} << (kFirstVector + reg - first);
  }
  return 0;
}

bool is_one_of(unsigned id, std::initializer_list<unsigned> ids) {
  return std::ranges::find(ids, id) != ids.end();
}

// Capstone 4 is unreliable on which operands are written, so that is worked out here.
void describe_operands(const cs_insn& instruction, Effect& effect) {
  const cs_arm64& detail = instruction.detail->arm64;
  const std::string_view name = instruction.mnemonic;
  const bool compares = is_one_of(
      instruction.id, {ARM64_INS_CMP, ARM64_INS_CMN, ARM64_INS_TST, ARM64_INS_CCMP, ARM64_INS_CCMN,
                       ARM64_INS_FCMP, ARM64_INS_FCMPE, ARM64_INS_FCCMP, ARM64_INS_FCCMPE});
  const bool merges =
      is_one_of(instruction.id, {ARM64_INS_MOVK, ARM64_INS_BFI, ARM64_INS_BFXIL, ARM64_INS_BFM,
                                 ARM64_INS_MLA, ARM64_INS_MLS, ARM64_INS_FMLA, ARM64_INS_FMLS,
                                 ARM64_INS_BSL, ARM64_INS_BIT, ARM64_INS_BIF});
  effect.selects = is_one_of(instruction.id, {ARM64_INS_CSEL, ARM64_INS_CSINC, ARM64_INS_CSINV,
                                              ARM64_INS_CSNEG, ARM64_INS_CSET, ARM64_INS_CSETM});
  if (name.starts_with("ld")) effect.kind = Effect::Kind::load;
  if (name.starts_with("st")) effect.kind = Effect::Kind::store;
  for (size_t i = 0; i < detail.op_count; ++i) {
    const cs_arm64_op& operand = detail.operands[i];
    if (operand.type == ARM64_OP_MEM) {
      effect.addresses = bit_of(operand.mem.base) | bit_of(operand.mem.index);
      effect.stepped = detail.writeback ? bit_of(operand.mem.base) : 0;
      effect.on_stack = operand.mem.base == ARM64_REG_SP || operand.mem.base == ARM64_REG_X29;
      effect.displacement = operand.mem.disp;
      break;
    }
    if (operand.type == ARM64_OP_IMM && effect.kind >= Effect::Kind::jump) {
      effect.target = static_cast<uint64_t>(operand.imm);
    }
    if (operand.type != ARM64_OP_REG) continue;
    const bool written = effect.kind == Effect::Kind::load ||
                         (effect.kind == Effect::Kind::compute && i == 0 && !compares);
    if (written) effect.writes |= bit_of(operand.reg);
    if (!written || merges || operand.vector_index >= 0) effect.reads |= bit_of(operand.reg);
  }
  if (compares || detail.update_flags) effect.writes |= kConditionFlags;
  if (detail.cc != ARM64_CC_INVALID) effect.reads |= kConditionFlags;
}

Effect::Kind control_kind(const cs_insn& instruction) {
  switch (instruction.id) {
    case ARM64_INS_B:
      return instruction.detail->arm64.cc == ARM64_CC_INVALID ? Effect::Kind::jump
                                                              : Effect::Kind::branch;
    case ARM64_INS_BR:
      return Effect::Kind::jump;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
      return Effect::Kind::branch;
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
      return Effect::Kind::call;
    case ARM64_INS_RET:
      return Effect::Kind::ret;
    default:
      return Effect::Kind::compute;
  }
}

Effect npu_effect(std::span<const uint32_t> words, uint64_t pc) {
  const isa::Decoded decoded = isa::decode(words);
  if (!decoded.error.empty()) return {};
  Effect effect{
      .kind = Effect::Kind::npu, .next = pc + 4 * decoded.words, .op = decoded.instruction.op};
  for (size_t i = 0; i < decoded.instruction.arguments.size(); ++i) {
    const isa::Argument& argument = decoded.instruction.arguments[i];
    Registers reg = 0;
    if (argument.source == isa::Source::x_register && argument.value < 31) {
      reg = Registers{1} << argument.value;
    } else if (argument.source == isa::Source::s_register) {
      reg = Registers{1} << (kFirstVector + argument.value);
    }
    effect.operands.push_back(reg);
    const isa::Operand& operand = effect.op->operands[i];
    if (operand.kind == isa::OperandKind::result) {
      effect.writes |= reg;
    } else if (operand.kind == isa::OperandKind::number) {
      effect.reads |= reg;
    } else {
      effect.addresses |= reg;
    }
  }
  return effect;
}

}  // namespace

ScalarCode::~ScalarCode() {
  if (capstone_ != 0) cs_close(&capstone_);
}

const Effect& ScalarCode::at(const linker::ImagePtr& image, uint64_t pc) {
  const auto [entry, is_new] = effects_[image].try_emplace(pc);
  if (is_new) entry->second = decode(*image, pc);
  return entry->second;
}

Effect ScalarCode::decode(const linker::Image& image, uint64_t pc) {
  const auto segment = std::ranges::find_if(image.segments, [&](const linker::Segment& one) {
    return pc >= one.address && pc - one.address + 4 <= one.content.size();
  });
  if (segment == image.segments.end()) return {};
  const uint64_t offset = pc - segment->address;
  std::vector<uint32_t> words(
      std::min(kLongestInstructionWords, (segment->content.size() - offset) / 4));
  std::memcpy(words.data(), segment->content.data() + offset, 4 * words.size());
  if (isa::is_npu_word(words[0])) return npu_effect(words, pc);

  if (capstone_ == 0) {
    if (cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &capstone_) != CS_ERR_OK) {
      throw std::runtime_error("Capstone has no A64 support");
    }
    cs_option(capstone_, CS_OPT_DETAIL, CS_OPT_ON);
  }
  cs_insn* instruction = nullptr;
  if (cs_disasm(capstone_, reinterpret_cast<const uint8_t*>(words.data()), 4, pc, 1,
                &instruction) == 0) {
    return {};
  }
  Effect effect{.kind = control_kind(*instruction), .next = pc + 4};
  describe_operands(*instruction, effect);
  cs_free(instruction, 1);
  return effect;
}

}  // namespace kiln::emu::checker
