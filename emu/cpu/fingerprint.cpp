#include "emu/cpu/fingerprint.h"

#include "emu/cpu/transfer.h"

namespace kiln::emu::cpu {
namespace {

// Of the aligned words that hold the bytes.
uint64_t hash_of_words(uint64_t address, const std::byte* memory, uint64_t bytes) {
  const std::byte* word = memory - address % 8;
  uint64_t sum = 0;
  for (uint64_t index = address / 8; index * 8 < address + bytes; ++index, word += 8) {
    sum += scramble(read_as<uint64_t>(word) + index * 0xd1342543de82ef95);
  }
  return sum;
}

}  // namespace

[[gnu::noinline]] void store_fingerprinted(uint64_t& fingerprint, uint64_t address,
                                           std::byte* memory, std::span<const std::byte> bytes) {
  fingerprint -= hash_of_words(address, memory, bytes.size());
  std::memcpy(memory, bytes.data(), bytes.size());
  fingerprint += hash_of_words(address, memory, bytes.size());
}

}  // namespace kiln::emu::cpu
