#include "tools/migrate/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/support/arithmetic.h"

namespace kiln::migrate {
namespace {

constexpr unsigned kMaxCallDepth = 6;

std::vector<uint32_t> words_of(const linker::Image& image, const linker::AddressRange& range) {
  for (const linker::Segment& segment : image.segments) {
    const uint64_t offset = range.begin - segment.address;
    if (offset >= segment.content.size()) continue;
    const uint64_t bytes = std::min(range.end - range.begin, segment.content.size() - offset);
    std::vector<uint32_t> words(bytes / 4);
    if (!words.empty()) std::memcpy(words.data(), &segment.content[offset], words.size() * 4);
    return words;
  }
  return {};
}

bool is_branch_or_call(uint32_t word) { return bit_field(word, 26, 5) == 0b00101; }

}  // namespace

Listing::Listing(linker::ImagePtr image) : image_(std::move(image)), map_(image_) {
  for (const linker::AddressRange& range : image_->code) {
    const std::vector<uint32_t> words = words_of(*image_, range);
    for (size_t i = 0; i < words.size(); ++i) {
      const uint64_t pc = range.begin + 4 * i;
      if (is_branch_or_call(words[i])) {
        calls_.emplace(pc + static_cast<uint64_t>(4 * sign_extend(words[i], 26)), pc);
      }
      if (!isa::is_npu_word(words[i])) continue;
      isa::Decoded decoded = isa::decode(std::span(words).subspan(i));
      if (decoded.error.empty()) instructions_[pc].instruction = std::move(decoded.instruction);
      i += decoded.words - 1;
    }
  }
  for (auto& [pc, listed] : instructions_) {
    const auto& frames = map_.frames(pc);
    listed.in_library = !frames.empty() && frames[0].library;
    add_user_lines(pc, 0, listed.lines);
    if (!listed.lines.empty()) continue;
    listed.lines.push_back(frames.empty() ? Line{fmt::format("pc {:#x}", pc)}
                                          : Line{frames.back().file, frames.back().line});
  }
}

void Listing::add_user_lines(uint64_t pc, unsigned depth, std::vector<Line>& lines) const {
  for (const linker::SourceFrame& frame : map_.frames(pc)) {
    if (frame.line == 0 || frame.library) continue;
    const Line line{frame.file, frame.line};
    if (std::ranges::find(lines, line) == lines.end()) lines.push_back(line);
    return;
  }
  const auto function = std::ranges::find_if(image_->symbols, [pc](const linker::Symbol& symbol) {
    return symbol.is_function && pc - symbol.address < symbol.bytes;
  });
  if (function == image_->symbols.end() || depth == kMaxCallDepth) return;
  const auto [first, last] = calls_.equal_range(function->address);
  for (auto call = first; call != last; ++call) {
    if (call->second - function->address >= function->bytes) {
      add_user_lines(call->second, depth + 1, lines);
    }
  }
}

}  // namespace kiln::migrate
