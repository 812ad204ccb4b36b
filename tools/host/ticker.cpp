#include "tools/host/ticker.h"

#include <condition_variable>
#include <mutex>

#include "emu/machine/machine.h"

namespace kiln::host {

Ticker::Ticker(emu::Machine& machine, std::chrono::milliseconds interval)
    : thread_([&machine, interval](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any sleeper;
        std::unique_lock lock(mutex);
        while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
          machine.interrupt();
        }
      }) {}

}  // namespace kiln::host
