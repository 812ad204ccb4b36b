// --confirm: shows that a conflict matters, by a legal schedule with another result. It makes one
// of the two accesses very slow, or lets lines leave the DataCache at once.
#pragma once

#include <functional>

#include "tools/host/settings.h"

namespace kiln::emu {
enum class Stop : uint8_t;
}

namespace kiln::host {

// The work that gave the findings, as far as proof needs it.
struct Rerunnable {
  const Settings& settings;
  emu::Cycle cycles = 0;  // that it took
  // Does it again under these options, and says what has changed: "y[17] is 0, not 3", or nothing.
  std::function<std::string(const emu::Options&)> change_under;
  // Tells the user how to give an option, such as --seed, and its value.
  std::function<std::string(const std::string&, const std::string&)> how_to_replay;
};

// Gives each conflict among the findings its proof, and a last note that tells of it.
void prove(const Rerunnable& work, report::Findings& findings);

// For a rerun that has not finished, or whose original had not; empty if that shows nothing.
std::string change_of_end(emu::Stop usual, emu::Stop bent);

}  // namespace kiln::host
