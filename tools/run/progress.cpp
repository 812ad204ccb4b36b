#include "tools/run/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <utility>

#include "tools/host/ticker.h"
#include "tools/run/signal_watch.h"

namespace kiln::run {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kFirstUpdate = 700ms;
constexpr std::chrono::milliseconds kUpdateInterval = 250ms;
constexpr std::chrono::milliseconds kLogInterval = 1min;

class ProgressLine : public emu::Observer {
 public:
  ~ProgressLine() override { erase(); }

  [[nodiscard]] std::chrono::milliseconds interval() const {
    return on_terminal_ ? kUpdateInterval : kLogInterval;
  }

  void draw(const emu::Machine& machine, std::string_view title) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
    if (spent < (on_terminal_ ? kFirstUpdate : kLogInterval)) return;
    // Firmware that is printing shows its own progress.
    if (std::exchange(printing_, false)) return;
    const std::string text =
        fmt::format("{}{} of at most {} cycles ({:.0f} us), {} cores busy, {:.0f} s", title,
                    machine.now(), machine.options().max_cycles,
                    machine.chip().microseconds(machine.now()), busy_, spent.count());
    fmt::print(stderr, "{}{}{}", on_terminal_ ? "\r" : "kiln: ", text,
               on_terminal_ ? "\x1b[K" : "\n");
    drawn_ = on_terminal_;
  }

  void erase() {
    if (drawn_) std::fputs("\r\x1b[K", stderr);
    drawn_ = false;
  }

 private:
  void on_print(const emu::Origin&, std::string_view) override {
    erase();
    printing_ = true;
  }
  void on_block_begin(emu::CoreId, const emu::Block&, emu::Cycle) override { ++busy_; }
  void on_block_end(const emu::Origin&, const emu::Block&, emu::Cycle) override { --busy_; }

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  int busy_ = 0;
  bool printing_ = false;
  bool drawn_ = false;
};

}  // namespace

emu::Stop run_with_progress(Session& session, std::string_view title) {
  if (session.plan().poll) return session.run();
  auto owned = std::make_unique<ProgressLine>();
  ProgressLine& line = *owned;
  session.adopt(std::move(owned));
  const SignalWatch signals(session.machine());
  const host::Ticker ticker(session.machine(), line.interval());
  emu::Stop stop = session.run();
  for (; stop == emu::Stop::paused; stop = session.run()) {
    signals.check();
    line.draw(session.machine(), title);
  }
  line.erase();
  return stop;
}

}  // namespace kiln::run
