// The history of one GM buffer. Most buffers are only read, or written once in pieces that do not
// meet, or read only when all that was written is complete. For as long as that holds no access can
// conflict, so they are logged and not indexed.
#pragma once

#include "emu/checker/history.h"

namespace kiln::emu {
struct GmBuffer;
}

namespace kiln::emu::checker {

class GmHistory {
 public:
  // Takes the entry if it cannot conflict with any other.
  bool log(const Agents& agents, const GmBuffer& buffer, const Region& region, Entry& entry);
  // From now on accesses are compared even with those that they follow, as polls and the audit
  // need.
  void compare_all() {
    writers_.give_up();
    history_.compare_all();
  }
  // With all that was logged. No more writes will be, unless the buffer is unused so far.
  History& indexed(const Agents& agents);

  // As History::retire.
  size_t retire(const Agents& agents);
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  enum class Use : uint8_t { none, read, written_once, any };

  // An entry and its region, in a third of the room: there may be millions.
  struct Logged {
    EventPtr event;
    uint64_t serial = 0;
    uint64_t base = 0;
    AgentId agent = kHost;
    uint32_t shape = 0;  // the region but for its base, in `shapes_`
    Access::Mode mode = Access::Mode::read;
    Path path = Path::unit;
    uint8_t atomic_op = 0;
    ThreadStep step = {};
  };

  bool claim(const GmBuffer& buffer, const Region& region);
  uint32_t shape_of(Region region);
  void fold_repeats();

  Use use_ = Use::none;
  std::vector<Logged> log_;
  std::vector<Region> shapes_;
  std::vector<uint64_t> claimed_;  // a bit for each 32 bytes that a logged write touches
  Frontier writers_;
  History history_;
};

}  // namespace kiln::emu::checker
