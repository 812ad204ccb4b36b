// The instructions that are part of the scalar unit: its cache and its special registers.
#include <algorithm>
#include <bit>
#include <cstring>

#include "emu/issue/issue.h"
#include "emu/machine/scalar_unit.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::behaviour {
namespace {

using Route = ScalarAccess::Route;

uint64_t line_operand(const Issue& issue) {
  const ScalarUnit& unit = issue.scalar_unit();
  return unit.program().gm_address(issue.operand(0) & ~memory_map::kBypassL2,
                                   unit.task().launch.device);
}

std::span<std::byte> low_bytes(uint64_t& value, const Access& access) {
  return std::as_writable_bytes(std::span(&value, 1)).first(access.region.run);
}

void give_loaded(Issue& issue, const Access& access, uint64_t value) {
  issue.set_result(0, value);
  issue.scalar_unit().note_result(static_cast<unsigned>(issue.instruction().arguments[0].value),
                                  &access.region);
}

void load(Issue& issue, Access access, Route route) {
  if (!issue.scalar_unit().prepare(access)) return;
  uint64_t value = 0;
  issue.scalar_unit().transfer(access, low_bytes(value, access), route);
  give_loaded(issue, access, value);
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
  ScalarUnit& unit = issue.scalar_unit();
  uint64_t old = 0;
  const Cycle round_trip = unit.cache().direct(access.region.base, low_bytes(old, access), false);
  uint64_t value = updated(operation, issue.type(), old, operand, expected);
  unit.transfer(access, low_bytes(value, access), Route::bypass);
  unit.spend(round_trip);
  return old;
}

}  // namespace

void dcci(Issue& issue) {
  ScalarUnit& unit = issue.scalar_unit();
  if (unit.catch_up()) unit.spend(unit.cache().clean(line_operand(issue)));
}

void dcci_all(Issue& issue) {
  ScalarUnit& unit = issue.scalar_unit();
  if (unit.catch_up()) unit.spend(unit.cache().clean_all());
}

void dcache_preload(Issue& issue) {
  ScalarUnit& unit = issue.scalar_unit();
  if (unit.catch_up()) unit.spend(unit.cache().preload(line_operand(issue)));
}

// Stores to UB are done at once, so only the scopes that cover GM have anything to wait for.
void dsb(Issue& issue) {
  constexpr uint64_t kScopeDdr = 1;
  ScalarUnit& unit = issue.scalar_unit();
  if (issue.operand(0) <= kScopeDdr && unit.catch_up()) unit.fence();
}

void load_bypass(Issue& issue) {
  load(issue, {{Space::gm, issue.operand(1), bytes_of(issue.type())}}, Route::bypass);
}

void load_status(Issue& issue) {
  load(issue, {{Space::status, issue.operand(1), 8}}, Route::direct);
}

void store_bypass(Issue& issue) {
  auto [value, address] = issue.operands<2>();
  Access access{{Space::gm, address, bytes_of(issue.type())}, Access::Mode::write};
  ScalarUnit& unit = issue.scalar_unit();
  if (unit.prepare(access)) unit.transfer(access, low_bytes(value, access), Route::bypass);
}

void scalar_atomic(Issue& issue) {
  Access access{{Space::gm, issue.operand(2), bytes_of(issue.type())}, Access::Mode::atomic};
  if (!issue.scalar_unit().prepare(access)) return;
  give_loaded(issue, access,
              update(issue, access, static_cast<Update>(issue.operand(1)),
                     issue.number(3, issue.type()), issue.number(4, issue.type())));
}

void store_atomic(Issue& issue) {
  Access access{{Space::gm, issue.operand(0), bytes_of(issue.type())}, Access::Mode::atomic};
  if (issue.scalar_unit().prepare(access))
    update(issue, access, Update::add, issue.number(1, issue.type()), 0);
}

void sreg_set(Issue& issue) {
  const auto [name, value] = issue.operands<2>();
  issue.special(static_cast<isa::SpecialRegister>(name)) = value;
  issue.scalar_unit().chip().tell(&Observer::on_special_write, issue.origin(),
                                  static_cast<uint8_t>(name));
}

void sreg_get(Issue& issue) {
  issue.set_result(0, issue.special(static_cast<isa::SpecialRegister>(issue.operand(1))));
}

void core_info(Issue& issue) {
  issue.set_result(0, core_fact(issue.scalar_unit(), issue.operand(1)));
}

}  // namespace kiln::emu::behaviour
