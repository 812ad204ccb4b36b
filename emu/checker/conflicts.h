// The conflict search. Each access is compared with the earlier ones that share a byte with it. If
// one of the two writes, and the later does not know that the earlier is complete, they conflict.
// Knowledge travels only by flags, barriers and signals (clock.h), so lucky timing hides nothing.
//
//   event      a command, a scalar access or a host access, with its clock
//   arrival    one access of an event, on its way into the history
//   entry      an access in the history; a cell holds those with one footprint (history.h)
//   learner    an event that can gain order from the comparison itself: --sync holds it back, or it
//              is a poll that has found its write
//   fill       the access that first brought a line into the DataCache. A cached load may give the
//              bytes of that moment, so a write must be complete before the fill, too
//   suspect    a pair that seemed unordered. It is judged (suspects.h) once all of the event's
//              accesses are in, as any of them may teach it more
//   supersede  a write that follows an entry and overwrites it takes its place, since all that
//              could conflict with the entry now conflicts with the write. This keeps cells small
#pragma once

#include <unordered_map>

#include "emu/checker/gm_history.h"
#include "emu/checker/suspects.h"

namespace kiln::emu::checker {

class Conflicts {
 public:
  explicit Conflicts(size_t cores) : on_chip_(cores) {}

  // An event adds each of its accesses, then calls judge(). True if the learner's clock grew.
  bool add(Context& context, Arrival&& arrival);
  // `completing` is the event's command, if memory holds the bytes that it is about to work on.
  void judge(Context& context, const Command* completing = nullptr) {
    if (!suspects_.empty() || rewritten_mark_) judge_suspects(context, completing);
  }
  // Only lets the compiler order the access.
  bool supply_order(Context& context, const Arrival& arrival);
  // A cached store that is in the history already has now been written back.
  void mark_flushed(Context& context, const Region& line, const Event& store, Tick flushed,
                    uint64_t serial);
  // The bytes of the line that the event could access, by this path, with nothing to compare. Of
  // several lines, all or none.
  ByteMask unopposed(Context& context, const Region& line, const Event& event, Path path,
                     bool writes);

  uint64_t next_serial() { return ++serial_; }
  void end_block(AgentId agent) { suspects_.end_block(agent); }
  void forget_gm() { gm_.clear(); }
  // Drops retired entries, now and then.
  void retire(const Agents& agents);
  [[nodiscard]] uint64_t host_bytes() const;

 private:
  struct Overlap;

  History* history_of(Context& context, const Region& region, AgentId agent);
  void add_suspect(Suspect suspect);
  bool compare(Context& context, Cell& cell, const Arrival& arrival);
  void note_use(Context& context, Entry& entry, const Arrival& arrival);
  void judge_suspects(Context& context, const Command* completing);

  OnChip<History> on_chip_;
  std::unordered_map<uint32_t, Shared<GmHistory>> gm_;  // by GmBuffer::index
  Suspects suspects_;
  std::optional<Arrival> rewritten_mark_;  // the event's write over one that a poll has seen
  uint64_t serial_ = 0;
  uint64_t next_retirement_ = 0;  // a serial
};

}  // namespace kiln::emu::checker
