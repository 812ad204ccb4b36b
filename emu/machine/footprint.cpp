#include "emu/machine/footprint.h"

#include <fmt/core.h>

#include "emu/machine/chip.h"
#include "emu/model/buffer_name.h"

namespace kiln::emu {
namespace {

// Overlapping bursts could otherwise keep the host busy for hours inside a small buffer.
constexpr uint64_t kMaxAccessBytes = uint64_t{1} << 32;

const char* verb(const Access& access) { return access.writes() ? "writes" : "reads"; }

std::string buffer_overrun(const Task& task, std::string_view what, const Access& access,
                           const GmBuffer& buffer) {
  const Region& region = access.region;
  return fmt::format("{} {} {}[{}..{}), past the end of its {} bytes", what, verb(access),
                     buffer_name_in(task, buffer.name, buffer.address),
                     region.base - buffer.address, region.end() - buffer.address, buffer.bytes);
}

constexpr const char* kBufferFix =
    "check the address, length and stride, and that the buffer is as large as the sizes given";

[[noreturn]] void fault_outside_gm(const Storage& storage, const Task& task, std::string_view what,
                                   const Access& access) {
  const Region& region = access.region;
  if (const std::string* name = storage.freed_at(region.base)) {
    throw Fault(FindingKind::bounds,
                fmt::format("{} {} {} after it was freed", what, verb(access), *name),
                "wait for the kernel before freeing its buffers, and pass no freed pointer");
  }
  const auto above = storage.buffers().upper_bound(region.base);
  constexpr uint64_t kNear = uint64_t{1} << 30;
  if (above != storage.buffers().begin() && region.base - std::prev(above)->first < kNear) {
    throw Fault(FindingKind::bounds, buffer_overrun(task, what, access, std::prev(above)->second),
                kBufferFix);
  }
  std::string message = fmt::format("{} {} {} bytes at GM address {:#x}, which is in no buffer",
                                    what, verb(access), region.bytes(), region.base);
  if (above != storage.buffers().end() && above->first - region.base < kNear) {
    message += fmt::format(", {} bytes before {}", above->first - region.base, above->second.name);
  }
  throw Fault(FindingKind::bounds, message, "check the pointer, and the kernel's arguments");
}

void check_gm(Chip& chip, const Origin& origin, std::string_view what, const Access& access,
              Cycle cycle) {
  const Region& region = access.region;
  if (region.empty()) return;
  const GmBuffer* buffer = chip.storage.buffer_at(region.base);
  const uint64_t end = buffer == nullptr ? 0 : region.end() - buffer->address;
  if (buffer == nullptr || end > buffer->mapped_bytes)
    fault_outside_gm(chip.storage, chip.tasks[origin.task], what, access);
  if (end <= buffer->bytes) return;
  Finding finding{.kind = FindingKind::bounds,
                  .message = buffer_overrun(chip.tasks[origin.task], what, access, *buffer),
                  .fix = kBufferFix,
                  .sites = {{access.made_at(origin)}},
                  .cycle = cycle};
  if (!access.writes() && end <= buffer->padded_bytes) {
    finding.severity = Severity::warning;
    finding.provisional = true;
    finding.notes = {
        fmt::format("the allocator pads it to {} bytes, so this is an error only once "
                    "those bytes are used",
                    buffer->padded_bytes)};
  }
  chip.report(std::move(finding));
}

void check_on_chip(const Chip& chip, const Origin& origin, std::string_view what,
                   const Access& access) {
  const Region& region = access.region;
  if (chip.storage.find(region) != nullptr) return;
  const uint64_t size = chip.storage.on_chip(region.space, region.owner).size();
  if (size == 0) {
    throw Fault(FindingKind::unsupported,
                fmt::format("{} {} {} at {:#x}, which {} of {} does not have", what, verb(access),
                            name_of(region.space), region.base,
                            chip.profile->core_name(origin.core), chip.profile->name),
                "check the pointer, and the kernel's core kind (--cores)");
  }
  const uint64_t end = region.empty() ? region.base : region.end();
  throw Fault(FindingKind::bounds,
              fmt::format("{} {} {}[{:#x}..{:#x}), outside its {:#x} bytes", what, verb(access),
                          name_of(region.space), region.base, end, size),
              region.empty() ? "skip the instruction: its address is checked even if no lane is on"
                             : "check the address, length and strides, or use smaller tiles");
}

}  // namespace

void place_accesses(Chip& chip, const Origin& origin, std::string_view what,
                    std::span<Access> accesses, Cycle cycle) {
  for (Access& access : accesses) {
    Region& region = access.region;
    if (region.owner == kNoCore) region.owner = owner_of(region.space, origin.core);
    if (region.space == Space::gm) {
      check_gm(chip, origin, what, access, cycle);
    } else {
      check_on_chip(chip, origin, what, access);
    }
    if (region.bytes() > kMaxAccessBytes) {
      throw Fault(FindingKind::illegal, fmt::format("{} {} over 4 GB at once", what, verb(access)),
                  "check the counts and strides");
    }
  }
}

}  // namespace kiln::emu
