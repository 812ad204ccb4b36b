#include "emu/chip/profile.h"

#include <fmt/core.h>

#include "isa/table/encoding.h"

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
      return kind == CoreKind::aiv || has("l1_to_gm");
    default:
      return true;
  }
}

const std::string* Profile::replacement_for(const isa::Instruction& instruction) const {
  const isa::Op& op = *instruction.op;
  std::vector<std::string> keys{std::string(op.feature), std::string(op.mnemonic)};
  for (const Type type : instruction.types) {
    if (type == Type::none) continue;
    for (const std::string_view prefix : {op.feature, op.mnemonic, std::string_view("type")}) {
      keys.push_back(fmt::format("{}.{}", prefix, name_of(type)));
    }
  }
  for (const std::string& key : keys) {
    if (const auto found = lacks.find(key); found != lacks.end()) return &found->second;
  }
  return nullptr;
}

}  // namespace kiln::emu
