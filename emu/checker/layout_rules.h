// Remembers the fractal geometry in which L1 and L0 were written, and compares each reader's.
#pragma once

#include "emu/checker/context.h"

namespace kiln::emu::checker {

class LayoutRules {
 public:
  explicit LayoutRules(size_t cores) : memories_(cores) {}

  void payload(Context& context, const Command& command, const Event& event);
  [[nodiscard]] uint64_t host_bytes() const { return memories_.host_bytes(); }

 private:
  struct Tag {
    Access access;
    Origin origin;
    Stamp stamp;
  };
  struct Tags {
    std::vector<Tag> newest_last;

    [[nodiscard]] uint64_t host_bytes() const { return newest_last.capacity() * sizeof(Tag); }
  };

  OnChip<Tags> memories_;
};

}  // namespace kiln::emu::checker
