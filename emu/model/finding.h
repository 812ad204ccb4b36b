// A finding is data. tools/report turns it into text, with source lines.
#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::emu {

// clang-format off
enum class FindingKind : uint8_t {
  race, stale_read, lost_write, false_sharing, uninit, bounds, align, layout, flag, queue, state,
  overflow, deadlock, unsupported, illegal, assertion, budget,
};
// clang-format on

enum class Severity : uint8_t { error, warning };

struct Site {
  Origin origin;
  std::string note = {};  // what happens here
};

// One instruction to add, worded later in the language of the source.
struct FixStep {
  enum class Add : uint8_t { set_flag, wait_flag, barrier, dcci, dsb, cross_set, cross_wait };

  Add add = Add::barrier;
  Pipe from = Pipe::s;  // also the pipe of a barrier or a cross-core set
  Pipe to = Pipe::s;
  uint8_t id = 0;
  uint8_t mode = 0;
  uint8_t site = 0;
  bool after = false;  // the site, or else before it
};

// Two accesses of one block on one core, with no order between them. Ticks and lanes are those of
// emu/checker/clock.h.
struct Gap {
  struct Side {
    Pipe pipe = Pipe::s;
    uint8_t lane = 0;
    uint32_t tick = 0;
    std::array<uint32_t, kPipeCount + 1> knows = {};  // how far each lane was complete
  };

  uint32_t agent = 0;
  Side earlier;
  Side later;

  // Whether a flag or barrier just before the later access would order `other` too.
  [[nodiscard]] bool closing_closes(const Gap& other) const;
};

// What a library may do for its own ends. The finding stands only if the user's code, or the
// library call that it made, is of this sort.
enum class Blame : uint8_t { anyone, setter, copy };

// In `message`, `fix` and the notes, "{0}" stands for the place of site 0, and so on.
struct Finding {
  FindingKind kind = FindingKind::race;
  Severity severity = Severity::error;
  std::string message = {};
  std::string fix = {};
  std::vector<FixStep> steps = {};
  std::vector<Site> sites = {};
  std::vector<std::string> notes = {};
  uint64_t count = 1;
  Cycle cycle = 0;             // of the first time
  std::vector<Gap> gaps = {};  // the first few times, in one block
  // A warning that holds while nothing uses the doubtful bytes. It gives way to an error of the
  // same kind at the same first site.
  bool provisional = false;
  Blame blame = Blame::anyone;
};

// Thrown while an instruction is issued or resolved, for what the chip itself would stop on.
// The machine adds the place.
class Fault : public std::runtime_error {
 public:
  Fault(FindingKind kind, const std::string& message, std::string fix)
      : std::runtime_error(message), kind(kind), fix(std::move(fix)) {}

  FindingKind kind;
  std::string fix;
  std::vector<Site> sites;  // if any, they stand in for that place
};

}  // namespace kiln::emu
