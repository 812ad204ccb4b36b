#include "emu/checker/scalar_code.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "isa/a64/register_flow.h"
#include "isa/table/encoding.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kLongestInstructionWords = 128;
constexpr unsigned kFirstVector = 32;

Effect::Kind effect_kind(const isa::a64::Instruction& instruction) {
  using isa::a64::Opcode;
  if (instruction.opcode == Opcode::illegal || instruction.opcode == Opcode::trap)
    return Effect::Kind::unknown;
  if (instruction.stores()) return Effect::Kind::store;
  if (instruction.accesses_memory() || instruction.opcode == Opcode::load_literal)
    return Effect::Kind::load;
  if (!instruction.is_branch()) return Effect::Kind::compute;
  if (instruction.is_call()) return Effect::Kind::call;
  if (instruction.is_conditional_branch()) return Effect::Kind::branch;
  return instruction.opcode == Opcode::ret ? Effect::Kind::ret : Effect::Kind::jump;
}

Effect a64_effect(uint32_t word, uint64_t pc) {
  namespace a64 = isa::a64;
  constexpr uint8_t kFramePointer = 29;
  const a64::Instruction instruction = a64::decode(word);
  const isa::Flow flow = isa::flow_of(instruction);
  Effect effect{.kind = effect_kind(instruction),
                .reads = flow.reads,
                .writes = flow.writes,
                .addresses = flow.addresses,
                .stepped = flow.stepped};
  // With one register on both sides, it only counts or negates.
  effect.selects = instruction.opcode == a64::Opcode::csel &&
                   (instruction.n != instruction.m || instruction.n == a64::kZero);
  effect.extends_sign = instruction.is_signed || instruction.opcode == a64::Opcode::sbfm ||
                        instruction.modifier == a64::Modifier::sxtw ||
                        instruction.modifier == a64::Modifier::asr;
  effect.scrambles =
      instruction.opcode == a64::Opcode::eor || instruction.opcode == a64::Opcode::msub;
  if (instruction.opcode == a64::Opcode::load || instruction.opcode == a64::Opcode::store) {
    const auto bit_of = [&](uint8_t reg) -> Registers {
      if (instruction.simd) return Registers{1} << (kFirstVector + reg % 32);
      return reg < a64::kSp ? Registers{1} << reg : 0;
    };
    effect.data = {bit_of(instruction.d), instruction.registers == 2 ? bit_of(instruction.a) : 0};
    effect.data_bytes = instruction.element;
  }
  if (instruction.accesses_memory()) {
    effect.on_stack = instruction.n == a64::kSp || instruction.n == kFramePointer;
    if (instruction.indexing != a64::Indexing::post) {
      effect.displacement = static_cast<int64_t>(instruction.immediate);
    }
  }
  const bool masks = instruction.is_between(a64::Opcode::bit_and, a64::Opcode::ands) &&
                     instruction.m == a64::kZero;
  if (masks) effect.low_bits_used = static_cast<unsigned>(std::bit_width(instruction.immediate));
  if (instruction.opcode == a64::Opcode::ubfm) effect.low_bits_used = 64U - instruction.amount;
  effect.next = pc + 4;
  if (instruction.is_branch() && instruction.has_target()) effect.target = instruction.target(pc);
  return effect;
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

const Effect& ScalarCode::at(const linker::ImagePtr& image, uint64_t pc) {
  const auto [entry, is_new] = effects_[image].try_emplace(pc);
  if (is_new) entry->second = decode(*image, pc);
  return entry->second;
}

ScalarCode::Calls& ScalarCode::calls_in(const linker::ImagePtr& image) {
  Calls& calls = calls_[image];
  if (!calls.map) calls.map = std::make_unique<linker::SourceMap>(image);
  return calls;
}

bool ScalarCode::is_typed_gm(const linker::ImagePtr& image, uint64_t pc) {
  if (image->language != linker::Language::cpp) return false;
  const std::vector<linker::LineRow>& rows = calls_in(image).map->lines();
  const auto row = std::ranges::lower_bound(rows, pc, {}, &linker::LineRow::address);
  return row != rows.end() && row->address == pc && row->typed_gm;
}

bool ScalarCode::is_bare_intrinsic(const linker::ImagePtr& image, uint64_t pc) {
  if (image->language != linker::Language::cpp) return false;
  Calls& calls = calls_in(image);
  const auto [entry, is_new] = calls.bare.try_emplace(pc);
  if (!is_new) return entry->second;
  const std::vector<linker::SourceFrame>& frames = calls.map->frames(pc);
  const auto user = std::ranges::find(frames, false, &linker::SourceFrame::library);
  if (user == frames.begin() || user == frames.end()) return false;
  const std::string& callee = std::prev(user)->file;
  return entry->second = callee.find("include/cce/") != std::string::npos ||
                         callee.find("/c_api/") != std::string::npos;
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
  return isa::is_npu_word(words[0]) ? npu_effect(words, pc) : a64_effect(words[0], pc);
}

}  // namespace kiln::emu::checker
