#include "emu/cpu/program.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/chip/profile.h"
#include "emu/cpu/scalar_cycles.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using memory_map::kCode;

uint64_t extent(const linker::Image& image, memory_map::Window window) {
  uint64_t bytes = 0;
  for (const linker::Segment& segment : image.segments) {
    if (!window.contains(segment.address)) continue;
    bytes = std::max(bytes, segment.address + segment.bytes - window.base);
  }
  return bytes;
}

void copy_segments(const linker::Image& image, memory_map::Window window, std::byte* to) {
  for (const linker::Segment& segment : image.segments) {
    if (!window.contains(segment.address)) continue;
    std::ranges::copy(segment.content, to + (segment.address - window.base));
  }
}

void sort_operands(NpuSite& site) {
  const isa::Instruction& instruction = site.instruction;
  for (size_t i = 0; i < instruction.arguments.size(); ++i) {
    const isa::Operand& operand = instruction.op->operands[i];
    const isa::Argument& argument = instruction.arguments[i];
    uint64_t& value = site.constants[i];
    if (operand.kind == isa::OperandKind::result) continue;
    if (argument.source == isa::Source::absent) {
      value = argument.tile ? 0 : static_cast<uint64_t>(operand.fallback);
      continue;
    }
    value = static_cast<uint64_t>(argument.value);
    const bool is_address = operand.kind == isa::OperandKind::address;
    const bool in_x = argument.source == isa::Source::x_register;
    const VariableOperand variable{
        .index = static_cast<uint8_t>(i),
        .source = argument.source,
        .number = in_x && value == 31 ? isa::a64::kZero : static_cast<uint8_t>(value),
        .in_gm = is_address && operand.space == Space::gm,
        .misalignment = is_address ? operand.alignment - 1 : 0,
        .min = operand.min,
        .max = operand.max};
    if (in_x || argument.source == isa::Source::s_register || variable.in_gm ||
        (value & variable.misalignment) != 0) {
      site.variable.push_back(variable);
    }
  }
}

NpuSite site_of(isa::Decoded decoded, const Profile& chip) {
  NpuSite site{std::move(decoded.instruction), 4 * decoded.words};
  if (!decoded.error.empty()) {
    site.fault =
        std::make_unique<Fault>(FindingKind::illegal, "illegal instruction: " + decoded.error,
                                "check the word, or rebuild the image with this version of Kiln");
    return site;
  }
  site.mnemonic = isa::full_mnemonic(site.instruction);
  sort_operands(site);
  if (const std::string* replacement = chip.lacks.find(site.instruction)) {
    site.fault = std::make_unique<Fault>(
        FindingKind::unsupported, fmt::format("{} does not have {}", chip.name, site.mnemonic),
        *replacement);
  }
  return site;
}

}  // namespace

Program::Program(linker::ImagePtr image, const Profile& chip)
    : image_(std::move(image)),
      words_(ceil_div(extent(*image_, kCode), 4)),
      globals_bytes_(extent(*image_, memory_map::kGlobals)) {
  copy_segments(*image_, kCode, reinterpret_cast<std::byte*>(words_.data()));
  for (const linker::AddressRange& range : image_->code) {
    const size_t end = std::min<size_t>((range.end - kCode.base) / 4, words_.size());
    slots_.resize(std::max(slots_.size(), end));
    instructions_.resize(slots_.size());
    for (size_t index = (range.begin - kCode.base) / 4; index < end;) {
      index += decode(index, end, chip);
    }
  }
  code_ = Code(kCode.base, words_, instructions_);
  code_.set_cycles(scalar_cycles(*this, *chip.timing));
}

size_t Program::decode(size_t index, size_t end, const Profile& chip) {
  if (!isa::is_npu_word(words_[index])) {
    slots_[index].kind = Slot::Kind::a64;
    instructions_[index] = isa::a64::decode(words_[index]);
    return 1;
  }
  isa::Decoded decoded = isa::decode(std::span(words_).subspan(index, end - index));
  const size_t length = decoded.words;
  for (size_t i = index; i < index + length; ++i) slots_[i].kind = Slot::Kind::operand;
  slots_[index] = {Slot::Kind::npu, static_cast<uint32_t>(npu_sites_.size())};
  npu_sites_.push_back(site_of(std::move(decoded), chip));
  return length;
}

uint64_t Program::unplaced_gm_bytes(unsigned device) const {
  return gm_data_[device] == 0 ? extent(*image_, memory_map::kImageGm) : 0;
}

void Program::place_gm_data(unsigned device, uint64_t address, std::byte* content) {
  gm_data_[device] = address;
  copy_segments(*image_, memory_map::kImageGm, content);
}

}  // namespace kiln::emu
