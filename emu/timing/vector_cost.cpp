// A memory-based vector instruction takes its start-up, and for each repeat the longer of its
// arithmetic and its turns at the UB banks. The first few repeats stand for all. The start-up is
// mostly the depth of the pipeline, so the next instruction overlaps it unless a barrier is
// between.
#include <algorithm>

#include "emu/chip/timing_profile.h"
#include "emu/timing/cost.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kSampledRepeats = 4;
constexpr size_t kMaxGroups = 64;

// The blocks of 32 bytes that one repeat reads or writes, and how they fall on the banks.
class Blocks {
 public:
  explicit Blocks(const UbBanks& banks) : banks_(banks) {}

  void add(const VectorWork::Walk& walk, uint64_t repeat) {
    const uint64_t first = walk.base / kBlockBytes + repeat * walk.repeat_stride;
    // Accesses to one address merge.
    const unsigned distinct =
        walk.block_stride == 0 ? std::min<unsigned>(walk.blocks, 1) : walk.blocks;
    const auto earlier = std::span(blocks_).first(count_);
    for (unsigned b = 0; b < distinct && count_ < blocks_.size(); ++b) {
      const auto block = static_cast<uint32_t>(first + uint64_t{b} * walk.block_stride);
      const uint32_t group = block % banks_.groups;
      if (in_group_[group] != 0 &&
          std::ranges::find(earlier, block, &Block::number) != earlier.end())
        continue;
      const auto row = static_cast<uint32_t>(block * kBlockBytes >> banks_.bank_shift);
      const uint32_t bank = row % banks_.banks_per_group * banks_.groups + group;
      blocks_[count_++] = {block, group, bank};
      most_in_group_ = std::max<unsigned>(most_in_group_, ++in_group_[group]);
      most_in_bank_ = std::max<unsigned>(most_in_bank_, ++in_bank_[bank]);
    }
  }

  [[nodiscard]] unsigned turns(unsigned ports_per_group) const {
    return std::max(static_cast<unsigned>(ceil_div(most_in_group_, ports_per_group)),
                    most_in_bank_);
  }

  // Whether these reads leave one of the writes no way to its bank.
  [[nodiscard]] bool obstruct(const Blocks& writes) const {
    return std::ranges::any_of(
        std::span(writes.blocks_).first(writes.count_), [&](const Block& write) {
          return in_bank_[write.bank] != 0 ||
                 (banks_.reads_per_group > 1 && in_group_[write.group] >= banks_.reads_per_group);
        });
  }

 private:
  struct Block {
    uint32_t number;
    uint32_t group;
    uint32_t bank;
  };

  const UbBanks& banks_;
  std::array<Block, 32> blocks_;
  size_t count_ = 0;
  std::array<uint8_t, kMaxGroups> in_group_ = {};
  std::array<uint8_t, kMaxGroups * 4> in_bank_ = {};
  unsigned most_in_group_ = 0;
  unsigned most_in_bank_ = 0;
};

double bank_cycles(const Profile& chip, const VectorWork& work, uint64_t repeat) {
  const UbBanks& banks = chip.ub_banks;
  const auto reads_of = [&](uint64_t index) {
    Blocks blocks(banks);
    for (const VectorWork::Walk& source : work.sources) blocks.add(source, index);
    return blocks;
  };
  const Blocks reads = reads_of(repeat);
  Blocks writes(banks);
  writes.add(work.destination, repeat);
  const unsigned read_turns = reads.turns(banks.reads_per_group);
  const unsigned write_turns = writes.turns(1);
  // A write fits into a turn that reads other banks, or waits for the next repeat's.
  const bool blocked = read_turns == 1 && reads.obstruct(writes) &&
                       (!banks.late_write || reads_of(repeat + 1).obstruct(writes));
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
  const double total = start * work.instructions + repeats * arithmetic + lost;
  const double overlapped = start - std::min(start, timing.vector_issue);
  return {.occupancy = std::max<Cycle>(1, cycles(total - std::min(total, overlapped))),
          .latency = std::max<Cycle>(1, cycles(total)),
          .bank_conflict_cycles = cycles(lost)};
}

}  // namespace kiln::emu
