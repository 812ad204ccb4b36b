#include "tools/migrate/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "isa/support/text.h"
#include "isa/table/rows.h"
#include "isa/table/system.names.h"
#include "isa/table/vector.names.h"

namespace kiln::migrate {
namespace {

using isa::Feature;
using isa::Row;

// The feature that a tile instruction needs because of the tiles that it names.
const std::string* tile_replacement(const isa::Instruction& instruction, const linker::Image& image,
                                    const emu::Profile& chip) {
  const isa::Op& op = *instruction.op;
  for (const isa::Argument& argument : instruction.arguments) {
    if (!argument.tile || *argument.tile >= image.tiles.size()) continue;
    const isa::Tile& tile = image.tiles[*argument.tile];
    const bool is_operand = tile.space == Space::l0a || tile.space == Space::l0b;
    if (op.is(Row::tstore) && tile.space == Space::l1) return chip.lacks.find(Feature::l1_to_gm);
    if (op.is(Row::tload) && is_operand) return chip.lacks.find(Feature::gm_to_l0);
    if (op.is(Row::texpands) && is_operand) return chip.lacks.find(Feature::fill_l0);
    if (op.has(isa::Trait::multiplies_tiles) && tile.type == Type::i4)
      return chip.lacks.find(Row::mad, Type::i4);
  }
  return nullptr;
}

bool moves_data(const isa::Op& op) {
  return op.level == isa::Level::native && op.pipe >= Pipe::mte1 && op.pipe <= Pipe::fix;
}

class Inspector {
 public:
  Inspector(const Listing& listing, const Evidence& evidence)
      : listing_(listing), evidence_(evidence), from_(evidence.from), to_(evidence.to) {}

  std::vector<Change> run() {
    for (const auto& [pc, listed] : listing_.instructions()) {
      if (replacement(listed) != nullptr || listed.instruction.op->level == isa::Level::marker) {
        continue;
      }
      if (moves_data(*listed.instruction.op)) {
        lines_with_other_paths_.insert(listed.lines.begin(), listed.lines.end());
      }
    }
    bool follows_marker = false;
    for (const auto& [pc, listed] : listing_.instructions()) {
      // The library's own waits are right on either chip.
      const isa::Op& op = *listed.instruction.op;
      if (std::exchange(follows_marker, op.is(Row::own_cross)) && op.is(Row::cross_wait)) continue;
      for (const Line& line : listed.lines) {
        const auto used = evidence_.before.find(line);
        inspect(listed, line, used == evidence_.before.end() ? nullptr : &used->second);
      }
    }
    return std::move(changes_);
  }

 private:
  [[nodiscard]] const std::string* replacement(const Listed& listed) const {
    if (const std::string* instead = to_.lacks.find(listed.instruction)) return instead;
    return tile_replacement(listed.instruction, listing_.image(), to_);
  }

  // `usage` is null for a line that did not run.
  void inspect(const Listed& listed, const Line& line, const LineUsage* usage) {
    const isa::Instruction& instruction = listed.instruction;
    const isa::Op& op = *instruction.op;
    if (const std::string* instead = replacement(listed)) {
      removed(listed, line, usage, *instead);
    } else if (op.is(Row::mad) && from_.l0a_layout != to_.l0a_layout) {
      l0a_order(line, usage);
    } else if (op.has(isa::Trait::may_flush_subnormals) && to_.flushes_subnormals &&
               !from_.flushes_subnormals) {
      subnormals(instruction, line, usage);
    } else if (op.is(Row::cross_wait) && from_.cross_wait_blocks_issue &&
               !to_.cross_wait_blocks_issue) {
      wait(instruction, line);
    }
  }

  void removed(const Listed& listed, const Line& line, const LineUsage* usage,
               const std::string& instead) {
    const std::string name = isa::full_mnemonic(listed.instruction);
    // A library call that picks its path by a tensor's position holds every path.
    const bool one_of_many = listed.in_library && lines_with_other_paths_.contains(line);
    const bool ran = usage != nullptr && usage->mnemonics.contains(listed.instruction.op->mnemonic);
    if (!one_of_many || (ran && !evidence_.both_finished)) {
      changes_.push_back(
          {line, true, "removed", fmt::format("{} lacks {}", to_.name, name), instead});
    } else if (usage == nullptr) {
      changes_.push_back({line, false, "removed",
                          fmt::format("this call did not run, and picks its path at run time; {} "
                                      "lacks one of them, {}",
                                      to_.name, name),
                          instead});
    }
  }

  void l0a_order(const Line& line, const LineUsage* usage) {
    if (usage != nullptr && (!usage->l0a_order || evidence_.same_outputs)) return;
    changes_.push_back(
        {line, false, "l0a",
         fmt::format("L0A holds {} on {}, not {}, so an A of more than one row and column of "
                     "fractals lies at other addresses",
                     name_of(to_.l0a_layout), to_.name, name_of(from_.l0a_layout)),
         fmt::format("load A in {} order; `textract` picks the order for each chip",
                     name_of(to_.l0a_layout))});
  }

  void subnormals(const isa::Instruction& instruction, const Line& line, const LineUsage* usage) {
    const uint64_t seen = usage == nullptr ? 0 : usage->subnormals;
    if (instruction.constant(arg::exact).value_or(0) != 0) return;
    changes_.push_back({line, false, "subnormals",
                        fmt::format("{} flushes subnormals to zero on {}; {}",
                                    isa::full_mnemonic(instruction), to_.name,
                                    usage == nullptr ? "this line did not run"
                                    : seen == 0      ? "this run had none here"
                                                     : fmt::format("this run had {} here", seen)),
                        "if they matter, choose the software mode (exact=1; in Ascend C, a "
                        "PRECISION_1ULP_FTZ_FALSE config), or scale the values up"});
  }

  void wait(const isa::Instruction& instruction, const Line& line) {
    const std::optional<int64_t> number = instruction.constant(arg::pipe);
    const std::string_view pipe = number ? name_of(static_cast<Pipe>(*number)) : "that it names";
    if (pipe == "s" || pipe == "all") return;
    changes_.push_back(
        {line, false, "wait",
         fmt::format("on {} this wait holds only pipe {}; on {} it holds everything after it",
                     to_.name, pipe, from_.name),
         "name the pipe that uses the data, or pipe S to hold them all"});
  }

  const Listing& listing_;
  const Evidence& evidence_;
  const emu::Profile& from_;
  const emu::Profile& to_;
  std::set<Line> lines_with_other_paths_;
  std::vector<Change> changes_;
};

// The place that starts a diagnostic: "FILE:LINE:COLUMN" or "FILE:LINE".
std::optional<Line> parse_place(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() < 2) return std::nullopt;
  Line line{std::string(parts[0])};
  std::from_chars(parts[1].data(), parts[1].data() + parts[1].size(), line.line);
  return line.line == 0 ? std::nullopt : std::optional(line);
}

}  // namespace

std::vector<Change> changes_in_code(const Listing& listing, const Evidence& evidence) {
  return Inspector(listing, evidence).run();
}

std::vector<Change> bank_changes(const Evidence& evidence) {
  std::vector<Change> changes;
  for (const auto& [line, after] : evidence.after) {
    const auto before = evidence.before.find(line);
    const emu::Cycle old_cycles =
        before == evidence.before.end() ? 0 : before->second.conflict_cycles;
    if (after.conflict_cycles == old_cycles) continue;
    if (after.conflict_cycles < old_cycles && !evidence.both_finished) continue;
    const emu::UbBanks& banks = evidence.to.ub_banks;
    changes.push_back(
        {line, false, "banks",
         fmt::format("UB bank conflicts cost {} cycles on {}, and {} on {}", after.conflict_cycles,
                     evidence.to.name, old_cycles, evidence.from.name),
         after.conflict_cycles < old_cycles
             ? ""
             : fmt::format("its groups repeat every {} bytes: use an odd block stride, and start "
                           "the operands in different banks",
                           banks.groups * kBlockBytes)});
  }
  return changes;
}

std::vector<Change> build_changes(const std::string& errors, const std::string& path,
                                  const std::string& chip) {
  const std::string remedy = "rewrite it, or keep it for the old chip under #if __NPU_ARCH__";
  // There is no image to tell which files are a library's.
  const auto beside_source = [&](const Line& line) {
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    return folder.empty() ? !line.file.starts_with('/') : line.file.starts_with(folder);
  };
  std::vector<Change> changes;
  for (const std::string_view text : split(errors, '\n')) {
    const std::optional<Line> place = parse_place(text);
    if (!place) continue;
    constexpr std::string_view kError = "error: ";
    if (const size_t error = text.find(kError); error != std::string_view::npos) {
      changes.push_back(
          {*place, true, "build",
           fmt::format("does not build for {}: {}", chip, text.substr(error + kError.size())),
           remedy});
    } else if (!changes.empty() && text.find("note: ") != std::string_view::npos &&
               !beside_source(changes.back().at) && beside_source(*place)) {
      changes.back().at = *place;  // the user's line that led into the header
    }
  }
  if (changes.empty()) {
    changes.push_back(
        {{path}, true, "build", fmt::format("does not build for {}: {}", chip, errors), ""});
  }
  return changes;
}

}  // namespace kiln::migrate
