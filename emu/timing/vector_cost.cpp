// A memory-based vector instruction takes its start-up, and for each repeat the longer of its
// arithmetic and its turns at the UB banks. The first few repeats stand for all.
#include <algorithm>

#include "emu/chip/timing_profile.h"
#include "emu/timing/cost.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kSampledRepeats = 4;
constexpr size_t kMaxGroups = 64;

// The blocks that one repeat reads or writes, in units of 32 bytes.
class Blocks {
 public:
  void add(const VectorWork::Walk& walk, uint64_t repeat) {
    const uint64_t first = walk.base / kBlockBytes + repeat * walk.repeat_stride;
    for (unsigned b = 0; b < walk.blocks && count_ < blocks_.size(); ++b) {
      const auto block = static_cast<uint32_t>(first + uint64_t{b} * walk.block_stride);
      // Accesses to one address merge.
      if (std::ranges::find(all(), block) == all().end()) blocks_[count_++] = block;
    }
  }
  [[nodiscard]] std::span<const uint32_t> all() const { return {blocks_.data(), count_}; }

 private:
  std::array<uint32_t, 32> blocks_;
  size_t count_ = 0;
};

unsigned bank_of(const UbBanks& banks, uint32_t block) {
  return static_cast<unsigned>(block * kBlockBytes >> banks.bank_shift) % banks.banks_per_group *
             banks.groups +
         block % banks.groups;
}

unsigned turns(const UbBanks& banks, const Blocks& blocks, unsigned ports_per_group) {
  std::array<uint8_t, kMaxGroups> in_group{};
  std::array<uint8_t, kMaxGroups * 4> in_bank{};
  unsigned most = 0;
  for (const uint32_t block : blocks.all()) {
    const unsigned group_turns =
        static_cast<unsigned>(ceil_div(++in_group[block % banks.groups], ports_per_group));
    most = std::max({most, group_turns, unsigned{++in_bank[bank_of(banks, block)]}});
  }
  return most;
}

bool collide(const UbBanks& banks, const Blocks& reads, const Blocks& writes) {
  return std::ranges::any_of(writes.all(), [&](uint32_t written) {
    unsigned in_group = 0;
    for (const uint32_t read : reads.all()) {
      if (read % banks.groups != written % banks.groups) continue;
      if (bank_of(banks, read) == bank_of(banks, written)) return true;
      ++in_group;
    }
    return banks.reads_per_group > 1 && in_group >= banks.reads_per_group;
  });
}

double bank_cycles(const Profile& chip, const VectorWork& work, uint64_t repeat) {
  const UbBanks& banks = chip.ub_banks;
  const auto reads_of = [&](uint64_t index) {
    Blocks blocks;
    for (const VectorWork::Walk& source : work.sources) blocks.add(source, index);
    return blocks;
  };
  const Blocks reads = reads_of(repeat);
  Blocks writes;
  writes.add(work.destination, repeat);
  const unsigned read_turns = turns(banks, reads, banks.reads_per_group);
  const unsigned write_turns = turns(banks, writes, 1);
  // A write fits into a turn that reads other banks, or waits for the next repeat's.
  const bool blocked = read_turns == 1 && collide(banks, reads, writes) &&
                       (!banks.late_write || collide(banks, reads_of(repeat + 1), writes));
  return std::max<double>(write_turns,
                          read_turns + (blocked ? chip.timing->bank_write_conflict : 0));
}

}  // namespace

Cost cost_of(const Profile& chip, const VectorWork& work) {
  const TimingProfile& timing = *chip.timing;
  const size_t kind = index_of(work.kind);
  const double arithmetic =
      bits_of(work.type) >= 32 ? timing.vector_repeat[kind] : timing.vector_repeat_narrow[kind];
  const uint64_t samples = std::min(work.repeats, kSampledRepeats);
  double lost = 0;
  for (uint64_t repeat = 0; repeat < samples; ++repeat) {
    lost += std::max(0.0, bank_cycles(chip, work, repeat) - arithmetic);
  }
  const auto repeats = static_cast<double>(work.repeats);
  if (samples > 0) lost *= repeats / static_cast<double>(samples);
  const bool counts = work.counter_mode && work.kind == VectorClass::binary;
  const double start = timing.vector_start[kind] + (counts ? timing.counter_mode : 0);
  const Cycle total =
      std::max<Cycle>(1, cycles(start * work.instructions + repeats * arithmetic + lost));
  return {.occupancy = total, .latency = total, .bank_conflict_cycles = cycles(lost)};
}

}  // namespace kiln::emu
