#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "emu/model/ids.h"
#include "linker/image.h"

namespace kiln::emu {

// One kernel argument, passed as the A64 calling convention does.
struct Argument {
  enum class Kind : uint8_t { integer, real, structure };

  Kind kind = Kind::integer;
  uint64_t bits = 0;                    // an integer or an address; the bits of a float
  std::vector<std::byte> content = {};  // a structure
  std::string_view type = {};           // what a scalar was given as, if that is known
};

// One kernel on one or more blocks.
struct Launch {
  linker::ImagePtr image;
  std::string kernel = {};                    // empty: the image's only kernel
  KernelKind kind = KernelKind::unspecified;  // unspecified: what the kernel declares
  uint32_t blocks = 1;
  std::vector<Argument> arguments = {};
  unsigned device = 0;
  std::vector<TaskId> after = {};  // starts once these have ended
  std::string name = {};           // empty: the kernel's
};

struct Task {
  TaskId id = 0;
  Launch launch;  // with kernel, kind and name filled in
  isa::Kernel kernel;
};

// How many cores of one kind each block of the task takes.
inline unsigned cores_per_block(const Task& task, CoreKind kind) {
  if (task.launch.kind == KernelKind::mix) {
    return kind == CoreKind::aic ? 1 : std::min(task.kernel.aivs_per_block, 2U);
  }
  return (task.launch.kind == KernelKind::aic) == (kind == CoreKind::aic) ? 1 : 0;
}

// What one core is running. In a mixed kernel, up to three cores share a block.
struct Block {
  TaskId task = 0;
  uint32_t index = 0;
};

}  // namespace kiln::emu
