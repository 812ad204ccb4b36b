#include "emu/checker/layout_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMaxTags = 64;

enum class Mismatch : uint8_t { none, type, geometry };

bool holds_fractals(Space space) { return space >= Space::l1 && space <= Space::l0c; }

bool differ(uint32_t a, uint32_t b) { return a != 0 && b != 0 && a != b; }

// Native transfers only know a width, and move 4-bit data as bytes.
bool types_differ(const Access& written, const Access& read) {
  const Type a = written.format.type;
  const Type b = read.format.type;
  const bool exact =
      read.region.space == Space::l0c || (written.tile != kNoTile && read.tile != kNoTile);
  return std::max(bits_of(a), 8U) != std::max(bits_of(b), 8U) || (exact && a != b);
}

bool pitches_differ(const Access& written, const Access& read) {
  const uint32_t pitch = written.format.pitch;
  if (!differ(pitch, read.format.pitch)) return false;
  const Region& region = read.region;
  const bool skips_columns =
      read.format.pitch % pitch == 0 && !region.contiguous() && region.run <= pitch;
  return !skips_columns;
}

Mismatch compare(const Access& written, const Access& read) {
  const Format& a = written.format;
  const Format& b = read.format;
  if (a.layout == Layout::none) return Mismatch::none;
  if (types_differ(written, read)) return Mismatch::type;
  const bool same = a.layout == b.layout && (bits_of(a.type) != bits_of(b.type) || a.c0 == b.c0) &&
                    !differ(a.rows, b.rows) && !differ(a.cols, b.cols) &&
                    !pitches_differ(written, read);
  return same ? Mismatch::none : Mismatch::geometry;
}

std::string format_text(const Format& format) {
  std::string text = fmt::format("{} in 16x{} fractals", name_of(format.type), format.c0);
  if (format.layout != Layout::nz) text += fmt::format(" ({})", name_of(format.layout));
  if (format.rows != 0) text += fmt::format(" of a {}x{} matrix", format.rows, format.cols);
  if (format.pitch != 0) text += fmt::format(", their columns {} bytes apart", format.pitch);
  return text;
}

void report(Context& context, const Command& command, const Access& read, const Access& written,
            const Origin& writer, Mismatch mismatch) {
  Machine& machine = *context.machine;
  if (machine.findings().add_repeat(FindingKind::layout, Severity::error, {command.origin, writer},
                                    command.issued)) {
    return;
  }
  const bool type = mismatch == Mismatch::type;
  machine.report(
      {.kind = FindingKind::layout,
       .message = fmt::format(
           "`{}` reads {} in another {} than {{1}} wrote", command.mnemonic,
           context.places[command.origin.core].describe(machine, command.origin, read.region.space,
                                                        {read.region.base, read.region.end()}),
           type ? "type" : "layout"),
       .fix = type ? "use one element type on both sides"
                   : "make the shape, strides and transposition of the two agree",
       .sites = {{command.origin, "reads " + format_text(read.format)},
                 {writer, "wrote " + format_text(written.format)}},
       .cycle = command.issued});
}

}  // namespace

void LayoutRules::payload(Context& context, const Command& command, const Event& event) {
  const Agents::Agent& agent = context.agents[event.stamp.agent];
  const Accesses& accesses = command.payload()->accesses;
  for (const Access& read : accesses) {
    const Region& region = read.region;
    if (!read.reads() || read.format.layout == Layout::none || !holds_fractals(region.space))
      continue;
    const Tags* tags = memories_.at(agent, region.space, region.owner).get();
    if (tags == nullptr || region.empty()) continue;
    const auto tag = std::find_if(
        tags->newest_last.rbegin(), tags->newest_last.rend(),
        [&](const Tag& one) { return touches(one.access.region, region.base, region.base + 1); });
    if (tag == tags->newest_last.rend()) continue;
    const Mismatch mismatch = compare(tag->access, read);
    // What a racing read finds is a consequence of the race.
    const bool settled =
        tag->stamp.agent == event.stamp.agent && tag->stamp.lane == event.stamp.lane;
    if (mismatch != Mismatch::none && (settled || context.agents.knows(event, tag->stamp))) {
      report(context, command, read, tag->access, tag->origin, mismatch);
    }
  }
  for (const Access& write : accesses) {
    const Region& region = write.region;
    if (!write.writes() || !holds_fractals(region.space) || region.empty()) continue;
    std::vector<Tag>& tags = memories_.at(agent, region.space, region.owner).edit().newest_last;
    std::erase_if(tags, [&](const Tag& tag) { return covers(region, tag.access.region); });
    if (tags.size() == kMaxTags) tags.erase(tags.begin());
    tags.push_back({write, command.origin, event.stamp});
  }
}

}  // namespace kiln::emu::checker
