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

}  // namespace kiln::emu
