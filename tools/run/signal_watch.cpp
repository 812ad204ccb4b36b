#include "tools/run/signal_watch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

#include "emu/machine/machine.h"
#include "tools/host/positions.h"

namespace kiln::run {
namespace {

constexpr std::array kWatchedSignals{SIGINT, SIGTERM};
constexpr int kMostSecondsHeld = 3;

std::atomic<emu::Machine*> watched_machine = nullptr;
std::atomic<int> held_signal = 0;
std::array<struct sigaction, kWatchedSignals.size()> usual_actions;
timer_t reminder;

void restore_usual_actions() {
  for (size_t i = 0; i < kWatchedSignals.size(); ++i) {
    sigaction(kWatchedSignals[i], &usual_actions[i], nullptr);
  }
}

// The machine cannot pause while it waits to print into a full pipe, so the signal comes again.
void remind_of(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  timer_create(CLOCK_MONOTONIC, &event, &reminder);
  itimerspec delay{};
  delay.it_value.tv_sec = kMostSecondsHeld;
  timer_settime(reminder, 0, &delay, nullptr);
}

void hold_signal(int signal) {
  restore_usual_actions();
  remind_of(signal);
  held_signal = signal;
  if (emu::Machine* machine = watched_machine) machine->interrupt();
}

}  // namespace

SignalWatch::SignalWatch(emu::Machine& machine) {
  emu::Machine* nobody = nullptr;
  active_ = watched_machine.compare_exchange_strong(nobody, &machine);
  if (!active_) return;
  for (size_t i = 0; i < kWatchedSignals.size(); ++i) {
    sigaction(kWatchedSignals[i], nullptr, &usual_actions[i]);
  }
  for (size_t i = 0; i < kWatchedSignals.size(); ++i) {
    if (usual_actions[i].sa_handler != SIG_IGN) std::signal(kWatchedSignals[i], hold_signal);
  }
}

SignalWatch::~SignalWatch() {
  if (!active_) return;
  restore_usual_actions();
  check();
  watched_machine = nullptr;
}

void SignalWatch::check() const {
  const int signal = active_ ? held_signal.exchange(0) : 0;
  if (signal == 0) return;
  emu::Machine& machine = *watched_machine;
  std::fflush(stdout);
  fmt::print(stderr, "{}kiln: interrupted at cycle {}\n{}", isatty(STDERR_FILENO) != 0 ? "\n" : "",
             machine.now(), host::describe_positions(machine));
  timer_delete(reminder);
  kill(getpid(), signal);
}

}  // namespace kiln::run
