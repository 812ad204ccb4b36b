#include "emu/issue/issue.h"
#include "emu/issue/issuer.h"
#include "emu/model/task.h"

namespace kiln::emu {
namespace {

// clang-format off
enum class Fact : uint8_t {
  block, blocks, sub_block, sub_blocks, core, is_aic, cycles, ticks, device, devices, ub_bytes,
  l1_bytes, l0c_bytes,
};
// clang-format on

}  // namespace

uint64_t Issue::core_fact(uint64_t fact) const {
  const BlockContext& context = issuer_.context();
  const Profile& chip = *context.chip;
  const Launch& launch = context.task->launch;
  const bool on_aic = kind_of(context.core) == CoreKind::aic;
  const bool paired = launch.kind == KernelKind::mix && !on_aic;
  const unsigned local = context.core % chip.cores_per_device();
  switch (static_cast<Fact>(fact)) {
    case Fact::block:
      return context.block;
    case Fact::blocks:
      return launch.blocks;
    case Fact::sub_block:
      return paired ? local % kCoresPerCluster - 1 : 0;
    case Fact::sub_blocks:
      return paired ? cores_per_block(*context.task, CoreKind::aiv) : 1;
    case Fact::core:
      return on_aic ? local / kCoresPerCluster : local - local / kCoresPerCluster - 1;
    case Fact::is_aic:
      return on_aic ? 1 : 0;
    case Fact::cycles:
      return issuer_.time();
    case Fact::ticks:
      return static_cast<uint64_t>(chip.microseconds(issuer_.time()) * chip.counter_mhz);
    case Fact::device:
      return launch.device;
    case Fact::devices:
      return context.devices;
    case Fact::ub_bytes:
      return chip.size_of(Space::ub);
    case Fact::l1_bytes:
      return chip.size_of(Space::l1);
    default:
      return chip.size_of(Space::l0c);
  }
}

}  // namespace kiln::emu
