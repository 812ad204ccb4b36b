#include "tools/profile/peaks.h"

#include "emu/chip/timing_profile.h"
#include "isa/support/arithmetic.h"

namespace kiln::profile {
namespace {

constexpr double kResultsPerCubeCycle = 16 * 16;
constexpr double kRepeatBits = 256 * 8;

}  // namespace

Peaks peaks_of(const emu::Profile& chip) {
  const emu::TimingProfile& timing = *chip.timing;
  const double per_cycle = 1000 / chip.ghz;  // bytes, for each TB/s
  return {timing.hbm_tb_per_s * per_cycle, timing.l2_tb_per_s * per_cycle,
          round_up(static_cast<uint64_t>(timing.hbm_min_burst_bytes), kRowAlignment)};
}

double peak_cube_operations(const emu::Profile& chip, Type type) {
  const emu::TimingProfile& timing = *chip.timing;
  const unsigned bits = bits_of(type);
  const double depth = bits == 32   ? timing.k_f32
                       : bits == 16 ? timing.k_16bit
                       : bits == 8  ? timing.k_8bit
                                    : timing.k_4bit;
  return 2 * kResultsPerCubeCycle * depth * chip.ai_cores;
}

// One repeat in each cycle, on both AIVs of every AI Core.
double peak_vector_operations(const emu::Profile& chip, Type type) {
  return kRepeatBits / bits_of(type) * 2 * chip.ai_cores;
}

}  // namespace kiln::profile
