#include "emu/units/registers/recording.h"

#include <fmt/core.h>

#include "emu/units/registers/scalar_accesses.h"
#include "emu/units/registers/translator.h"
#include "isa/table/rows.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::registers {

// One for each row. Those that act at once are in control.cpp; the rest add micro-operations.
namespace row {
#define KILN_OP(opcode, level, identifier, ...) void identifier(Issue& issue);
#include "isa/table/registers.def"
#undef KILN_OP
}  // namespace row

namespace {

using isa::Row;
using isa::SpecialRegister;

constexpr std::array kTranslations = {
#define KILN_OP(opcode, level, identifier, ...) row::identifier,
#include "isa/table/registers.def"
#undef KILN_OP
};

constexpr bool acts_at_once(Row row) {
  return row == Row::vf_begin || row == Row::vf_end || row == Row::vf_passes || row == Row::vloop ||
         row == Row::vloop_next;
}

// For each row of the table, whether is_only_logged holds.
constexpr auto kOnlyLogged = [] {
  std::array<bool, index_of(Row::vf_begin) + kTranslations.size()> logged{};
  for (size_t i = index_of(Row::vf_begin); i < logged.size(); ++i) {
    const auto row = static_cast<Row>(i);
    logged[i] = !acts_at_once(row) && row != Row::vf_barrier && row != Row::vp_from_mask;
  }
  return logged;
}();

void make_room(Issue& issue, Log& log) {
  if (log.instructions == Log::kMaxInstructions) {
    translate(issue, false);  // an earlier fault says more
    throw Fault(FindingKind::budget,
                fmt::format("the vector function has run {} instructions without ending",
                            Log::kMaxInstructions),
                "look for an endless loop, or split the function");
  }
  log.words.resize(2 * log.used + 64 * Log::kMostWords);
}

void add_to_log(Issue& issue) {
  Log& log = recording_of(issue).log;
  if (!log.has_room()) make_room(issue, log);
  const isa::Instruction& instruction = issue.instruction();
  uint64_t* const operands =
      log.open(instruction, issue.origin(), issue.special(SpecialRegister::ctrl));
  size_t count = 0;
  for (; count < instruction.op->operands.size(); ++count) operands[count] = issue.operand(count);
  if (instruction.op->is(Row::vp_from_mask)) {
    operands[count++] = issue.special(SpecialRegister::mask_low);
    operands[count++] = issue.special(SpecialRegister::mask_high);
  }
  log.close(count);
}

// Gives the special registers their logged values for as long as it lives.
class PastRegisters {
 public:
  explicit PastRegisters(Issue& issue) : issue_(issue) {
    for (size_t i = 0; i < kNames.size(); ++i) present_[i] = issue.special(kNames[i]);
  }
  PastRegisters(const PastRegisters&) = delete;
  PastRegisters& operator=(const PastRegisters&) = delete;
  ~PastRegisters() {
    for (size_t i = 0; i < kNames.size(); ++i) issue_.special(kNames[i]) = present_[i];
  }

  void set(SpecialRegister name, uint64_t value) { issue_.special(name) = value; }

 private:
  static constexpr std::array kNames = {SpecialRegister::ctrl, SpecialRegister::mask_low,
                                        SpecialRegister::mask_high};

  Issue& issue_;
  std::array<uint64_t, kNames.size()> present_{};
};

// Gives the next entry.
const uint64_t* translate_entry(Issue& issue, const uint64_t* entry, Draft& draft,
                                PastRegisters& past) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): add_to_log wrote a pointer.
  const auto& instruction = *reinterpret_cast<const isa::Instruction*>(entry[0]);
  const uint64_t* next = entry + Log::kHeaderWords + instruction.op->operands.size();
  draft.origin.pc = static_cast<uint32_t>(entry[1]);
  draft.origin.stack = static_cast<StackId>(entry[1] >> 32);
  past.set(SpecialRegister::ctrl, entry[2]);
  if (instruction.op->is(Row::vp_from_mask)) {
    past.set(SpecialRegister::mask_low, *next++);
    past.set(SpecialRegister::mask_high, *next++);
  }
  Issue logged = issue.as(instruction, entry + Log::kHeaderWords);
  try {
    kTranslations[instruction.op->row - index_of(Row::vf_begin)](logged);
  } catch (Fault& fault) {
    fault.sites = {{draft.origin}};
    throw;
  }
  return next;
}

template <Row kRow>
void carry_out(Issue& issue) {
  if constexpr (acts_at_once(kRow)) {
    kTranslations[index_of(kRow) - index_of(Row::vf_begin)](issue);
  } else {
    add_to_log(issue);
    if constexpr (kRow == Row::vf_barrier) note_barrier(issue);
  }
}

}  // namespace

void Recording::clear() {
  log.used = log.instructions = 0;
  passes.clear();
  stored.clear();
  holds_scalar_stores = scalar_follows_v = false;
}

bool is_only_logged(const isa::Op& op) {
  return op.row < kOnlyLogged.size() && kOnlyLogged[op.row];
}

Recording& recording_of(Issue& issue) {
  auto& recording = issue.state<Recording>();
  if (recording.depth > 0) return recording;
  throw Fault(FindingKind::illegal,
              fmt::format("{} is outside a vector function", issue.mnemonic()),
              "put it between vf.begin and vf.end; in C++, in __VEC_SCOPE__ or in a function "
              "that asc_vf_call starts");
}

Translation translate(Issue& issue, bool complete) {
  auto& draft = issue.state<Draft>();
  const Log& log = issue.state<Recording>().log;
  draft = {};
  draft.origin = issue.origin();
  draft.function.ub_bytes = issue.chip().size_of(Space::ub);
  draft.function.ops.reserve(log.instructions);
  PastRegisters past(issue);
  for (const uint64_t* entry = log.words.data(); entry != log.words.data() + log.used;) {
    entry = translate_entry(issue, entry, draft, past);
  }
  if (complete) Translator(issue).finish();
  return {std::move(draft.function), std::move(draft.findings)};
}

}  // namespace kiln::emu::registers

namespace kiln::emu::behaviour {

#define KILN_OP(opcode, level, identifier, ...) \
  void identifier(Issue& issue) { registers::carry_out<isa::Row::identifier>(issue); }
#include "isa/table/registers.def"
#undef KILN_OP

}  // namespace kiln::emu::behaviour
