// The GDB remote protocol in all-stop mode. Thread N is core N - 1.
#pragma once

#include "tools/debugger/debugger.h"
#include "tools/debugger/monitor.h"
#include "tools/gdb/gdb_link.h"

namespace kiln::debugger {

class GdbServer {
 public:
  // Owns both descriptors, which may be one.
  GdbServer(Debugger& debugger, int input, int output, MakeMonitor make_monitor);

  // Serves until gdb has run the launches made so far to their end, or has gone. After `detach`
  // the machine runs on alone; after `kill` or a lost connection it stays paused. Call it again
  // after more launches, and gdb's `continue` carries on into them.
  emu::Stop serve();
  // Tells gdb that the program has ended.
  void announce_exit(int status);

  // For commands that set things up before gdb arrives.
  [[nodiscard]] Monitor& commands() { return *monitor_; }

 private:
  enum class Phase : uint8_t { fresh, stopped, running, detached, killed };
  using Reply = std::optional<std::string>;

  Reply answer(std::string_view packet);
  Reply query(std::string_view packet);
  Reply transfer(std::string_view request);
  Reply host_file(std::string_view request);
  Reply monitor(const std::string& command);
  Reply change_breakpoint(bool inserts, std::string_view request);
  Reply write_memory(std::string_view request, bool is_binary);
  Reply resume_threads(std::string_view actions);
  Reply resume();
  Reply reverse_resume();
  Reply missed_breakpoint(bool backwards);
  Reply step(CoreId core, bool backwards, bool alone);
  Reply stop_reply(const Halt& halt);
  void tell(std::string_view text);
  [[nodiscard]] std::vector<CoreId> threads();
  [[nodiscard]] CoreId thread_of(std::string_view id);

  Debugger& debugger_;
  GdbLink link_;
  std::unique_ptr<Monitor> monitor_;
  Phase phase_ = Phase::fresh;
  CoreId stepping_ = emu::kNoCore;  // chosen by Hc
  std::string last_stop_;
  std::string served_image_;
  std::set<CoreId> known_threads_;
  bool after_watch_ = false;
  bool end_shown_ = false;
  uint64_t polls_ = 0;
  // A breakpoint that another core reached while gdb had lifted it to step one core past it.
  struct Missed {
    emu::Moment moment;
    emu::Origin origin;
    bool backwards;
  };
  std::optional<Missed> missed_;
};

}  // namespace kiln::debugger
