// The instructions that are part of the scalar unit: its cache and its special registers.
#include <algorithm>
#include <bit>
#include <cstring>

#include "emu/issue/issue.h"
#include "emu/issue/scalar_memory.h"
#include "emu/model/marker.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"
#include "isa/table/system.names.h"

namespace kiln::emu::behaviour {
namespace {

using Route = ScalarAccess::Route;

std::span<std::byte> low_bytes(uint64_t& value, const Access& access) {
  return std::as_writable_bytes(std::span(&value, 1)).first(access.region.run);
}

void load(Issue& issue, Access access, Route route) {
  if (!issue.memory().prepare(access)) return;
  uint64_t value = 0;
  issue.memory().transfer(access, low_bytes(value, access), route);
  issue.set_result(arg::value, value, &access.region);
}

enum class Update : uint8_t { add, min, max, exchange, cas };

uint64_t updated(Update operation, Type type, uint64_t old, uint64_t value, uint64_t expected) {
  const unsigned bits = bits_of(type);
  const bool smaller = is_float(type)      ? decode_number(type, value) < decode_number(type, old)
                       : is_unsigned(type) ? value < old
                                           : sign_extend(value, bits) < sign_extend(old, bits);
  switch (operation) {
    case Update::add:
      if (is_integer(type)) return old + value;
      return encode_number(type, decode_number(type, old) + decode_number(type, value));
    case Update::min:
      return smaller ? value : old;
    case Update::max:
      return smaller ? old : value;
    case Update::cas:
      return old == expected ? value : old;
    default:
      return value;
  }
}

// Gives the old value.
uint64_t update(Issue& issue, const Access& access, Update operation, uint64_t operand,
                uint64_t expected) {
  ScalarMemory& memory = issue.memory();
  uint64_t old = 0;
  const Cycle round_trip = memory.read_for_update(access, low_bytes(old, access));
  uint64_t value = updated(operation, issue.type(), old, operand, expected);
  memory.transfer(access, low_bytes(value, access), Route::bypass);
  issue.spend(round_trip);
  return old;
}

}  // namespace

void dcci(Issue& issue) {
  ScalarMemory& memory = issue.memory();
  if (memory.await_turn()) memory.clean_line(issue.gm_address(issue.operand(arg::address)));
}

void dcci_all(Issue& issue) {
  ScalarMemory& memory = issue.memory();
  if (memory.await_turn()) memory.clean_cache();
}

void dci_all(Issue& issue) {
  ScalarMemory& memory = issue.memory();
  if (memory.await_turn()) memory.drop_cache();
}

void dcache_preload(Issue& issue) {
  ScalarMemory& memory = issue.memory();
  if (memory.await_turn()) memory.preload_line(issue.gm_address(issue.operand(arg::address)));
}

// Stores to UB are done at once, so only the scopes that cover GM have anything to wait for.
void dsb(Issue& issue) {
  constexpr uint64_t kScopeDdr = 1;
  ScalarMemory& memory = issue.memory();
  if (issue.operand(arg::scope) <= kScopeDdr && memory.await_turn()) memory.fence();
}

void load_bypass(Issue& issue) {
  load(issue, {{Space::gm, issue.operand(arg::address), bytes_of(issue.type())}}, Route::bypass);
}

void load_status(Issue& issue) {
  load(issue, {{Space::status, issue.operand(arg::offset), 8}}, Route::direct);
}

void store_bypass(Issue& issue) {
  auto [value, address] = issue.operands(arg::value, arg::address);
  Access access{{Space::gm, address, bytes_of(issue.type())}, Access::Mode::write};
  ScalarMemory& memory = issue.memory();
  if (memory.prepare(access)) memory.transfer(access, low_bytes(value, access), Route::bypass);
}

void scalar_atomic(Issue& issue) {
  Access access{{Space::gm, issue.operand(arg::address), bytes_of(issue.type())},
                Access::Mode::atomic};
  if (!issue.memory().prepare(access)) return;
  const uint64_t old =
      update(issue, access, static_cast<Update>(issue.operand(arg::operation)),
             issue.number(arg::value, issue.type()), issue.number(arg::expected, issue.type()));
  issue.set_result(arg::old, old, &access.region);
}

void store_atomic(Issue& issue) {
  Access access{{Space::gm, issue.operand(arg::address), bytes_of(issue.type())},
                Access::Mode::atomic};
  if (issue.memory().prepare(access))
    update(issue, access, Update::add, issue.number(arg::value, issue.type()), 0);
}

void sreg_set(Issue& issue) {
  const auto [name, value] = issue.operands(arg::register_, arg::value);
  issue.set_special(static_cast<isa::SpecialRegister>(name), value);
}

void sreg_get(Issue& issue) {
  issue.set_result(arg::value,
                   issue.special(static_cast<isa::SpecialRegister>(issue.operand(arg::register_))));
}

void core_info(Issue& issue) {
  constexpr uint64_t kFactBlock = 0;
  if (issue.operand(arg::fact) == kFactBlock) issue.mark({.kind = Marker::Kind::identity});
  issue.set_result(arg::value, issue.core_fact(issue.operand(arg::fact)));
}

}  // namespace kiln::emu::behaviour
