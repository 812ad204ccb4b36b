#include "emu/timing/shared_path.h"

#include <algorithm>

namespace kiln::emu {

// The transfer waits for as many bytes of each earlier one as it has itself. Its whole time still
// joins the backlog, so overtaking adds no bandwidth.
double SharedPath::carry(Cycle cycle, double bytes, double duration) {
  if (bytes <= 0 || duration <= 0) return 0;
  const auto now = static_cast<double>(cycle);
  while (!batches_.empty() && batches_.front().end <= now) batches_.pop_front();
  double wait = 0;
  for (const Batch& batch : batches_) {
    wait += (batch.end - std::max(batch.begin, now)) * std::min(1.0, bytes / batch.bytes_each);
  }
  if (batches_.empty() || batches_.back().bytes_each != bytes) {
    const double begin = batches_.empty() ? now : batches_.back().end;
    batches_.push_back({bytes, begin, begin});
  }
  batches_.back().end += duration;
  return now + wait + duration;
}

}  // namespace kiln::emu
