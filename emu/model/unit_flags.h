#pragma once

#include "emu/model/command.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {

// Calls visit(flag) for the unit flag of each 512 bytes of L0C that the payload accesses. A
// fractal there has two flags, and an access that ends in the first also takes the second: on the
// chip, a Fixpipe of up to 8 rows answers the Mmad that made them.
template <class Visit>
void for_each_unit_flag(const Payload& payload, Visit visit) {
  for (const Access& access : payload.accesses) {
    if (access.region.space != Space::l0c) continue;
    access.region.for_each_run([&](uint64_t start) {
      const uint64_t end = 2 * ceil_div(start + access.region.run, 2 * kFractalBytes);
      for (uint64_t flag = start / kFractalBytes; flag < end; ++flag) visit(flag);
    });
  }
}

}  // namespace kiln::emu
