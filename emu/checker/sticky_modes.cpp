#include "emu/checker/sticky_modes.h"

#include <fmt/core.h>

#include <bit>

#include "emu/machine/machine.h"
#include "emu/machine/state.h"
#include "isa/support/text.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::checker {
namespace {

using isa::SpecialRegister;

// The modes that a later kernel relies on without setting them.
struct StickyMode {
  SpecialRegister special;
  Pipe user;  // whose commands it changes
  const char* what;
  const char* remedy;
};
constexpr StickyMode kStickyModes[] = {
    {SpecialRegister::atomic_op, Pipe::mte3, "atomic mode on", "turn it off"},
    {SpecialRegister::mask_mode, Pipe::v, "the vector mask in counter mode",
     "go back to normal mode"},
    {SpecialRegister::mask_low, Pipe::v, "a changed vector mask", "set the mask to all ones"},
    {SpecialRegister::mask_high, Pipe::v, "a changed vector mask", "set the mask to all ones"},
    {SpecialRegister::loop_in_size, Pipe::mte2, "loop mode on for copies in", "reset loop mode"},
    {SpecialRegister::loop_out_size, Pipe::mte3, "loop mode on for copies out", "reset loop mode"},
    {SpecialRegister::loop_l1_size, Pipe::mte2, "loop mode on for copies to L1", "reset loop mode"},
    {SpecialRegister::l1_boundary, Pipe::mte1, "the L1 boundary set", "set it to 0"},
};

// The bits of CTRL that change results. The vendor's start-up code keeps the first as it finds it.
constexpr uint64_t kOverflowBit = uint64_t{1} << 48;
constexpr uint64_t kControlModes = kOverflowBit | uint64_t{0b11} << 46 | uint64_t{1} << 50 |
                                   uint64_t{1} << 53 | uint64_t{0b11} << 59;

constexpr uint64_t special_bit(SpecialRegister special) { return uint64_t{1} << index_of(special); }

// Whoever sets one half of the mask has thought of the other.
uint64_t with_its_other_half(SpecialRegister special) {
  const uint64_t halves =
      special_bit(SpecialRegister::mask_low) | special_bit(SpecialRegister::mask_high);
  return (special_bit(special) & halves) != 0 ? halves : special_bit(special);
}

uint64_t value_of(const Machine& machine, CoreId core, SpecialRegister special) {
  return machine.state().cores[core].special[index_of(special)];
}

bool is_neutral(SpecialRegister special, uint64_t value) {
  constexpr uint64_t kOneByOne = 1 | uint64_t{1} << 21;
  const bool is_loop_size = special == SpecialRegister::loop_in_size ||
                            special == SpecialRegister::loop_out_size ||
                            special == SpecialRegister::loop_l1_size;
  if (is_loop_size) return (value & ~kOneByOne) == 0;
  return value == isa::kSpecialRegisterResets[index_of(special)];
}

Finding mode_left(const std::string& what, const char* remedy, const Origin& writer,
                  const Origin& exit, Cycle cycle) {
  return {
      .kind = FindingKind::state,
      .severity = Severity::warning,
      .message = "the kernel ends with " + what + ", and the next kernel on this core inherits it",
      .fix = fmt::format("{} before {{1}}", remedy),
      .sites = {{writer, "last set here"}, {exit, "the kernel ends"}},
      .notes = {"the next TPipe or InitSocState resets it; this is an error once a kernel runs "
                "with it"},
      .cycle = cycle,
      .provisional = true};
}

void make_error(Finding& finding) {
  finding.severity = Severity::error;
  finding.provisional = false;
  finding.blame = Blame::anyone;
  finding.notes.clear();
}

}  // namespace

void StickyModes::begin_block(const Machine& machine, CoreId core) {
  control_at_start_ = value_of(machine, core, SpecialRegister::ctrl);
  overflow_settings_ = 0;
}

void StickyModes::check_inherited(Machine& machine, const Command& command) {
  std::erase_if(left_, [&](Left& left) {
    const StickyMode& mode = kStickyModes[left.mode];
    if ((written_ & with_its_other_half(mode.special)) != 0) return true;
    // A vector function has masks of its own.
    if (command.origin.pipe != mode.user ||
        std::holds_alternative<FixedWork>(command.payload()->work)) {
      return false;
    }
    make_error(left.finding);
    left.finding.sites.push_back({command.origin, "a later block runs with it"});
    machine.report(left.finding);
    return true;
  });
}

void StickyModes::check_control(Machine& machine, const Origin& exit, Cycle cycle) const {
  const uint64_t value = value_of(machine, exit.core, SpecialRegister::ctrl);
  const uint64_t reset = isa::kSpecialRegisterResets[index_of(SpecialRegister::ctrl)];
  const uint64_t changed = (value ^ control_at_start_) & (value ^ reset) & kControlModes;
  if (overflow_settings_ == 1) {
    Finding finding = mode_left(fmt::format("CTRL[48] changed to {}", value >> 48 & 1),
                                "put back the value that it had", overflow_setter_, exit, cycle);
    make_error(finding);
    if (((value ^ control_at_start_) & kOverflowBit) == 0) {
      finding.notes = {"this run began in that mode too, but the host may choose the other"};
    }
    return machine.report(std::move(finding));
  }
  if (changed == 0) return;
  const bool outlasts_start_up = (changed & kOverflowBit) != 0;
  const int bit = std::countr_zero(outlasts_start_up ? kOverflowBit : changed);
  Finding finding =
      mode_left(fmt::format("CTRL[{}] changed to {}", bit, value >> bit & 1),
                "put its old value back", writers_[index_of(SpecialRegister::ctrl)], exit, cycle);
  finding.notes.clear();
  if (outlasts_start_up) make_error(finding);
  finding.blame = Blame::setter;
  machine.report(std::move(finding));
}

void StickyModes::end_block(Machine& machine, const Origin& exit, Cycle cycle) {
  if (written_ == 0) return;
  std::erase_if(left_, [&](const Left& left) {
    return (written_ & with_its_other_half(kStickyModes[left.mode].special)) != 0;
  });
  bool mask_reported = false;
  for (size_t row = 0; row < std::size(kStickyModes); ++row) {
    const StickyMode& mode = kStickyModes[row];
    const uint64_t value = value_of(machine, exit.core, mode.special);
    if ((written_ & special_bit(mode.special)) == 0 || is_neutral(mode.special, value)) continue;
    if (mode.user == Pipe::v && std::exchange(mask_reported, true)) continue;
    const std::string_view name = split(isa::kSpecialRegisterNames, ' ')[index_of(mode.special)];
    Finding finding = mode_left(fmt::format("{} ({} is {:#x})", mode.what, name, value),
                                mode.remedy, writers_[index_of(mode.special)], exit, cycle);
    // Plain stores of a kernel with no TPipe would add, so nobody ships a kernel that leaves this
    // on.
    if (mode.special == SpecialRegister::atomic_op) {
      make_error(finding);
    } else {
      if (mode.user == Pipe::v) finding.blame = Blame::setter;
      left_.push_back({row, finding});
    }
    machine.report(std::move(finding));
  }
  if ((written_ & special_bit(SpecialRegister::ctrl)) != 0) check_control(machine, exit, cycle);
  written_ = 0;
}

}  // namespace kiln::emu::checker
