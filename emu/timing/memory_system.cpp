#include "emu/timing/memory_system.h"

#include <algorithm>
#include <utility>

#include "emu/chip/timing_profile.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kL2LineBytes = 512;
constexpr uint64_t kSectorBytes = 128;
constexpr uint32_t kArrivalsPerRun = 64;

double amount(uint64_t count) { return static_cast<double>(count); }

// What HBM loses by turning to a new transfer. Short bursts have a cost of their own.
double opening_bytes(const TimingProfile& timing, const Region& region) {
  return region.run < kL2LineBytes ? 0
                                   : std::min(timing.hbm_transfer_bytes, amount(region.bytes()));
}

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
  const uint64_t lines = ceil_div(request.region.end() - request.buffer.address, kL2LineBytes);
  if (arrivals.size() < lines) arrivals.resize(lines);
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

// The core has yet to translate the buffer's addresses then.
bool MemorySystem::is_first_read(const Request& request) {
  if (request.writes) return false;
  std::vector<bool>& cores = has_read_[request.buffer.index];
  if (request.core >= cores.size()) cores.resize(request.core + size_t{1});
  if (cores[request.core]) return false;
  cores[request.core] = true;
  return true;
}

double MemorySystem::carry(const Profile& chip, Load load, Cycle now) {
  const auto [l2_bytes, hbm_bytes] = load;
  const TimingProfile& timing = *chip.timing;
  return std::max(hbm_.carry(now, l2_bytes, hbm_bytes / bytes_per_cycle(chip, timing.hbm_tb_per_s)),
                  l2_.carry(now, l2_bytes, l2_bytes / bytes_per_cycle(chip, timing.l2_tb_per_s)));
}

// What a transfer past L2 costs HBM, as bytes of a long read.
double MemorySystem::uncached_bytes(const TimingProfile& timing, const Request& request,
                                    Cycle now) {
  const Region& region = request.region;
  const double bytes = std::max(amount(region.bytes()) + opening_bytes(timing, region),
                                amount(region.runs()) * timing.hbm_min_burst_bytes) +
                       amount(unaligned_runs(region)) * timing.unaligned_burst_bytes;
  if (request.writes) return bytes * timing.hbm_write_cost;
  if (!shares_lines(request, now)) return bytes;
  return bytes * (request.reformats ? timing.same_line_reformat_cost : timing.same_line_cost);
}

MemorySystem::Service MemorySystem::serve(const Profile& chip, const Request& request, Cycle now) {
  const TimingProfile& timing = *chip.timing;
  const Region& region = request.region;
  if (request.bypasses_l2) {
    const double hbm_bytes = uncached_bytes(timing, request, now);
    const double done = carry(chip, {amount(region.bytes()), hbm_bytes}, now);
    if (!request.writes) uncached_reads_.push_back({region.base, request.core, done});
    return {.miss_bytes = region.bytes(), .is_first_read = is_first_read(request), .done = done};
  }
  const Traffic traffic = look_up(chip, request);
  const uint64_t unaligned = unaligned_runs(region);
  double hbm_bytes = amount(traffic.lines_written_back * kL2LineBytes) * timing.hbm_write_cost;
  if (traffic.lines_fetched > 0) {
    const double factor = region.run < kL2LineBytes ? timing.short_burst_cost : 1;
    // A line that two unaligned bursts share is fetched for each of them.
    hbm_bytes += amount(traffic.lines_fetched * kL2LineBytes) * factor +
                 amount(std::min(unaligned, traffic.lines_fetched)) * timing.unaligned_burst_bytes +
                 opening_bytes(timing, region);
  }
  return {region.bytes() - traffic.miss_bytes, traffic.miss_bytes, is_first_read(request),
          carry(chip, {amount(region.bytes() + unaligned * kSectorBytes), hbm_bytes}, now)};
}

MemorySystem::Service MemorySystem::serve_threads(const Profile& chip, const Request& request,
                                                  Load& load) {
  const Traffic traffic = look_up(chip, request);
  const uint64_t bytes = request.region.bytes();
  load.l2_bytes += amount(bytes);
  load.hbm_bytes += amount(std::max(traffic.miss_bytes, traffic.lines_fetched * kSectorBytes)) +
                    amount(traffic.lines_written_back * kL2LineBytes) * chip.timing->hbm_write_cost;
  return {bytes - traffic.miss_bytes, traffic.miss_bytes, is_first_read(request)};
}

bool MemorySystem::is_first_call_of_threads(CoreId core, TaskId task) {
  const auto [last, is_new] = last_task_with_threads_.try_emplace(core, task);
  return std::exchange(last->second, task) != task || is_new;
}

double MemorySystem::hold_line(uint64_t address, Cycle cycles, Cycle now) {
  std::erase_if(line_free_at_, [&](const auto& line) { return line.second < amount(now); });
  return reserve(line_free_at_[address], now, amount(cycles));
}

double MemorySystem::cross_link(const Profile& chip, unsigned peer, uint64_t bytes, Cycle now) {
  const double rate = chip.timing->link_gb_per_s / chip.ghz;
  return reserve(link_free_at_[peer], now, static_cast<double>(bytes) / rate);
}

void MemorySystem::forget(const GmBuffer& buffer) {
  arrivals_.erase(buffer.index);
  has_read_.erase(buffer.index);
}

}  // namespace kiln::emu
