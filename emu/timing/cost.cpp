#include "emu/timing/cost.h"

#include <algorithm>
#include <cmath>

#include "emu/chip/timing_profile.h"
#include "emu/memory/gm_address.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

using Kind = TransferWork::Kind;

double real(uint64_t count) { return static_cast<double>(count); }

Cost pipelined(double occupancy, double further_latency) {
  const Cycle held = std::max<Cycle>(1, cycles(occupancy));
  return {.occupancy = held, .latency = held + cycles(further_latency)};
}

Cost matrix_cost(const TimingProfile& timing, const MatrixWork& work) {
  const unsigned bits = bits_of(work.type);
  const double k_per_cycle = bits == 32   ? (work.hf32 ? timing.k_hf32 : timing.k_f32)
                             : bits == 16 ? timing.k_16bit
                             : bits == 8  ? timing.k_8bit
                                          : timing.k_4bit;
  const uint64_t k = round_up(work.k, kBlockBytes * 8 / std::max(bits, 4U));
  const double fractals = real(ceil_div(work.m, 16) * ceil_div(work.n, 16));
  return pipelined(timing.mad_issue + fractals * real(k) / k_per_cycle, timing.mad_latency);
}

double on_chip_cycles(const TimingProfile& timing, const TransferWork& work) {
  const double bytes = real(work.bytes);
  if (work.kind == Kind::fill) return bytes / timing.fill_rate;
  if (work.kind == Kind::img2col) {
    const bool regular = work.stride <= 8 && (work.stride & (work.stride - 1)) == 0;
    const double each = (regular ? 2.0 * work.stride : 16.0) +
                        (work.to == Space::l0b ? timing.img2col_l0b_extra : 0);
    return bytes / kFractalBytes * each;
  }
  if (work.from == Space::l0c) {
    const double strided = work.kind == Kind::to_columns ? 4 : 1;
    return strided *
           std::max(real(work.elements) / timing.fix_elements, bytes / timing.fix_on_chip_rate);
  }
  if (work.to == Space::l0a || work.to == Space::l0b) {
    const double rate = work.to == Space::l0a ? timing.l1_l0a_rate : timing.l1_l0b_rate;
    return bytes /
           (work.kind == Kind::transposed ? std::min(rate, timing.l1_transposed_rate) : rate);
  }
  if (work.from == Space::ub && work.to == Space::ub) return bytes / (8 * kBlockBytes);
  const bool to_table = work.to != Space::ub && work.to != Space::l1;
  return bytes / (to_table ? timing.l1_table_rate : timing.ub_l1_rate);
}

double port_rate(const TimingProfile& timing, const TransferWork& work) {
  if (work.from == Space::l0c) return timing.fix_gm_rate;
  if (work.from == work.to) return timing.collective_rate;
  if (work.from != Space::gm) return timing.ub_gm_rate;
  return work.to == Space::ub ? timing.gm_ub_rate : timing.gm_l1_rate;
}

bool reformats_from_gm(const TransferWork& work) {
  return work.kind == Kind::reformat && work.from == Space::gm;
}

// Plain bursts overlap the data of those before them. ND to NZ takes its rows one at a time.
double own_cycles(const TimingProfile& timing, const TransferWork& work, double bytes,
                  double bursts, double miss_share) {
  const double moving = bytes / port_rate(timing, work);
  if (reformats_from_gm(work)) {
    const double row = std::lerp(timing.reformat_hit_burst, timing.reformat_miss_burst, miss_share);
    return std::max(timing.dma_issue, timing.reformat_issue + bursts * row + moving);
  }
  const double burst = std::lerp(timing.hit_burst, timing.miss_burst, miss_share);
  return std::max(
      {timing.dma_issue, moving, bursts * burst, real(work.elements) / timing.fix_elements});
}

const GmBuffer* gm_buffer_of(const Storage& storage, const Region& region) {
  return region.space == Space::gm && !region.empty() ? storage.buffer_at(region.base) : nullptr;
}

// The pipe is held for the slowest of: its own port, its bursts, and the paths that cores share.
Cost gm_cost(const Profile& chip, const Storage& storage, std::span<MemorySystem> devices,
             const Command& command, const TransferWork& work, Cycle now) {
  const TimingProfile& timing = *chip.timing;
  const unsigned home = chip.device_of(command.origin.core);
  uint64_t hit = 0, missed = 0, bursts = 0;
  double shared_done = 0, link_latency = 0, translation = 0;
  for (const Access& access : command.payload()->accesses) {
    const Region& region = access.region;
    const GmBuffer* buffer = gm_buffer_of(storage, region);
    if (buffer == nullptr) continue;
    const unsigned device = device_at(region.base);
    const auto service =
        devices[device].serve(chip,
                              {region, *buffer, command.origin.core, access.writes(),
                               work.bypasses_l2, reformats_from_gm(work)},
                              now);
    shared_done = std::max(shared_done, service.done);
    if (device != home) {
      const auto [from, to] = access.writes() ? std::pair(home, device) : std::pair(device, home);
      shared_done = std::max(shared_done, devices[from].cross_link(chip, to, region.bytes(), now));
      link_latency = timing.link_latency;
    }
    if (service.is_first_read) translation = timing.first_read;
    hit += service.hit_bytes;
    missed += service.miss_bytes;
    bursts += region.runs();
  }
  const double miss_share = missed == 0 ? 0 : real(missed) / real(hit + missed);
  const double own = own_cycles(timing, work, real(hit + missed), real(bursts), miss_share);
  double latency = work.from != Space::gm ? timing.store_latency
                   : missed > 0           ? timing.hbm_latency
                                          : timing.l2_latency;
  // That start-up is a wait for the first row, during which the pipe does nothing else.
  if (reformats_from_gm(work)) latency -= std::min(latency, timing.reformat_issue);
  Cost cost =
      pipelined(std::max(own, shared_done - real(now)), latency + link_latency + translation);
  cost.l2_hit_bytes = hit;
  cost.l2_miss_bytes = missed;
  return cost;
}

}  // namespace

Cost cost_of(const Profile& chip, const Storage& storage, std::span<MemorySystem> devices,
             const Command& command, Cycle now) {
  const TimingProfile& timing = *chip.timing;
  const Work& work = command.payload()->work;
  if (const auto* vector = std::get_if<VectorWork>(&work)) return cost_of(chip, *vector);
  if (const auto* matrix = std::get_if<MatrixWork>(&work)) return matrix_cost(timing, *matrix);
  if (const auto* transfer = std::get_if<TransferWork>(&work)) {
    if (transfer->from == Space::gm || transfer->to == Space::gm) {
      return gm_cost(chip, storage, devices, command, *transfer, now);
    }
    return pipelined(timing.on_chip_issue + on_chip_cycles(timing, *transfer),
                     timing.on_chip_latency);
  }
  const auto& fixed = std::get<FixedWork>(work);
  Cost cost = pipelined(real(fixed.cycles), 0);
  cost.bank_conflict_cycles = fixed.bank_conflict_cycles;
  return cost;
}

Cycle cycles_of_threads(const Profile& chip, const Storage& storage,
                        std::span<MemorySystem> devices, const ThreadWork& work,
                        const Payload& payload, CoreId core, Cycle now) {
  uint64_t read = 0, hit = 0;
  double shared_done = 0, translation = 0;
  std::vector<MemorySystem::Load> loads(devices.size());
  for (const Access& access : payload.accesses) {
    const GmBuffer* buffer = gm_buffer_of(storage, access.region);
    if (buffer == nullptr) continue;
    const bool writes = access.mode == Access::Mode::write;
    const unsigned device = device_at(access.region.base);
    const auto service =
        devices[device].serve_threads(chip, {access.region, *buffer, core, writes}, loads[device]);
    if (access.mode != Access::Mode::read) continue;
    if (service.is_first_read) translation += chip.timing->first_read;
    read += service.hit_bytes + service.miss_bytes;
    hit += service.hit_bytes;
  }
  for (size_t device = 0; device < devices.size(); ++device) {
    shared_done = std::max(shared_done, devices[device].carry(chip, loads[device], now));
  }
  if (work.atomic_cycles != 0 && storage.buffer_at(work.atomic_line) != nullptr) {
    MemorySystem& home = devices[device_at(work.atomic_line)];
    shared_done = std::max(shared_done, home.hold_line(work.atomic_line, work.atomic_cycles, now));
  }
  const double saved = hit == 0 ? 0 : real(work.miss_cycles) * real(hit) / real(read);
  const double shared = shared_done + chip.timing->store_latency - real(now);
  return cycles(std::max(real(work.cycles) - saved + translation, shared_done == 0 ? 0 : shared));
}

}  // namespace kiln::emu
