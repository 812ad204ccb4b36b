// One device's L2 and HBM, as far as time goes.
// L2 replaces its oldest line; a hit does not make a line younger.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "emu/chip/profile.h"
#include "emu/model/region.h"
#include "emu/timing/shared_path.h"

namespace kiln::emu {

struct GmBuffer;

class MemorySystem {
 public:
  struct Request {
    const Region& region;
    const GmBuffer& buffer;
    CoreId core;
    bool writes;
    bool bypasses_l2 = false;
    bool reformats = false;  // from ND to NZ
  };
  struct Service {
    uint64_t hit_bytes = 0;
    uint64_t miss_bytes = 0;
    bool is_first_read = false;  // of the buffer, by this core
    double done = 0;             // when the shared paths have carried the bytes
  };

  // Bytes for the shared paths to carry.
  struct Load {
    double l2_bytes = 0;
    double hbm_bytes = 0;
  };

  Service serve(const Profile& chip, const Request& request, Cycle now);
  // For what SIMT threads touch, a sector at a time. Adds to the load of their call, to be carried.
  Service serve_threads(const Profile& chip, const Request& request, Load& load);
  // When L2 and HBM have carried so many more bytes.
  double carry(const Profile& chip, Load load, Cycle now);
  // Whether the core has yet to set its data cache up for the threads of this launch.
  bool is_first_call_of_threads(CoreId core, TaskId task);
  // When the line at `address` has been through atomics that take `cycles` more.
  double hold_line(uint64_t address, Cycle cycles, Cycle now);
  // When the link to device `peer` has carried `bytes` more, in one direction.
  double cross_link(const Profile& chip, unsigned peer, uint64_t bytes, Cycle now);
  void forget(const GmBuffer& buffer);

 private:
  struct Traffic {
    uint64_t miss_bytes = 0;
    uint64_t lines_fetched = 0;
    uint64_t lines_written_back = 0;
  };
  struct Stream {
    uint64_t base;
    CoreId core;
    double done;
  };

  Traffic look_up(const Profile& chip, const Request& request);
  double uncached_bytes(const TimingProfile& timing, const Request& request, Cycle now);
  bool is_first_read(const Request& request);
  bool shares_lines(const Request& request, Cycle now);

  // By buffer and line: the value of `lines_brought_in_` when the line came, or 0.
  std::map<uint32_t, std::vector<uint32_t>> arrivals_;
  uint32_t lines_brought_in_ = 0;
  std::map<uint32_t, std::vector<bool>> has_read_;  // by buffer and core
  std::deque<uint32_t> dirty_lines_;                // for each run of arrivals, oldest first
  std::map<CoreId, TaskId> last_task_with_threads_;
  std::deque<Stream> uncached_reads_;
  SharedPath l2_;
  SharedPath hbm_;
  std::map<unsigned, double> link_free_at_;
  std::map<uint64_t, double> line_free_at_;  // of those that atomics are holding
};

}  // namespace kiln::emu
