// A run that lasts shows its progress on stderr: on a terminal in one line that it keeps up to
// date, and in a log with a new line each minute.
#pragma once

#include <chrono>

#include "tools/run/session.h"

namespace kiln::run {

class ProgressLine : public emu::Observer {
 public:
  ProgressLine();
  ~ProgressLine() override { erase(); }

  // Does nothing unless it is time to.
  void update(const emu::Machine& machine, std::string_view title = {});
  // Takes the line off the screen, and counts the time afresh.
  void restart();
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  void on_print(const emu::Origin&, std::string_view) override;
  void on_block_begin(emu::CoreId, const emu::Block&, emu::Cycle) override { ++busy_; }
  void on_block_end(const emu::Origin&, const emu::Block&, emu::Cycle) override { --busy_; }

  bool on_terminal_;
  Clock::time_point began_;
  Clock::time_point due_;
  int busy_ = 0;
  bool printing_ = false;
  bool drawn_ = false;
};

// Runs to the end, with a ProgressLine. Ctrl-C says where each core is.
emu::Stop run_with_progress(Session& session, std::string_view title = {});

}  // namespace kiln::run
