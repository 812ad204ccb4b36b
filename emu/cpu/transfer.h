// The register side of a load or store, in three steps, so that its address is known before it
// happens: it may have to wait for other pipes or cores first.
#pragma once

#include <cstddef>
#include <cstring>

#include "emu/cpu/integer.h"

namespace kiln::emu::cpu {

inline constexpr size_t kMaxTransferBytes = 64;

[[gnu::always_inline]] inline uint64_t address_of(const Instruction& i, const RegisterFile& r) {
  if (i.indexing == isa::a64::Indexing::post) return r.x[i.n];
  return r.x[i.n] + (modified(register_m(i, r), i.modifier, i.amount, 64) ^ i.immediate);
}

template <class Value>
Value read_as(const std::byte* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

// Of 1, 2, 4 or 8 bytes, with no call to memcpy.
inline uint64_t read_integer(const std::byte* from, unsigned bytes) {
  if (bytes == 4) return read_as<uint32_t>(from);
  if (bytes == 8) return read_as<uint64_t>(from);
  return bytes == 1 ? read_as<uint8_t>(from) : read_as<uint16_t>(from);
}

inline void write_integer(std::byte* to, unsigned bytes, uint64_t value) {
  if (bytes == 4) {
    std::memcpy(to, &value, 4);
  } else if (bytes == 8) {
    std::memcpy(to, &value, 8);
  } else if (bytes == 1) {
    std::memcpy(to, &value, 1);
  } else {
    std::memcpy(to, &value, 2);
  }
}

[[gnu::always_inline]] inline void load_register(const Instruction& i, RegisterFile& r,
                                                 unsigned number, const std::byte* from) {
  if (i.simd) {
    r.v[number] = i.element == 16 ? read_as<RegisterFile::Vector>(from)
                                  : RegisterFile::Vector{read_integer(from, i.element), 0};
    return;
  }
  const uint64_t value = read_integer(from, i.element);
  r.x[number] = i.is_signed ? narrowed(extended(value, i.element * 8U), i.bits) : value;
}

[[gnu::always_inline]] inline void store_register(const Instruction& i, const RegisterFile& r,
                                                  unsigned number, std::byte* to) {
  if (i.element == 16) {
    std::memcpy(to, r.v[number].data(), 16);
  } else {
    write_integer(to, i.element, i.simd ? r.v[number][0] : r.x[number]);
  }
}

void load_structure(const Instruction& i, RegisterFile& r, const std::byte* from);
void store_structure(const Instruction& i, const RegisterFile& r, std::byte* to);

// Gives the `i.bytes` that a store writes.
[[gnu::always_inline]] inline void stored_bytes(const Instruction& i, const RegisterFile& r,
                                                std::byte* to) {
  if (i.opcode != Opcode::store) return store_structure(i, r, to);
  store_register(i, r, i.d, to);
  if (i.registers == 2) store_register(i, r, i.a, to + i.element);
}

// Where the base goes, if the access moves it.
inline uint64_t moved_base(const Instruction& i, const RegisterFile& r, uint64_t address) {
  return i.indexing == isa::a64::Indexing::post ? address + (r.x[i.m] ^ i.immediate) : address;
}

[[gnu::always_inline]] inline void finish_store(const Instruction& i, RegisterFile& r,
                                                uint64_t address) {
  r.x[i.status] = 0;
  if (i.indexing != isa::a64::Indexing::offset) r.x[i.n] = moved_base(i, r, address);
}

[[gnu::always_inline]] inline void finish_load(const Instruction& i, RegisterFile& r,
                                               uint64_t address, const std::byte* from) {
  if (i.opcode > Opcode::load) {
    load_structure(i, r, from);
  } else {
    load_register(i, r, i.d, from);
    if (i.registers == 2) load_register(i, r, i.a, from + i.element);
  }
  if (i.indexing != isa::a64::Indexing::offset) r.x[i.n] = moved_base(i, r, address);
}

}  // namespace kiln::emu::cpu
