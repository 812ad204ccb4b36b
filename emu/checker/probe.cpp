#include "emu/checker/probe.h"

#include <algorithm>
#include <cstring>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

// In every number format: zero, NaN or -1, and large values of both signs. A copy needs two.
constexpr uint8_t kPatterns[] = {0x00, 0xff, 0x77, 0xf6, 0x80};

std::vector<std::byte> gather(const Memories& memories, const Region& region) {
  std::vector<std::byte> bytes;
  bytes.reserve(region.bytes());
  const std::byte* base = region.empty() ? nullptr : memories.at(region);
  region.for_each_run([&](uint64_t start) {
    bytes.insert(bytes.end(), base + (start - region.base),
                 base + (start - region.base) + region.run);
  });
  return bytes;
}

void scatter(const Memories& memories, const Region& region, const std::vector<std::byte>& bytes) {
  const std::byte* next = bytes.data();
  std::byte* base = region.empty() ? nullptr : memories.at(region);
  region.for_each_run([&](uint64_t start) {
    std::memcpy(base + (start - region.base), next, region.run);
    next += region.run;
  });
}

void vary(std::byte* base, const Piece& input, uint8_t pattern) {
  std::byte* first = base + input.span.begin;
  if (input.bits == kAllBits) {
    std::memset(first, pattern, input.span.end - input.span.begin);
  } else {
    *first = (*first & ~std::byte{input.bits}) | (std::byte{pattern} & std::byte{input.bits});
  }
}

// One bit that varies makes its whole element undefined. With no element size, bits stand alone.
void add_changes(const Region& region, size_t access, const std::byte* changed, uint64_t element,
                 Pieces& outputs) {
  const bool by_bits = element == 0;
  if (by_bits) element = 1;
  region.for_each_run([&](uint64_t start) {
    const uint64_t offset = start - region.base;
    for (uint64_t at = 0; at < region.run; ++at) {
      if (changed[at] == std::byte{0}) continue;
      const uint8_t bits = by_bits ? static_cast<uint8_t>(changed[at]) : kAllBits;
      const uint64_t begin = offset + at / element * element;
      at = std::min(region.run, (at / element + 1) * element) - 1;
      const Piece* last = outputs.empty() ? nullptr : &outputs.back();
      if (last == nullptr || last->access != access || last->span.end != begin ||
          (last->bits & bits) != kAllBits) {
        outputs.push_back({access, {begin, begin}, bits});
      }
      outputs.back().span.end = offset + at + 1;
    }
    changed += region.run;
  });
}

}  // namespace

Pieces probe(Machine& machine, const Command& command, const Pieces& inputs) {
  const Payload& payload = *command.payload();
  const Accesses& accesses = payload.accesses;
  const Memories memories = machine.memories(command.origin.core);
  const auto* transfer = std::get_if<TransferWork>(&payload.work);
  const auto is_atomic = [](const Access& access) { return access.mode == Access::Mode::atomic; };
  const bool copies = transfer != nullptr && transfer->from != Space::l0c &&
                      std::ranges::none_of(accesses, is_atomic);

  using Bytes = std::vector<std::vector<std::byte>>;
  Bytes saved(accesses.size());
  Bytes first(accesses.size());
  Bytes changed(accesses.size());
  for (size_t i = 0; i < accesses.size(); ++i) saved[i] = gather(memories, accesses[i].region);
  for (const uint8_t pattern : std::span(kPatterns, copies ? 2 : std::size(kPatterns))) {
    for (const Piece& input : inputs)
      vary(memories.at(accesses[input.access].region), input, pattern);
    payload.action(memories);
    for (size_t i = 0; i < accesses.size(); ++i) {
      if (!accesses[i].writes()) continue;
      const std::vector<std::byte> result = gather(memories, accesses[i].region);
      if (first[i].empty()) first[i] = result;
      changed[i].resize(result.size());
      for (size_t at = 0; at < result.size(); ++at) changed[i][at] |= result[at] ^ first[i][at];
    }
    for (size_t i = 0; i < accesses.size(); ++i) scatter(memories, accesses[i].region, saved[i]);
  }

  // Comparisons make packed masks, and logic on those keeps their bits apart.
  const auto* vector = std::get_if<VectorWork>(&payload.work);
  const bool has_bits = std::ranges::any_of(inputs, [&](const Piece& input) {
    const uint64_t element = std::max<uint64_t>(1, bytes_of(accesses[input.access].format.type));
    return input.bits != kAllBits || input.span.begin % element != 0;
  });
  Pieces outputs;
  for (size_t i = 0; i < accesses.size(); ++i) {
    if (!accesses[i].writes()) continue;
    const Type type = accesses[i].format.type;
    const bool by_bits = copies || (vector != nullptr && vector->kind == VectorClass::compare) ||
                         (has_bits && is_integer(type)) ||
                         (std::holds_alternative<FixedWork>(payload.work) && bytes_of(type) == 1);
    add_changes(accesses[i].region, i, changed[i].data(),
                by_bits ? 0 : std::max<uint64_t>(1, bytes_of(type)), outputs);
  }
  return outputs;
}

bool changes_memory(Machine& machine, const Command& command) {
  const Payload& payload = *command.payload();
  if (!payload.action) return true;
  const Memories memories = machine.memories(command.origin.core);
  std::vector<std::pair<Region, std::vector<std::byte>>> saved;
  for (const Access& access : payload.accesses) {
    if (access.writes()) saved.emplace_back(access.region, gather(memories, access.region));
  }
  payload.action(memories);
  const bool changes = std::ranges::any_of(
      saved, [&](const auto& old) { return gather(memories, old.first) != old.second; });
  for (const auto& [region, bytes] : saved) scatter(memories, region, bytes);
  return changes;
}

}  // namespace kiln::emu::checker
