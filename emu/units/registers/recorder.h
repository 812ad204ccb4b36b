// The vector function that a core is in the middle of.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "emu/issue/issue.h"
#include "emu/units/registers/function.h"

namespace kiln::emu::registers {

enum class Bank : uint8_t { data, predicate, unaligned, internal };

// The names of Bank::internal.
enum Internal : uint8_t { kScratch, kScratch2, kScratchPredicate, kAr, kSqueezedBytes };

struct Recording {
  struct SlotState {
    bool predicate = false;
    bool written = false;
    bool known = true;                   // for a predicate: does not depend on data
    std::optional<Origin> pending = {};  // for an unaligned-access register: not yet flushed
  };

  unsigned depth = 0;  // a function called from another is part of it
  Function function;
  std::unordered_map<uint64_t, Slot> slots;
  std::vector<SlotState> states;
  std::vector<uint64_t> loops;  // passes left
  std::map<std::array<uint64_t, 3>, uint64_t> shared_tables;
};

// One register instruction's view of the recording.
class Recorder {
 public:
  // Throws Fault outside a vector function.
  explicit Recorder(Issue& issue);

  [[nodiscard]] Recording& recording() const { return recording_; }
  [[nodiscard]] Recording::SlotState& state(Slot slot) const { return recording_.states[slot]; }

  // The register that an operand names.
  Slot named(Bank bank, size_t operand) { return slot(bank, issue_.operand(operand)); }
  Slot data(size_t operand) { return named(Bank::data, operand); }
  Slot predicate(size_t operand) { return named(Bank::predicate, operand); }
  Slot slot(Bank bank, uint64_t name);

  // An operation on lanes of the instruction's type, or on bytes if it has none.
  [[nodiscard]] MicroOp start(Kind kind) const;
  void add(MicroOp op);
  void copy(Slot to, Slot from) { add({.kind = Kind::move, .free = true, .dst = to, .a = from}); }
  void set_constant(Slot to, const Register& value);

  // The position in `tables` of the one that `key` stands for, made on first use.
  template <class Table, class Make>
  uint64_t shared(std::vector<Table>& tables, std::array<uint64_t, 3> key, Make make) {
    const auto [entry, fresh] = recording_.shared_tables.try_emplace(key, tables.size());
    if (fresh) tables.push_back(make());
    return entry->second;
  }

 private:
  Issue& issue_;
  Recording& recording_;
};

}  // namespace kiln::emu::registers
