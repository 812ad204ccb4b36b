#include "emu/machine/dispatcher.h"
#include "emu/machine/scalar_unit.h"

namespace kiln::emu {
namespace {

// clang-format off
enum class Fact : uint8_t {
  block, blocks, sub_block, sub_blocks, core, is_aic, cycles, ticks, device, devices, ub_bytes,
  l1_bytes, l0c_bytes,
};
// clang-format on

}  // namespace

uint64_t core_fact(const ScalarUnit& unit, uint64_t fact) {
  const Profile& chip = *unit.chip().profile;
  const Launch& launch = unit.task().launch;
  const bool on_aic = kind_of(unit.id()) == CoreKind::aic;
  const bool paired = launch.kind == KernelKind::mix && !on_aic;
  const unsigned local = unit.id() % chip.cores_per_device();
  switch (static_cast<Fact>(fact)) {
    case Fact::block:
      return unit.core().block.index;
    case Fact::blocks:
      return launch.blocks;
    case Fact::sub_block:
      return paired ? local % kCoresPerCluster - 1 : 0;
    case Fact::sub_blocks:
      return paired ? cores_per_block(unit.task(), CoreKind::aiv) : 1;
    case Fact::core:
      return on_aic ? local / kCoresPerCluster : local - local / kCoresPerCluster - 1;
    case Fact::is_aic:
      return on_aic ? 1 : 0;
    case Fact::cycles:
      return unit.core().time;
    case Fact::ticks:
      return static_cast<uint64_t>(chip.microseconds(unit.core().time) * chip.counter_mhz);
    case Fact::device:
      return launch.device;
    case Fact::devices:
      return unit.chip().options.devices;
    case Fact::ub_bytes:
      return chip.size_of(Space::ub);
    case Fact::l1_bytes:
      return chip.size_of(Space::l1);
    default:
      return chip.size_of(Space::l0c);
  }
}

}  // namespace kiln::emu
