#include "emu/chip/profile.h"

#include <fmt/core.h>

namespace kiln::emu {

std::string Profile::core_name(CoreId core) const {
  if (core == kNoCore) return "host";
  const unsigned local = core % cores_per_device();
  const unsigned cluster = local / kCoresPerCluster;
  const std::string name = kind_of(core) == CoreKind::aic
                               ? fmt::format("aic{}", cluster)
                               : fmt::format("aiv{}", local - cluster - 1);
  return device_of(core) == 0 ? name : fmt::format("dev{}.{}", device_of(core), name);
}

bool Profile::has_pipe(CoreKind kind, Pipe pipe) const {
  switch (pipe) {
    case Pipe::v:
      return kind == CoreKind::aiv;
    case Pipe::m:
    case Pipe::mte1:
    case Pipe::fix:
      return kind == CoreKind::aic;
    case Pipe::mte3:
      return kind == CoreKind::aiv || has(isa::Feature::l1_to_gm);
    default:
      return true;
  }
}

}  // namespace kiln::emu
