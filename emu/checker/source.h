#pragma once

#include <memory>

#include "emu/checker/context.h"
#include "emu/model/finding.h"

namespace kiln::emu::checker {

// Where undefined data began: the first read of bytes that nothing had written, or the instruction
// that made doubtful ones.
struct Source {
  Origin reader;
  Space space = Space::ub;
  Span span;
  // For doubtful bytes: the warning that their use turns into an error.
  std::shared_ptr<const Finding> doubt = {};
  bool computed = false;  // with, and not only moved
};

// `use` completes "never-written data ...".
Finding undefined_use(Context& context, const Origin& origin, const std::string& use,
                      const Source& source, Cycle cycle);

}  // namespace kiln::emu::checker
