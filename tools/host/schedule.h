// The values of --schedule: `hold:PC:CYCLES[:CORE]` or `evict`.
#pragma once

#include <string>

#include "emu/chip/profile.h"
#include "emu/model/options.h"

namespace kiln::host {

// Throws InputError.
emu::Schedule parse_schedule(const std::string& text, const emu::Profile& chip, unsigned devices);

}  // namespace kiln::host
