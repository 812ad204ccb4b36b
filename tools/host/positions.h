#pragma once

#include <string>

namespace kiln::emu {
class Machine;
}

namespace kiln::host {

// Where each busy core of a paused machine is: a line for each place, with the cores there.
std::string describe_positions(emu::Machine& machine);

}  // namespace kiln::host
