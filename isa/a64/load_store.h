// A64 loads and stores, decoded so that the address is known before the access happens: it may
// have to wait for other pipes or cores first.
#pragma once

#include <cstdint>
#include <optional>

namespace kiln::isa {

struct LoadStore {
  enum class Indexing : uint8_t { offset, pre, post, by_register };
  static constexpr uint8_t kNone = 0xff;

  int32_t offset = 0;
  uint8_t base = 0;
  uint8_t first = 0;  // the registers transferred
  uint8_t second = kNone;
  uint8_t status = kNone;  // of an exclusive store
  uint8_t index = 0;
  uint8_t extend = 0;
  uint8_t shift = 0;
  uint8_t element_bytes = 0;  // for each register
  uint8_t bytes = 0;
  uint8_t sign_extends_to = 0;  // bits
  Indexing indexing = Indexing::offset;
  bool stores = false;
  bool simd = false;
  bool structure = false;  // ld1 to st4: the engine moves the lanes
};

// Nothing for other instructions, literal loads and prefetches included.
std::optional<LoadStore> decode_load_store(uint32_t word);

}  // namespace kiln::isa
