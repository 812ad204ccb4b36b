// A machine with its checker, as both the C API and the ACL calls drive it.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "emu/checker/checker.h"
#include "emu/machine/machine.h"
#include "firmware/include/kiln/kiln.h"
#include "tools/report/result.h"
#include "tools/runtime/settings.h"

namespace kiln::debugger {
class GdbPort;
}
namespace kiln::profile {
class Recorder;
}

namespace kiln::runtime {

// Failures throw InputError.
class Board : private emu::Observer {
 public:
  Board(emu::ProfilePtr chip, Settings settings);
  ~Board() override;

  [[nodiscard]] emu::Machine& machine() { return machine_; }
  [[nodiscard]] emu::Stop stop() const { return stop_; }
  [[nodiscard]] bool failed() const { return stop_ > emu::Stop::paused; }

  uint64_t allocate(std::string name, uint64_t bytes, unsigned device);
  void release(uint64_t address);
  // Outside a live buffer, or on results that the host has not waited for, these make a finding.
  std::span<std::byte> for_writing(uint64_t address, uint64_t bytes);
  std::span<const std::byte> for_reading(uint64_t address, uint64_t bytes);

  emu::TaskId launch(emu::Launch launch);
  // Runs until these launches have ended. The host may then read what they, and
  // the launches that they came after, wrote.
  void wait_for(const std::vector<emu::TaskId>& tasks);
  void wait_for_all();
  [[nodiscard]] std::optional<emu::Cycle> end_of(emu::TaskId task) const;

  [[nodiscard]] report::Result result();
  void write_trace();
  // Tells gdb, if it is attached.
  void announce_exit(int status);

 private:
  struct Write {
    emu::Origin origin;
    emu::Region region;
  };

  void on_print(const emu::Origin& origin, std::string_view text) override;
  void on_task_end(const emu::Task& task, emu::Cycle cycle) override;
  void on_complete(const emu::CommandPtr& command, emu::Cycle cycle) override;
  void check_buffer(uint64_t address, uint64_t bytes, const char* verb);
  void mark_awaited(emu::TaskId task);

  Settings settings_;
  emu::Machine machine_;
  std::unique_ptr<emu::Checker> checker_;
  std::unique_ptr<profile::Recorder> recorder_;
  std::unique_ptr<debugger::GdbPort> gdb_;
  emu::Stop stop_ = emu::Stop::finished;
  std::map<uint64_t, std::pair<uint64_t, std::string>> freed_;  // size and name, by address
  std::map<emu::TaskId, emu::Cycle> ends_;
  std::set<emu::TaskId> running_for_;
  // Launches that the host has not waited for, and what they have written while others ran.
  std::map<emu::TaskId, std::vector<Write>> unawaited_;
};

std::vector<emu::Argument> convert_arguments(const KilnArgument* arguments, size_t count);

}  // namespace kiln::runtime
