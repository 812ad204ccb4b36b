#include "tools/debugger/target.h"

#include "emu/memory/storage.h"
#include "isa/support/error.h"

namespace kiln::debugger {

std::vector<NamedBuffer> Target::buffers() {
  std::vector<NamedBuffer> all;
  for (const auto& [address, buffer] : subject().machine.storage_layout().buffers()) {
    all.push_back({buffer.name, address, buffer.bytes});
  }
  return all;
}

void Target::restart() { throw InputError("Only the host program can start this kernel again."); }

}  // namespace kiln::debugger
