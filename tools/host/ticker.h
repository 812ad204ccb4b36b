#pragma once

#include <chrono>
#include <thread>

namespace kiln::emu {
class Machine;
}

namespace kiln::host {

// While it lives, the machine pauses at this interval, so that whoever runs it can look up.
class Ticker {
 public:
  Ticker(emu::Machine& machine, std::chrono::milliseconds interval);

 private:
  std::jthread thread_;
};

}  // namespace kiln::host
