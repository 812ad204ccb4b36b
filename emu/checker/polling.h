// Tells a read that polls from one that races, by the code and not by what this run did: a poll
// that succeeds at once never loops.
//
// A read polls if some path leads from it, through a branch on what it read, back to itself with
// the same address and no work done on the way; or to such a read, as a peeled first try does.
#pragma once

#include "emu/checker/scalar_code.h"
#include "emu/model/ids.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::emu::checker {

enum class Poll : uint8_t { no, without_dcci, with_dcci };

class PollFinder {
 public:
  // For a scalar load, or a transfer out of GM.
  Poll classify(const Machine& machine, ScalarCode& code, const Origin& read);

 private:
  std::map<std::tuple<linker::ImagePtr, uint64_t, std::vector<uint64_t>>, Poll> known_;
};

}  // namespace kiln::emu::checker
