// Two tensors that the source has placed at one address. That is legal as two views of one value,
// and as reuse after the last read. It is a slip when a result is replaced before anything has read
// it, and the bytes are then read twice: once for each tensor.
#pragma once

#include "emu/checker/context.h"

namespace kiln::emu::checker {

class SharedTensors {
 public:
  void place(const Marker& marker);
  // In program order. `computes` is false for an instruction that only fills.
  void access(Context& context, const Origin& origin, const Access& access, bool computes,
              Cycle cycle) {
    if (!shared_.empty()) follow(context, origin, access, computes, cycle);
  }
  void end_block();

 private:
  struct Tensor {
    Region bytes;
    Origin origin;
  };
  struct Pair {
    Tensor first;
    Origin second;
    std::optional<Tensor> unread = {};   // the last result, until something reads it
    std::vector<Site> replacement = {};  // the write that replaced it, that result, and the reads
  };

  void follow(Context& context, const Origin& origin, const Access& access, bool computes,
              Cycle cycle);

  std::vector<Tensor> tensors_;
  std::vector<Pair> shared_;
};

}  // namespace kiln::emu::checker
