#include "isa/support/temporary.h"

#include <fmt/core.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <random>
#include <set>
#include <thread>
#include <utility>

namespace kiln {
namespace {

// A handler may do next to nothing, so it wakes a thread that removes the paths.
struct Sweeper {
  std::mutex mutex;
  std::set<std::string> paths;
  bool wanted = false;  // and not started, since most runs make no temporary file
  sem_t woken{};
  std::atomic<int> signal = 0;
};

// Never destroyed, as its thread is never joined.
Sweeper& sweeper() {
  static auto* const only = new Sweeper;
  return *only;
}

void remove_tree(const std::string& path) {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

// The caller keeps the mutex, so no path is added before the process has ended.
void sweep_if_signalled() {
  const int signal = sweeper().signal;
  if (signal == 0) return;
  for (const std::string& path : sweeper().paths) remove_tree(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void wake_sweeper(int signal) {
  sweeper().signal = signal;
  sem_post(&sweeper().woken);
}

void start_sweeper() {
  sem_init(&sweeper().woken, 0, 0);
  std::thread([] {
    while (sweeper().signal == 0) sem_wait(&sweeper().woken);
    const std::lock_guard lock(sweeper().mutex);
    sweep_if_signalled();
  }).detach();
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    struct sigaction old{};
    sigaction(signal, nullptr, &old);
    if (old.sa_handler == SIG_DFL) std::signal(signal, wake_sweeper);
  }
}

}  // namespace

TemporaryPath::TemporaryPath(const std::string& prefix) {
  std::random_device random;
  path_ = fmt::format("{}{:08x}{:08x}", prefix, random(), random());
  const std::lock_guard lock(sweeper().mutex);
  if (std::exchange(sweeper().wanted, false)) start_sweeper();
  sweeper().paths.insert(path_);
}

TemporaryPath::~TemporaryPath() {
  remove_tree(path_);
  const std::lock_guard lock(sweeper().mutex);
  sweeper().paths.erase(path_);
  // Ctrl-C also ends a compiler, whose failure must not be reported in place of the signal.
  sweep_if_signalled();
}

void remove_temporaries_on_signals() {
  const std::lock_guard lock(sweeper().mutex);
  sweeper().wanted = true;
}

}  // namespace kiln
