#include "emu/machine/calling_convention.h"

#include <algorithm>
#include <cstring>

#include "emu/cpu/register_file.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "linker/memory_map.h"

namespace kiln::emu {

void load_globals(const linker::Image& image, std::byte* locals, bool untouched) {
  for (const linker::Segment& segment : image.segments) {
    if (!memory_map::kGlobals.contains(segment.address)) continue;
    std::byte* start = locals + local_offset(segment.address);
    if (!untouched) std::fill_n(start, segment.bytes, std::byte{});
    std::ranges::copy(segment.content, start);
  }
}

void pass_arguments(std::span<const Argument> arguments, RegisterFile& registers,
                    std::byte* locals) {
  constexpr unsigned kRegisters = 8;
  constexpr size_t kLargestInRegisters = 16;
  uint64_t sp = memory_map::kStack.end();
  const auto push = [&](std::span<const std::byte> bytes) {
    sp -= round_up(bytes.size(), 16);
    std::ranges::copy(bytes, locals + local_offset(sp));
    return sp;
  };
  unsigned integers = 0, reals = 0;
  std::vector<uint64_t> on_stack;
  for (const Argument& argument : arguments) {
    if (argument.kind == Argument::Kind::real) {
      if (reals < kRegisters) {
        registers.v[reals++] = {argument.bits, 0};
      } else {
        on_stack.push_back(argument.bits);
      }
      continue;
    }
    std::vector<uint64_t> words{argument.bits};
    if (argument.content.size() > kLargestInRegisters) {
      words = {push(argument.content)};
    } else if (!argument.content.empty()) {
      words.assign(ceil_div(argument.content.size(), 8), 0);
      std::memcpy(words.data(), argument.content.data(), argument.content.size());
    }
    if (integers + words.size() > kRegisters) {
      integers = kRegisters;
      on_stack.insert(on_stack.end(), words.begin(), words.end());
      continue;
    }
    for (const uint64_t word : words) registers.write(integers++, word);
  }
  registers.write(reg::kSp, push(std::as_bytes(std::span(on_stack))));
  registers.write(reg::kLink, memory_map::kExit);
}

}  // namespace kiln::emu
