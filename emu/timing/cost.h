#pragma once

#include <span>

#include "emu/model/observer.h"
#include "emu/timing/memory_system.h"

namespace kiln::emu {

class Storage;

// The time that a payload takes if it starts at `now`. Books its share of L2, HBM and the links.
Cost cost_of(const Profile& chip, const Storage& storage, std::span<MemorySystem> devices,
             const Command& command, Cycle now);

Cost cost_of(const Profile& chip, const VectorWork& work);

// What SIMT threads take if nothing else uses L2 and HBM.
struct ThreadWork {
  Cycle cycles = 1;
  Cycle setup_cycles = 0;    // before those, if the core is not set up for threads
  Cycle miss_cycles = 0;     // the part that is saved if L2 holds all that they read
  uint64_t atomic_line = 0;  // the address of the line that their atomics hold longest
  Cycle atomic_cycles = 0;   // and for how long
};

// The same with the other cores, if they start at `now`. Books their share.
Cycle cycles_of_threads(const Profile& chip, const Storage& storage,
                        std::span<MemorySystem> devices, const ThreadWork& work,
                        const Payload& payload, CoreId core, Cycle now);

}  // namespace kiln::emu
