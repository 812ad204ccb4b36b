#include "emu/cpu/program.h"

#include <fmt/core.h>

#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using memory_map::kCode;
using Kind = Slot::Kind;

constexpr uint32_t kNop = 0xd503201f;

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

bool does_nothing(uint32_t word) {
  const bool hint = (word & 0xfffff01f) == 0xd503201f;
  const bool isb_or_clrex = (word & 0xfffff07f) == 0xd503305f;
  const bool prefetch = (word & 0xfec00000) == 0xf8800000 || (word & 0xff000000) == 0xd8000000;
  return hint || isb_or_clrex || prefetch;
}

// Firmware has no exceptions and no system registers but the flags and the float modes.
Kind classify(uint32_t word) {
  if ((word & 0xfc000000) == 0x94000000 || (word & 0xfffffc1f) == 0xd63f0000) return Kind::call;
  if ((word & 0xfffffc1f) == 0xd65f0000) return Kind::ret;
  if ((word & 0xfffffc1f) == 0xd61f0000) return Kind::plain;
  if ((word & 0xfffff0df) == 0xd503309f) return Kind::fence;
  const uint32_t moved = word & 0xffdfffe0;
  if (moved == 0xd51b4200 || moved == 0xd51b4400 || moved == 0xd51b4420) return Kind::plain;
  const bool literal_load = (word & 0x3b000000) == 0x18000000;
  const bool other_access = (word & 0x0a000000) == 0x08000000 && !literal_load;
  return (word & 0xfc000000) == 0xd4000000 || other_access ? Kind::illegal : Kind::plain;
}

NpuSite site_of(isa::Decoded decoded, const Profile& chip) {
  NpuSite site{std::move(decoded.instruction), {}, {}};
  if (!decoded.error.empty()) {
    site.fault.emplace(FindingKind::illegal, "illegal instruction: " + decoded.error,
                       "check the word, or rebuild the image with this version of Kiln");
    return site;
  }
  site.mnemonic = isa::full_mnemonic(site.instruction);
  if (const std::string* replacement = chip.lacks.find(site.instruction)) {
    site.fault.emplace(FindingKind::unsupported,
                       fmt::format("{} does not have {}", chip.name, site.mnemonic), *replacement);
  }
  return site;
}

}  // namespace

Program::Program(linker::ImagePtr image, const Profile& chip, Engine::Hook hook, void* client)
    : image_(std::move(image)),
      words_(ceil_div(extent(*image_, kCode), 4)),
      slots_(words_.size()),
      globals_bytes_(extent(*image_, memory_map::kGlobals)) {
  copy_segments(*image_, kCode, reinterpret_cast<std::byte*>(words_.data()));
  std::vector<uint32_t> for_engine = words_;
  for (const linker::AddressRange& range : image_->code) {
    const size_t end = std::min<size_t>((range.end - kCode.base) / 4, words_.size());
    for (size_t index = (range.begin - kCode.base) / 4; index < end;) {
      index += decode(index, end, chip, for_engine);
    }
  }
  engine_ = std::make_unique<Engine>(for_engine, hook, client);
}

size_t Program::decode(size_t index, size_t end, const Profile& chip,
                       std::vector<uint32_t>& for_engine) {
  const uint32_t word = words_[index];
  if (isa::is_npu_word(word)) {
    isa::Decoded decoded = isa::decode(std::span(words_).subspan(index, end - index));
    const size_t length = decoded.words;
    for (size_t i = index; i < index + length; ++i) {
      slots_[i].kind = Kind::operand;
      for_engine[i] = kNop;
    }
    slots_[index] = {Kind::npu, static_cast<uint32_t>(npu_sites_.size())};
    npu_sites_.push_back(site_of(std::move(decoded), chip));
    return length;
  }
  if (const auto access = isa::decode_load_store(word)) {
    slots_[index] = {Kind::load_store, static_cast<uint32_t>(load_stores_.size())};
    load_stores_.push_back(*access);
    if (!access->structure) for_engine[index] = kNop;
    return 1;
  }
  const Kind kind = does_nothing(word) ? Kind::plain : classify(word);
  slots_[index].kind = kind;
  if (does_nothing(word) || kind == Kind::fence || kind == Kind::illegal) for_engine[index] = kNop;
  return 1;
}

const std::byte* Program::constants(uint64_t address, uint64_t bytes) const {
  const uint64_t offset = address - kCode.base;
  const uint64_t size = words_.size() * 4;
  if (offset > size || bytes > size - offset) return nullptr;
  return reinterpret_cast<const std::byte*>(words_.data()) + offset;
}

uint64_t Program::unplaced_gm_bytes(unsigned device) const {
  return gm_data_[device] == 0 ? extent(*image_, memory_map::kImageGm) : 0;
}

void Program::place_gm_data(unsigned device, uint64_t address, std::byte* content) {
  gm_data_[device] = address;
  copy_segments(*image_, memory_map::kImageGm, content);
}

}  // namespace kiln::emu
