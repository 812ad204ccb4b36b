#include "emu/units/registers/recorder.h"

#include <fmt/core.h>

#include "linker/memory_map.h"

namespace kiln::emu::registers {
namespace {

constexpr size_t kMaxMicroOps = size_t{1} << 20;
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

Recorder::Recorder(Issue& issue) : issue_(issue), recording_(issue.state<Recording>()) {
  if (recording_.depth > 0) return;
  throw Fault(FindingKind::illegal,
              fmt::format("{} is outside a vector function", issue.mnemonic()),
              "put it between vf.begin and vf.end; in C++, in __VEC_SCOPE__ or in a function "
              "that asc_vf_call starts");
}

Slot Recorder::slot(Bank bank, uint64_t name) {
  const uint64_t key = name << 2 | index_of(bank);
  if (const auto found = recording_.slots.find(key); found != recording_.slots.end()) {
    return found->second;
  }
  check_name(bank, name);
  Slot& count = recording_.function.slots;
  if (count == kMaxSlots) {
    throw Fault(FindingKind::illegal,
                fmt::format("the vector function uses more than {} register variables", kMaxSlots),
                "split the function");
  }
  const bool predicate =
      bank == Bank::internal ? name == kScratchPredicate : bank == Bank::predicate;
  recording_.states.push_back({.predicate = predicate});
  recording_.slots.emplace(key, count);
  return count++;
}

MicroOp Recorder::start(Kind kind) const {
  const Type type = issue_.type() == Type::none ? Type::u8 : issue_.type();
  return {.kind = kind, .type = type, .lane = static_cast<uint8_t>(bytes_of(type))};
}

void Recorder::add(MicroOp op) {
  Function& function = recording_.function;
  if (function.ops.size() == kMaxMicroOps) {
    throw Fault(
        FindingKind::budget,
        fmt::format("the vector function has run {} instructions without ending", kMaxMicroOps),
        "look for an endless loop, or split the function");
  }
  const auto is_known = [&](Slot slot) {
    return slot == kNoSlot || (state(slot).predicate && state(slot).known);
  };
  op.known = op.dst != kNoSlot && state(op.dst).predicate && op.kind != Kind::load;
  for (const Slot source : op.sources()) op.known = op.known && is_known(source);
  op.mask_known = is_known(op.mask);
  if (op.touches_memory()) {
    function.data_dependent |=
        !op.mask_known || op.place.index_bytes != 0 || op.kind == Kind::append;
  }
  for (const Slot result : {op.dst, op.dst2}) {
    if (result == kNoSlot) continue;
    state(result).written = true;
    state(result).known = op.known;
  }
  const Origin origin = issue_.origin();
  op.pc = origin.pc;
  op.stack = origin.stack;
  function.ops.push_back(op);
}

void Recorder::set_constant(Slot to, const Register& value) {
  std::vector<Register>& constants = recording_.function.constants;
  if (constants.empty() || constants.back() != value) constants.push_back(value);
  add({.kind = Kind::constant, .dst = to, .scalar = constants.size() - 1});
}

}  // namespace kiln::emu::registers
