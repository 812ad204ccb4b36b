#include "tools/profile/traffic.h"

#include <algorithm>

#include "tools/profile/peaks.h"

namespace kiln::profile {
namespace {

constexpr uint64_t kRepeatBits = 256 * 8;

bool is_arithmetic(emu::VectorClass kind) {
  using enum emu::VectorClass;
  return kind != move && kind != gather && kind != transpose;
}

// Where it writes on chip, or else where it reads there.
void note_buffer(const emu::Payload& transfer, Site& site) {
  std::optional<uint64_t> address;
  for (const emu::Access& access : transfer.accesses) {
    if (access.region.space == Space::gm) continue;
    if (access.writes() || !address) address = access.region.base;
    if (access.writes()) break;
  }
  if (!site.buffer) site.buffer = address;
  site.has_other_buffers |= site.buffer != address;
}

}  // namespace

void TrafficCounter::count(const emu::Region& region, emu::Access::Mode mode) {
  Traffic& level = timeline_.traffic[index_of(region.space)];
  if (mode != emu::Access::Mode::read) level.written += region.bytes();
  if (mode == emu::Access::Mode::write) return;
  level.read += region.bytes();
  if (region.space != Space::gm) return;
  region.for_each_run([&](uint64_t start) {
    const uint64_t last = (start + region.run - 1) / kBlockBytes;
    for (uint64_t block = start / kBlockBytes; block <= last;) {
      auto& page = gm_blocks_read_[block / kBlocksPerPage];
      for (const uint64_t end = std::min(last, block | (kBlocksPerPage - 1)); block <= end;
           ++block) {
        if (!page[block % kBlocksPerPage]) timeline_.distinct_gm_bytes_read += kBlockBytes;
        page[block % kBlocksPerPage] = true;
      }
    }
  });
}

void TrafficCounter::count(const emu::ScalarAccess& access) { count(access.region, access.mode); }

void TrafficCounter::count(const emu::Payload& payload, const emu::Cost& cost, Site& site) {
  site.is_work = true;
  if (std::holds_alternative<emu::TransferWork>(payload.work)) note_buffer(payload, site);
  site.bank_conflicts += cost.bank_conflict_cycles;
  timeline_.l2_hit_bytes += cost.l2_hit_bytes;
  timeline_.l2_miss_bytes += cost.l2_miss_bytes;
  bool unaligned = false;
  for (const emu::Access& access : payload.accesses) {
    const emu::Region& region = access.region;
    count(region, access.mode);
    if (region.space != Space::gm || region.empty()) continue;
    site.gm_bytes += region.bytes();
    site.gm_bursts += region.runs();
    unaligned |= region.base % kRowAlignment != 0;
    for (const emu::Region::Stride& stride : region.strides) {
      unaligned |= stride.count > 1 && stride.step % kRowAlignment != 0;
    }
  }
  site.unaligned += unaligned ? 1 : 0;
  if (const auto* product = std::get_if<emu::MatrixWork>(&payload.work)) {
    timeline_.cube_operations += 2 * product->m * product->n * product->k;
    timeline_.cube_type = product->type;
  }
  const auto* vector = std::get_if<emu::VectorWork>(&payload.work);
  if (vector != nullptr && is_arithmetic(vector->kind) && vector->type != Type::none) {
    timeline_.vector_operations += vector->repeats * kRepeatBits / bits_of(vector->type);
    timeline_.vector_type = vector->type;
  }
}

}  // namespace kiln::profile
