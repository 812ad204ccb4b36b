// Follows a value that was narrowed, or a slice that left its buffer, through one scalar unit. It
// is a finding only if it reaches an operand or an address: a hash is narrowed on purpose, and a
// slice at the end of a loop is never used.
#pragma once

#include <map>

#include "emu/checker/trail.h"
#include "emu/model/finding.h"

namespace kiln::emu::checker {

class WrongValues {
 public:
  void narrowed(Context& context, const Marker& marker, Cycle cycle);
  void sliced(Context& context, const Marker& marker, Cycle cycle);

  void instruction(Context& context, const Origin& origin);
  void local_access(uint64_t address, uint64_t bytes, bool writes);
  void stop(Machine& machine, CoreId core);

 private:
  // What the value must reach. Each includes those before it.
  enum class Reach : uint8_t { counts, operands, scalar_addresses };

  struct Followed {
    Trail trail;
    Reach reach = Reach::counts;
    Finding finding;
    unsigned kept_bits = 0;  // a mask of fewer gives what it would have given anyway
  };

  bool wants(const Origin& origin);
  void follow(Context& context, const Origin& origin, Reach reach, Finding finding);

  std::vector<Followed> followed_;
  std::map<uint64_t, unsigned> times_followed_;  // by pc, in this block
};

}  // namespace kiln::emu::checker
