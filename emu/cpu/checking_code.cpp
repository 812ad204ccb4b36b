// An instruction is *needed* if it has an effect, or gives a register to one that is needed. What
// is needed with the checks, and not without them, is checking code.
#include "emu/cpu/checking_code.h"

#include <algorithm>
#include <utility>

#include "emu/cpu/register_use.h"
#include "isa/table/rows.h"

namespace kiln::emu {
namespace {

using isa::a64::Opcode;

constexpr size_t kNowhere = SIZE_MAX;
// The most words from a failed check to its marker, which has to be given its operands.
constexpr size_t kLongestComplaint = 32;
// X9 to X17 and the flags carry nothing into a call, and nor do X2 to X8 out of a function.
constexpr uint64_t kPassedOn = ~(uint64_t{0x1ff} << 9 | isa::kFlags);
constexpr uint64_t kReturned = kPassedOn & ~(uint64_t{0x7f} << 2);

struct Node {
  RegisterUse use = {};
  std::array<size_t, 2> next = {kNowhere, kNowhere};
  size_t complaint = kNowhere;  // where a check branches to if it fails
  bool has_effect = true;
  bool checks = false;
};

uint64_t address_of_word(size_t word) { return memory_map::kCode.base + 4 * word; }

bool only_computes(const isa::a64::Instruction& instruction) {
  return instruction.opcode == Opcode::nop || instruction.is_between(Opcode::add, Opcode::rev) ||
         instruction.is_between(Opcode::fadd, Opcode::ext);
}

bool leads_to_complaint(const Program& program, size_t word) {
  using isa::Row;
  for (const size_t end = word + kLongestComplaint; word < end; ++word) {
    const Slot slot = program.slot(address_of_word(word));
    if (slot.kind == Slot::Kind::npu && !program.npu(slot).fault) {
      const auto row = static_cast<Row>(program.npu(slot).instruction.op->row);
      return row == Row::narrowed || row == Row::stray_slice || row == Row::report_finding;
    }
    if (slot.kind != Slot::Kind::a64 || !only_computes(program.a64(address_of_word(word)))) break;
  }
  return false;
}

Node npu_node(const NpuSite& site, size_t word) {
  Node node{.next = {word + site.bytes / 4, kNowhere}};
  if (site.fault) return node;
  node.use = register_use(site);
  // A marker that hands a value on stands only on the way of a complaint.
  node.checks = site.instruction.op->level == isa::Level::marker;
  node.has_effect = !node.checks;
  return node;
}

Node a64_node(const Program& program, size_t word) {
  const isa::a64::Instruction& instruction = program.a64(address_of_word(word));
  Node node{.use = register_use(instruction), .next = {word + 1, kNowhere}};
  const bool moves_stack = instruction.d == isa::a64::kSp && node.use.writes == 0;
  node.has_effect = !only_computes(instruction) || moves_stack;
  if (!instruction.is_branch()) return node;
  if (instruction.is_call() || !instruction.has_target()) {
    node.use.reads |= instruction.opcode == Opcode::ret ? kReturned : kPassedOn;
    if (!instruction.is_call()) node.next = {kNowhere, kNowhere};
    return node;
  }
  const size_t target = (instruction.target(address_of_word(word)) - address_of_word(0)) / 4;
  node.next = {target, instruction.is_conditional_branch() ? word + 1 : kNowhere};
  // A branch backwards is never a check, or a loop could take no time at all.
  if (!instruction.is_conditional_branch() || instruction.displacement <= 0) return node;
  for (size_t& way : node.next) {
    if (!leads_to_complaint(program, way)) continue;
    node.complaint = std::exchange(way, kNowhere);
    node.checks = true;
    node.has_effect = false;
    break;
  }
  return node;
}

std::vector<bool> find_needed(std::span<const Node> nodes, bool with_checks) {
  std::vector<uint64_t> live(nodes.size());  // the registers that are needed before each word
  std::vector<bool> needed(nodes.size());
  const auto live_at = [&](size_t word) { return word < live.size() ? live[word] : 0; };
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t word = nodes.size(); word-- > 0;) {
      const Node& node = nodes[word];
      uint64_t after = live_at(node.next[0]) | live_at(node.next[1]);
      if (with_checks) after |= live_at(node.complaint);
      needed[word] =
          node.has_effect || (node.checks && with_checks) || (after & node.use.writes) != 0;
      const uint64_t before = needed[word] ? (after & ~node.use.writes) | node.use.reads : after;
      changed |= (before & ~live[word]) != 0;
      live[word] |= before;
    }
  }
  return needed;
}

}  // namespace

std::vector<bool> find_checking_code(const Program& program) {
  std::vector<Node> nodes(program.code().instructions.size());
  for (size_t word = 0; word < nodes.size(); ++word) {
    const Slot slot = program.slot(address_of_word(word));
    if (slot.kind == Slot::Kind::npu) nodes[word] = npu_node(program.npu(slot), word);
    if (slot.kind == Slot::Kind::a64) nodes[word] = a64_node(program, word);
  }
  std::vector<bool> checking(nodes.size());
  if (std::ranges::none_of(nodes, &Node::checks)) return checking;
  const std::vector<bool> with = find_needed(nodes, true), without = find_needed(nodes, false);
  for (size_t word = 0; word < nodes.size(); ++word) checking[word] = with[word] && !without[word];
  return checking;
}

}  // namespace kiln::emu
