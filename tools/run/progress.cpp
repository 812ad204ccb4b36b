#include "tools/run/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>

#include "tools/host/ticker.h"

namespace kiln::run {
namespace {

using namespace std::chrono_literals;

constexpr auto kFirstUpdate = 700ms;
constexpr auto kUpdateInterval = 250ms;

class ProgressLine : public emu::Observer {
 public:
  ~ProgressLine() override { erase(); }

  void draw(const emu::Machine& machine, std::string_view title) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began_;
    if (spent < kFirstUpdate) return;
    fmt::print(stderr, "\r{}{} cycles ({:.0f} us), {} cores busy, {:.0f} s\x1b[K", title,
               machine.now(), machine.chip().microseconds(machine.now()), busy_, spent.count());
    drawn_ = true;
  }

  void erase() {
    if (drawn_) std::fputs("\r\x1b[K", stderr);
    drawn_ = false;
  }

 private:
  void on_print(const emu::Origin&, std::string_view) override { erase(); }
  void on_block_begin(emu::CoreId, const emu::Block&, emu::Cycle) override { ++busy_; }
  void on_block_end(const emu::Origin&, const emu::Block&, emu::Cycle) override { --busy_; }

  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  int busy_ = 0;
  bool drawn_ = false;
};

}  // namespace

emu::Stop run_with_progress(Session& session, std::string_view title) {
  if (isatty(STDERR_FILENO) == 0) return session.run();
  emu::Machine& machine = session.machine();
  auto owned = std::make_unique<ProgressLine>();
  ProgressLine& line = *owned;
  session.adopt(std::move(owned));
  const host::Ticker ticker(machine, kUpdateInterval);
  for (size_t printed = 0;; printed = session.printed().size()) {
    const emu::Stop stop = session.run();
    if (stop != emu::Stop::paused) {
      line.erase();
      return stop;
    }
    // Firmware that is printing shows its own progress.
    if (session.printed().size() == printed) line.draw(machine, title);
  }
}

}  // namespace kiln::run
