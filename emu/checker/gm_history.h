// The history of one GM buffer. Most buffers are only read, or written once in pieces that do not
// meet. For as long as that holds no access can conflict, so they are logged and not indexed.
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
  // With all that was logged. Nothing more will be, unless the buffer stays unwritten.
  History& indexed(const Agents& agents);

  // As History::retire.
  size_t retire(const Agents& agents);
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  enum class Use : uint8_t { none, read, written_once, any };

  bool claim(const GmBuffer& buffer, const Region& region);

  Use use_ = Use::none;
  std::vector<std::pair<Region, Entry>> log_;
  std::vector<uint64_t> claimed_;  // a bit for each 512 bytes that a logged write touches
  History history_;
};

}  // namespace kiln::emu::checker
