// A finding is data. tools/report turns it into text, with source lines.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::emu {

// clang-format off
enum class FindingKind : uint8_t {
  race, stale_read, lost_write, false_sharing, uninit, bounds, align, layout, flag, queue, state,
  deadlock, unsupported, illegal, assertion, budget,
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
  Cycle cycle = 0;  // of the first time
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

// Folds repeats of one kind and severity between the same instructions, on any core, into the
// earliest. Past kMaxFindings distinct ones it only counts.
class FindingLog {
 public:
  static constexpr size_t kMaxFindings = 1000;

  // Gives the finding if it is a new one, else null.
  const Finding* add(Finding finding);

  // Counts a repeat without the cost of wording it. False if it would be a new finding.
  bool add_repeat(FindingKind kind, Severity severity, std::initializer_list<Origin> sites,
                  Cycle cycle);

  // By time of first occurrence, so causes come before their consequences.
  [[nodiscard]] std::vector<Finding> sorted() const;
  [[nodiscard]] size_t size() const { return findings_.size(); }
  [[nodiscard]] uint64_t dropped() const { return dropped_; }

 private:
  std::vector<uint64_t> keys_;
  std::vector<Finding> findings_;
  uint64_t dropped_ = 0;
};

}  // namespace kiln::emu
