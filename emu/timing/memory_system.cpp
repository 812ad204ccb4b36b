#include "emu/timing/memory_system.h"

#include <algorithm>

#include "emu/chip/timing_profile.h"
#include "emu/memory/storage.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kL2LineBytes = 512;
constexpr uint64_t kSectorBytes = 128;
constexpr uint32_t kArrivalsPerRun = 64;

double bytes_per_cycle(const Profile& chip, double terabytes_per_second) {
  return terabytes_per_second * 1000 / chip.ghz;
}

double reserve(double& free_at, Cycle now, double duration) {
  if (duration <= 0) return 0;
  return free_at = std::max(free_at, static_cast<double>(now)) + duration;
}

uint64_t unaligned_runs(const Region& region) {
  uint64_t bits = region.base;
  for (const Region::Stride& stride : region.strides) bits |= stride.step;
  if (bits % kSectorBytes == 0) return 0;
  uint64_t count = 0;
  region.for_each_run([&](uint64_t address) { count += address % kSectorBytes != 0; });
  return count;
}

}  // namespace

MemorySystem::Traffic MemorySystem::look_up(const Profile& chip, const Request& request) {
  const auto capacity = static_cast<uint32_t>(chip.timing->l2_bytes / kL2LineBytes);
  std::vector<uint32_t>& arrivals = arrivals_[request.buffer.index];
  arrivals.resize(request.buffer.mapped_bytes / kL2LineBytes);
  Traffic traffic;
  request.region.for_each_run([&](uint64_t address) {
    const uint64_t begin = address - request.buffer.address;
    const uint64_t end = begin + request.region.run;
    for (uint64_t line = begin / kL2LineBytes; line * kL2LineBytes < end; ++line) {
      if (arrivals[line] != 0 && lines_brought_in_ - arrivals[line] < capacity) continue;
      if (lines_brought_in_ % kArrivalsPerRun == 0) {
        dirty_lines_.push_back(0);
        if (dirty_lines_.size() > capacity / kArrivalsPerRun + 1) {
          traffic.lines_written_back += dirty_lines_.front();
          dirty_lines_.pop_front();
        }
      }
      arrivals[line] = ++lines_brought_in_;
      if (request.writes) {
        ++dirty_lines_.back();
      } else {
        ++traffic.lines_fetched;
        traffic.miss_bytes +=
            std::min(end, (line + 1) * kL2LineBytes) - std::max(begin, line * kL2LineBytes);
      }
    }
  });
  return traffic;
}

// Whether another core is reading the same bytes from HBM just now.
bool MemorySystem::shares_lines(const Request& request, Cycle now) {
  while (!uncached_reads_.empty() && uncached_reads_.front().done < static_cast<double>(now)) {
    uncached_reads_.pop_front();
  }
  return std::ranges::any_of(uncached_reads_, [&](const Stream& other) {
    return other.core != request.core && other.base == request.region.base;
  });
}

MemorySystem::Service MemorySystem::serve(const Profile& chip, const Request& request, Cycle now) {
  const TimingProfile& timing = *chip.timing;
  const Region& region = request.region;
  const auto bytes = static_cast<double>(region.bytes());
  const double waste = static_cast<double>(unaligned_runs(region)) * timing.unaligned_burst_bytes;
  Service service;
  double hbm_bytes = 0;
  if (request.bypasses_l2) {
    service.miss_bytes = region.bytes();
    hbm_bytes =
        std::max(bytes, static_cast<double>(region.runs()) * timing.hbm_min_burst_bytes) + waste;
    if (request.writes) hbm_bytes *= timing.hbm_write_cost;
    if (!request.writes && shares_lines(request, now)) hbm_bytes *= timing.same_line_cost;
  } else {
    const Traffic traffic = look_up(chip, request);
    service.miss_bytes = traffic.miss_bytes;
    // A line that two unaligned bursts share is fetched for each of them.
    hbm_bytes =
        static_cast<double>(traffic.lines_fetched * kL2LineBytes) +
        static_cast<double>(traffic.lines_written_back * kL2LineBytes) * timing.hbm_write_cost +
        waste * static_cast<double>(traffic.miss_bytes) / bytes;
  }
  service.hit_bytes = region.bytes() - service.miss_bytes;
  service.done = std::max(
      reserve(hbm_free_at_, now, hbm_bytes / bytes_per_cycle(chip, timing.hbm_tb_per_s)),
      reserve(l2_free_at_, now, (bytes + waste) / bytes_per_cycle(chip, timing.l2_tb_per_s)));
  if (request.bypasses_l2 && !request.writes) {
    uncached_reads_.push_back({region.base, request.core, service.done});
  }
  return service;
}

double MemorySystem::cross_link(const Profile& chip, unsigned peer, uint64_t bytes, Cycle now) {
  const double rate = chip.timing->link_gb_per_s / chip.ghz;
  return reserve(link_free_at_[peer], now, static_cast<double>(bytes) / rate);
}

void MemorySystem::forget(const GmBuffer& buffer) { arrivals_.erase(buffer.index); }

}  // namespace kiln::emu
