// A path that transfers share, such as HBM. It interleaves them, so that a short one does not wait
// for the whole of the long ones before it. Transfers of one length go first come, first served.
#pragma once

#include <deque>

#include "emu/model/ids.h"

namespace kiln::emu {

class SharedPath {
 public:
  // When it has carried a transfer that starts at `cycle`, and would take `duration` alone.
  double carry(Cycle cycle, double bytes, double duration);

 private:
  // Transfers of one length that follow each other.
  struct Batch {
    double bytes_each;
    double begin;  // if all went in order
    double end;
  };

  std::deque<Batch> batches_;
};

}  // namespace kiln::emu
