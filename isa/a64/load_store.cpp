#include "isa/a64/load_store.h"

#include "isa/support/arithmetic.h"

namespace kiln::isa {
namespace {

using Indexing = LoadStore::Indexing;

uint8_t field(uint32_t word, unsigned low, unsigned width) {
  return static_cast<uint8_t>(bit_field(word, low, width));
}
uint8_t power(unsigned exponent) { return static_cast<uint8_t>(1U << exponent); }

bool single(uint32_t word, LoadStore& access) {
  const unsigned opc = field(word, 22, 2);
  unsigned scale = field(word, 30, 2);
  if (access.simd && opc >= 2) {
    if (scale != 0) return false;
    scale = 4;
  } else if (opc >= 2) {
    if (scale + opc > 4) return false;
    access.stores = false;
    access.sign_extends_to = opc == 2 ? 64 : 32;
  }
  access.bytes = access.element_bytes = power(scale);
  const unsigned form = field(word, 10, 2);
  if (field(word, 24, 1) != 0) {
    access.offset = static_cast<int32_t>(bit_field(word, 10, 12) << scale);
  } else if (field(word, 21, 1) == 0) {
    access.offset = static_cast<int32_t>(sign_extend(word >> 12, 9));
    access.indexing = form == 1 ? Indexing::post : form == 3 ? Indexing::pre : Indexing::offset;
  } else {
    access.indexing = Indexing::by_register;
    access.index = field(word, 16, 5);
    access.extend = field(word, 13, 3);
    access.shift = static_cast<uint8_t>(field(word, 12, 1) * scale);
    return form == 2 && (access.extend & 2) != 0;
  }
  return true;
}

bool pair(uint32_t word, LoadStore& access) {
  const unsigned opc = field(word, 30, 2);
  const unsigned form = field(word, 23, 2);
  if (opc == 3 || (!access.simd && opc == 1 && access.stores)) return false;
  const unsigned scale = 2 + (access.simd ? opc : opc / 2);
  if (!access.simd && opc == 1) access.sign_extends_to = 64;
  access.second = field(word, 10, 5);
  access.element_bytes = power(scale);
  access.bytes = power(scale + 1);
  access.offset = static_cast<int32_t>(sign_extend(word >> 15, 7) * access.element_bytes);
  access.indexing = form == 1 ? Indexing::post : form == 3 ? Indexing::pre : Indexing::offset;
  return true;
}

// No other thread shares a core's cache, so an exclusive store always succeeds.
bool exclusive(uint32_t word, LoadStore& access) {
  if (field(word, 21, 1) != 0) return false;
  access.bytes = access.element_bytes = power(field(word, 30, 2));
  if (access.stores && field(word, 23, 1) == 0) access.status = field(word, 16, 5);
  return true;
}

bool structure(uint32_t word, LoadStore& access) {
  access.structure = true;
  if (field(word, 23, 1) != 0) access.indexing = Indexing::post;
  if (field(word, 24, 1) == 0) {
    constexpr uint8_t kRegisters[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    access.bytes = static_cast<uint8_t>(kRegisters[field(word, 12, 4)] * 8 << field(word, 30, 1));
    return access.bytes != 0;
  }
  unsigned scale = field(word, 14, 2);
  if (scale == 3) {
    scale = field(word, 10, 2);
  } else if (scale == 2) {
    scale += field(word, 10, 1);
  }
  access.bytes = static_cast<uint8_t>((field(word, 13, 1) * 2 + field(word, 21, 1) + 1) << scale);
  return true;
}

}  // namespace

std::optional<LoadStore> decode_load_store(uint32_t word) {
  LoadStore access{.base = field(word, 5, 5),
                   .first = field(word, 0, 5),
                   .stores = field(word, 22, 1) == 0,
                   .simd = field(word, 26, 1) != 0};
  const bool known = (word & 0x3a000000) == 0x38000000   ? single(word, access)
                     : (word & 0x3a000000) == 0x28000000 ? pair(word, access)
                     : (word & 0x3f000000) == 0x08000000 ? exclusive(word, access)
                     : (word & 0xbe000000) == 0x0c000000 ? structure(word, access)
                                                         : false;
  return known ? std::optional(access) : std::nullopt;
}

}  // namespace kiln::isa
