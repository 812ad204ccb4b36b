#include "emu/units/registers/translator.h"

#include <fmt/core.h>

#include <algorithm>

#include "linker/memory_map.h"

namespace kiln::emu::registers {
namespace {

constexpr Slot kMaxSlots = 4096;
constexpr std::array<uint64_t, 3> kBankSizes = {32, 8, 4};

void check_name(Bank bank, uint64_t name) {
  if (bank == Bank::internal || name < kBankSizes[index_of(bank)]) return;
  if (memory_map::kStack.contains(name) || memory_map::kGlobals.contains(name)) return;
  const char letter = "zpu"[index_of(bank)];
  throw Fault(FindingKind::illegal, fmt::format("there is no register {}{}", letter, name),
              fmt::format("use {0}0 to {0}{1}", letter, kBankSizes[index_of(bank)] - 1));
}

}  // namespace

Slot Translator::find_slot(uint64_t key) {
  std::vector<Draft::SlotState>& states = draft_.states;
  const auto found = std::ranges::find(states, key, &Draft::SlotState::key);
  if (found != states.end()) return static_cast<Slot>(found - states.begin());
  const auto bank = static_cast<Bank>(key & 3);
  const uint64_t name = key >> 2;
  check_name(bank, name);
  Slot& count = draft_.function.slots;
  if (count == kMaxSlots) {
    throw Fault(FindingKind::illegal,
                fmt::format("the vector function uses more than {} register variables", kMaxSlots),
                "split the function");
  }
  const bool predicate =
      bank == Bank::internal ? name == kScratchPredicate : bank == Bank::predicate;
  states.push_back({.key = key, .original = count, .predicate = predicate, .known = predicate});
  return count++;
}

void Translator::add(const MicroOp& made) {
  Function& function = draft_.function;
  MicroOp& op = function.ops.emplace_back(made);
  const auto is_known = [&](Slot slot) { return slot == kNoSlot || state(slot).known; };
  op.known = op.dst != kNoSlot && state(op.dst).predicate && op.kind != Kind::load &&
             std::ranges::all_of(op.sources(), is_known);
  op.mask_known = is_known(op.mask);
  if (op.touches_memory()) {
    function.data_dependent |=
        !op.mask_known || op.place.index_bytes != 0 || op.kind == Kind::append;
    op.original = op.stores() && op.moved != kNoSlot ? state(op.moved).original : op.moved;
  }
  for (const Slot result : {op.dst, op.dst2}) {
    if (result == kNoSlot) continue;
    Draft::SlotState& now = state(result);
    now.original = result;
    now.written = true;
    now.known = op.known;
  }
  op.pc = static_cast<uint32_t>(draft_.origin.pc);
  op.stack = draft_.origin.stack;
}

void Translator::copy(Slot to, Slot from) {
  const Slot original = state(from).original;
  add({.kind = Kind::move, .free = true, .dst = to, .a = from});
  state(to).original = original;
}

void Translator::set_constant(Slot to, const Register& value) {
  std::vector<Register>& constants = draft_.function.constants;
  if (constants.empty() || constants.back() != value) constants.push_back(value);
  add({.kind = Kind::constant, .dst = to, .scalar = constants.size() - 1});
}

void Translator::finish() {
  if (const Slot ar = slot(Bank::internal, kAr); state(ar).written) {
    add({.kind = Kind::store,
         .free = true,
         .a = ar,
         .place = {.address = kArStatusOffset, .lanes = 8, .space = Space::status}});
  }
  for (const Draft::SlotState& held : draft_.states) {
    if (!held.pending) continue;
    report({.kind = FindingKind::lost_write,
            .message = "the last bytes of this unaligned store are still in their register "
                       "when the vector function ends",
            .fix = "add `vstore.flush`; in Ascend C, StoreUnAlignPost",
            .sites = {{*held.pending}}});
  }
}

}  // namespace kiln::emu::registers
