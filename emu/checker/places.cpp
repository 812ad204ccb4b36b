#include "emu/checker/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "emu/machine/machine.h"
#include "emu/memory/storage.h"
#include "emu/model/buffer_name.h"

namespace kiln::emu::checker {
namespace {

std::string range_text(uint64_t begin, uint64_t end) {
  return end - begin == 1 ? fmt::format("byte {}", begin)
                          : fmt::format("bytes {}..{}", begin, end - 1);
}

std::string extent_text(Space space, Span span) {
  return fmt::format("{} {:#x}..{:#x}", space_name(space), span.begin, span.end - 1);
}

}  // namespace

std::string space_name(Space space) {
  if (space == Space::status) return "the status registers";
  std::string name(name_of(space));
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

void Places::begin(const linker::ImagePtr& image) {
  guards_.clear();
  if (image == image_) {
    std::erase_if(named_, [](const Named& named) { return named.live(); });
    return;
  }
  image_ = image;
  named_.clear();
  for (const isa::Tile& tile : image->tiles) {
    named_.push_back({fmt::format("tile '{}'", tile.name),
                      tile.space,
                      {tile.address, tile.address + tile.count * tile.buffer_bytes},
                      &tile});
  }
  for (const isa::NamedRange& range : image->ranges) {
    named_.push_back(
        {"'" + range.name + "'", range.space, {range.address, range.address + range.bytes}});
  }
}

void Places::add_live(Machine& machine, const Marker& marker, std::string name, Cycle cycle) {
  constexpr ptrdiff_t kMaxLive = 4096;
  if (marker.bytes == 0) return;
  if (std::ssize(named_) >= kMaxLive && std::ranges::count_if(named_, &Named::live) >= kMaxLive) {
    machine.report({.kind = FindingKind::bounds,
                    .message = fmt::format(
                        "more than {} regions are live, and the checker follows no more", kMaxLive),
                    .fix = "end those that are no longer needed, or begin them outside the loop",
                    .sites = {{marker.origin}},
                    .cycle = cycle});
    return;
  }
  const Span span{marker.address, marker.address + marker.bytes};
  for (const Named& other : named_) {
    if (other.space != marker.space || other.span.end <= span.begin) continue;
    if (span.end <= other.span.begin) continue;
    const bool names_a_part =
        !other.live() && other.span.begin <= span.begin && span.end <= other.span.end;
    if (names_a_part) continue;
    Finding finding{
        .kind = FindingKind::bounds,
        .message = fmt::format("{} at {} overlaps {} at {}, and both are live", name,
                               extent_text(marker.space, span), other.name,
                               extent_text(other.space, other.span)),
        .fix = "move or shrink one of them, or end the life of one before the other begins",
        .sites = {{marker.origin, name + " comes to life"}},
        .cycle = cycle};
    if (other.live()) finding.sites.push_back({other.made, other.name + " came to life"});
    machine.report(std::move(finding));
    break;
  }
  named_.push_back({std::move(name), marker.space, span, nullptr, marker.origin});
}

void Places::end_live(Space space, uint64_t address) {
  const auto found = std::find_if(named_.rbegin(), named_.rend(), [&](const Named& named) {
    return named.live() && named.space == space && named.span.begin == address;
  });
  if (found != named_.rend()) named_.erase(std::next(found).base());
}

// Live regions come last, and have the better names.
const Places::Named* Places::holder(Space space, uint64_t address) const {
  const auto found = std::find_if(named_.rbegin(), named_.rend(), [&](const Named& named) {
    return named.space == space && named.span.begin <= address && address < named.span.end;
  });
  return found == named_.rend() ? nullptr : &*found;
}

void Places::check_extent(Machine& machine, const Command& command, const Access& access) const {
  const Region& region = access.region;
  if (region.empty()) return;
  const Named* start = holder(region.space, region.base);
  const uint64_t end = start == nullptr ? 0 : region.end();
  if (start == nullptr || end <= start->span.end) return;
  const Named* neighbour = nullptr;
  for (const Named& other : named_) {
    if (other.space != region.space) continue;
    const bool holds_start = other.span.begin <= region.base;
    if (holds_start && end <= other.span.end && !other.live()) return;
    if (!holds_start && neighbour == nullptr && touches(region, other.span.begin, other.span.end)) {
      neighbour = &other;
    }
  }
  // Bytes that are only read, and belong to nothing, matter only if `uninit` says so.
  const Severity severity =
      access.writes() || neighbour != nullptr ? Severity::error : Severity::warning;
  if (machine.findings().add_repeat(FindingKind::bounds, severity, {command.origin},
                                    command.issued)) {
    return;
  }
  const char* verb = access.writes() ? "writes" : "reads";
  machine.report(
      {.kind = FindingKind::bounds,
       .severity = severity,
       .message = fmt::format("`{}` {} {} bytes past the end of {}{}", command.mnemonic, verb,
                              end - start->span.end, start->name,
                              neighbour == nullptr ? "" : ", into " + neighbour->name),
       .fix = fmt::format("give {} at least {} bytes, counting the padding to whole blocks and "
                          "fractals, or shorten the access",
                          start->name, end - start->span.begin),
       .sites = {{command.origin,
                  fmt::format("{} {}", verb, extent_text(region.space, {region.base, end}))}},
       .notes = {fmt::format("{} is {}", start->name, extent_text(start->space, start->span))},
       .cycle = command.issued});
}

std::optional<Finding> Places::judge_slice(const Marker& marker) const {
  const Named* buffer = holder(marker.space, marker.address);
  const Span span =
      buffer != nullptr ? buffer->span : Span{marker.address, marker.address + marker.bytes};
  if (span.begin == span.end || (span.begin <= marker.value && marker.value < span.end)) return {};
  const std::string name = buffer != nullptr ? buffer->name : "its tensor";
  const Named* other = holder(marker.space, marker.value);
  // Code that places its own tensors often gives them a size for form's sake.
  return Finding{
      .kind = FindingKind::bounds,
      .severity = buffer != nullptr ? Severity::error : Severity::warning,
      .message =
          fmt::format("this slice starts at byte {} of {}, which has {} bytes{}",
                      static_cast<int64_t>(marker.value - span.begin), name, span.end - span.begin,
                      other == nullptr ? "" : ", inside " + other->name),
      .fix = "an offset counts elements, not bytes; correct it, or make the buffer larger",
      .sites = {{marker.origin, "takes the slice"}},
      .notes = {fmt::format("{} is {}", name, extent_text(marker.space, span))}};
}

void Places::guard(const Marker& marker) {
  std::erase_if(guards_, [&](const Marker& old) { return old.queue == marker.queue; });
  if (marker.value != 0) guards_.push_back(marker);
}

void Places::check_guards(Machine& machine, const Origin& origin, const Access& access,
                          Cycle cycle) const {
  for (const Marker& guard : guards_) {
    const unsigned unit = origin.pipe == Pipe::s ? 0 : origin.pipe == Pipe::v ? 2 : 4;
    const unsigned kinds = (access.reads() ? 1U : 0U) | (access.writes() ? 2U : 0U);
    const Span span{guard.address, guard.address + guard.bytes};
    if (access.region.space != Space::ub || (guard.value >> unit & kinds) == 0 ||
        !touches(access.region, span.begin, span.end)) {
      continue;
    }
    machine.report(
        {.kind = FindingKind::bounds,
         .message = fmt::format("this {} touches {}, which {{1}} guards",
                                access.writes() ? "write" : "read", extent_text(Space::ub, span)),
         .fix = "correct the address, or lift the guard first",
         .sites = {{origin}, {guard.origin, "set the guard"}},
         .cycle = cycle});
  }
}

std::string Places::describe(const Machine& machine, const Origin& user, Space space,
                             Span span) const {
  const Named* named = holder(space, span.begin);
  if (named == nullptr) {
    const GmBuffer* buffer =
        space == Space::gm ? machine.storage_layout().buffer_at(span.begin) : nullptr;
    if (buffer == nullptr) return extent_text(space, span);
    return fmt::format(
        "{} of '{}' (GM)", range_text(span.begin - buffer->address, span.end - buffer->address),
        user.core == kNoCore
            ? buffer->name
            : buffer_name_in(machine.task(user.task), buffer->name, buffer->address));
  }
  std::string name = named->name;
  uint64_t base = named->span.begin;
  if (const isa::Tile* tile = named->tile; tile != nullptr && tile->count > 1) {
    const uint64_t index = (span.begin - base) / tile->buffer_bytes;
    name = fmt::format("tile '{}[{}]'", tile->name, index);
    base += index * tile->buffer_bytes;
  }
  return fmt::format("{} of {} ({} {:#x})", range_text(span.begin - base, span.end - base), name,
                     space_name(space), base);
}

}  // namespace kiln::emu::checker
