#include "tools/debugger/instructions.h"

#include <algorithm>

#include "isa/disassembler/disassembler.h"
#include "linker/listing.h"

namespace kiln::debugger {
namespace {

constexpr uint64_t kWordBytes = 4;
constexpr uint64_t kLongestInstruction = kWordBytes * 128;

}  // namespace

bool starts_instruction(const linker::Image& image, uint64_t address) {
  const auto holds = [&](const auto& range) {
    return range.begin <= address && address < range.end;
  };
  return address % kWordBytes == 0 && std::ranges::any_of(image.code, holds) &&
         !isa::is_operand_word(linker::words_of(image, {address, address + kWordBytes})[0]);
}

const linker::Symbol* function_around(const linker::Image& image, uint64_t address) {
  const auto found = std::ranges::find_if(image.symbols, [&](const linker::Symbol& symbol) {
    return symbol.is_function && address - symbol.address < symbol.bytes;
  });
  return found == image.symbols.end() ? nullptr : &*found;
}

std::vector<ListedInstruction> list_instructions(uint64_t address, uint64_t count, uint64_t end,
                                                 const Scope& scope) {
  Inspector& look = scope.look();
  const linker::Image& image = *scope.image();
  const isa::Disassembler disassembler(image.tiles);
  std::vector<ListedInstruction> all;
  while (all.size() < count && address < end) {
    const auto range =
        std::ranges::upper_bound(image.code, address, {}, &linker::AddressRange::end);
    if (range == image.code.end() || range->begin >= end) break;
    address = std::max(address, range->begin);
    const auto found = disassembler.read(
        linker::words_of(image, {address, std::min(range->end, address + kLongestInstruction)}),
        address);
    all.push_back({address, kWordBytes * found.words,
                   found.target
                       ? found.with_target(look.describe_address(scope.core, *found.target))
                       : found.text,
                   look.user_frames({address, look.core(scope.core).block.task})[0]});
    address += all.back().bytes;
  }
  return all;
}

std::vector<uint64_t> instructions_before(const linker::Image& image, uint64_t address,
                                          uint64_t count) {
  std::vector<uint64_t> found;
  if (image.code.empty()) return found;
  for (address = std::min(address, image.code.back().end);
       found.size() < count && address > image.code.front().begin;) {
    address -= kWordBytes;
    if (starts_instruction(image, address)) found.push_back(address);
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace kiln::debugger
