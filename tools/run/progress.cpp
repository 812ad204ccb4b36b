#include "tools/run/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "emu/machine/state.h"
#include "tools/run/signal_watch.h"

namespace kiln::run {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kFirstUpdate = 700ms;
constexpr std::chrono::milliseconds kUpdateInterval = 250ms;
constexpr std::chrono::milliseconds kLogInterval = 1min;

}  // namespace

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) != 0) { restart(); }

void ProgressLine::restart() {
  erase();
  began_ = Clock::now();
  due_ = began_ + (on_terminal_ ? kFirstUpdate : kLogInterval);
}

void ProgressLine::update(const emu::Machine& machine, std::string_view title) {
  const Clock::time_point now = Clock::now();
  if (now < due_) return;
  due_ = now + (on_terminal_ ? kUpdateInterval : kLogInterval);
  // Firmware that is printing shows its own progress.
  if (std::exchange(printing_, false)) return;
  // The machine's clock stands still while one core runs on by itself.
  emu::Cycle reached = machine.now();
  for (const emu::CoreState& core : machine.state().cores) reached = std::max(reached, core.time);
  const std::string text =
      fmt::format("{}{} of at most {} cycles ({:.0f} us), {} cores busy, {:.0f} s", title, reached,
                  machine.options().max_cycles, machine.chip().microseconds(reached), busy_,
                  std::chrono::duration<double>(now - began_).count());
  fmt::print(stderr, "{}{}{}", on_terminal_ ? "\r" : "kiln: ", text,
             on_terminal_ ? "\x1b[K" : "\n");
  drawn_ = on_terminal_;
}

void ProgressLine::erase() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

void ProgressLine::on_print(const emu::Origin&, std::string_view) {
  erase();
  printing_ = true;
}

emu::Stop run_with_progress(Session& session, std::string_view title) {
  if (session.plan().on_tick) return session.run();
  auto owned = std::make_unique<ProgressLine>();
  ProgressLine& line = *owned;
  session.adopt(std::move(owned));
  const SignalWatch signals(session.machine());
  session.device().on_tick = [&] {
    signals.check();
    line.update(session.machine(), title);
  };
  const emu::Stop stop = session.run();
  session.device().on_tick = {};
  line.erase();
  return stop;
}

}  // namespace kiln::run
