// Follows a value that was narrowed, or a slice that left its buffer, through one scalar unit. It
// is a finding only if it reaches an operand or an address: a hash is narrowed on purpose, and a
// slice at the end of a loop is never used.
#pragma once

#include <array>
#include <map>

#include "emu/checker/trail.h"
#include "emu/model/finding.h"

namespace kiln::emu::checker {

class WrongValues {
 public:
  void narrowed(Context& context, const Marker& marker, Cycle cycle);
  void sliced(Context& context, const Marker& marker, Cycle cycle);

  // UB starts at address 0, so that is where a null `__gm__` pointer leads.
  void scalar_access(Context& context, const ScalarAccess& access) {
    if (access.region.space == Space::ub && access.origin.pc != slot_of(access.origin.pc))
      check_pointer(context, access);
  }

  void instruction(Context& context, const Origin& origin);
  void local_access(uint64_t address, uint64_t bytes, bool writes);
  void stop(Machine& machine, CoreId core);

 private:
  // What the value must reach: a count, a length or a stride as it is, or after arithmetic; or
  // those and any address.
  enum class Reach : uint8_t { counts_unchanged, counts, addresses };

  struct Followed {
    Trail trail;
    Reach reach = Reach::counts;
    Finding finding;
    unsigned kept_bits = 0;  // a mask of fewer gives what it would have given anyway
    uint64_t kept = 0;
    bool if_signed = false;  // it is right, until its sign is extended
  };

  // How the instruction uses the value; empty if that is harmless.
  static std::string use_of(Context& context, const Origin& origin, const Followed& value);
  uint64_t& slot_of(uint64_t pc) { return right_pointers_[pc / 4 % right_pointers_.size()]; }
  void check_pointer(Context& context, const ScalarAccess& access);
  bool wants(const Origin& origin, bool if_signed = false);
  void follow(Context& context, const Origin& origin, Reach reach, Finding finding);

  std::vector<Followed> followed_;
  std::map<std::pair<uint64_t, bool>, unsigned>
      times_followed_;                            // by pc and if_signed, in this block
  std::array<uint64_t, 16> right_pointers_ = {};  // recent accesses to UB, by pc
};

}  // namespace kiln::emu::checker
