// Turns register instructions into micro-operations.
#pragma once

#include <optional>
#include <utility>

#include "emu/issue/issue.h"
#include "emu/units/registers/function.h"
#include "isa/table/registers.names.h"

namespace kiln::emu::registers {

enum class Bank : uint8_t { data, predicate, unaligned, internal };

// The names of Bank::internal.
enum Internal : uint8_t { kScratch, kScratch2, kScratchPredicate, kAr, kSqueezedBytes };

// A function while it is translated.
struct Draft {
  struct SlotState {
    uint64_t key = 0;         // its name and bank
    Slot original = kNoSlot;  // the register that it is a copy of, or itself
    bool predicate = false;
    bool written = false;
    bool known = false;                  // a predicate that does not depend on data
    std::optional<Origin> pending = {};  // for an unaligned-access register: not yet flushed
  };

  Function function;
  std::vector<Finding> findings;
  Origin origin;  // of the instruction in hand
  std::vector<SlotState> states;
  std::array<Slot, 256> likely_slot = {};  // by a hash of the key
};

inline unsigned element_bytes(const Issue& issue, size_t suffix = 0) {
  return bits_of(issue.type(suffix)) / 8;
}

// One register instruction's view of the draft.
class Translator {
 public:
  explicit Translator(Issue& issue) : issue_(issue), draft_(issue.state<Draft>()) {}

  [[nodiscard]] Draft::SlotState& state(Slot slot) const { return draft_.states[slot]; }
  [[nodiscard]] const Origin& origin() const { return draft_.origin; }

  // The register that an operand names.
  Slot named(Bank bank, isa::OperandName operand) { return slot(bank, issue_.operand(operand)); }
  Slot data(isa::OperandName operand) { return named(Bank::data, operand); }
  Slot predicate(isa::OperandName operand) { return named(Bank::predicate, operand); }
  Slot slot(Bank bank, uint64_t name) {
    const uint64_t key = name << 2 | index_of(bank);
    Slot& likely = draft_.likely_slot[key * 0x9e3779b97f4a7c15 >> 56];
    if (likely >= draft_.function.slots || state(likely).key != key) likely = find_slot(key);
    return likely;
  }

  // An operation on lanes of the instruction's type, or on bytes if it has none.
  [[nodiscard]] MicroOp start(Kind kind) const {
    const Type type = issue_.type() == Type::none ? Type::u8 : issue_.type();
    return {.kind = kind, .type = type, .lane = static_cast<uint16_t>(bits_of(type) / 8)};
  }
  void add(const MicroOp& made);
  void copy(Slot to, Slot from);
  void set_constant(Slot to, const Register& value);
  void report(Finding finding) { draft_.findings.push_back(std::move(finding)); }
  // After the last instruction.
  void finish();

 private:
  Slot find_slot(uint64_t key);

  Issue& issue_;
  Draft& draft_;
};

}  // namespace kiln::emu::registers
