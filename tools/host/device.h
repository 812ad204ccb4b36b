// An emulated system as its host sees it. Everything that runs a kernel sits on this class. It
// never prints, exits or reads the environment. A process may have several, each used by one
// thread at a time. Failures throw InputError.
//
//   Device device(settings_of(options));
//   const uint64_t x = device.allocate("x", bytes);
//   std::ranges::copy(input, device.for_writing(x, bytes).begin());
//   device.launch({.image = device.load("k.cpp"), .arguments = {{.bits = x}}});
//   device.wait_for_all();
//   const auto output = device.for_reading(x, bytes);
//   const report::Result result = device.result();
//   device.reset();  // the next launch gets a result of its own
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <set>

#include "emu/machine/machine.h"
#include "tools/host/settings.h"
#include "tools/report/result.h"

namespace kiln::emu {
class Checker;
struct GmBuffer;
}  // namespace kiln::emu

namespace kiln::host {

class Device : private emu::Observer {
 public:
  explicit Device(Settings settings);
  ~Device() override;

  // Hears what the firmware prints.
  std::function<void(std::string_view)> on_text;
  // Called about ten times a second on the thread that waits, and when a signal's handler has
  // paused the machine. It may call interrupt(), or throw.
  std::function<void()> on_tick;
  // Called as a wait that has work to do begins, and as it ends.
  std::function<void()> on_wait;
  // Takes the place of Machine::run, for a debugger that wants to run the machine itself.
  std::function<emu::Stop(emu::Cycle until)> runner;

  // Of launches long past, keeps only what a finding needs. The machine then cannot go back to
  // them.
  bool retires_old_launches = false;

  // An image suits any device with the same chip.
  [[nodiscard]] linker::ImagePtr load(const std::string& path) const;

  // Zeroed. A kernel that overruns it by up to `slack` bytes gets a finding, and goes on.
  uint64_t allocate(std::string name, uint64_t bytes, unsigned device = 0, uint64_t slack = 0);
  // At once: a launch that uses the buffer afterwards gets a finding.
  void release(uint64_t address);
  // Outside a live buffer, or on results that the host has not waited for, these make a finding.
  std::span<std::byte> for_writing(uint64_t address, uint64_t bytes);
  std::span<const std::byte> for_reading(uint64_t address, uint64_t bytes);

  // Queues it. Nothing runs until the host waits.
  emu::TaskId launch(emu::Launch launch);
  // Runs until these launches have ended. The host may then read what they, and the launches that
  // they came after, wrote. Gives Stop::paused if interrupted; another wait goes on from there.
  emu::Stop wait_for(const std::vector<emu::TaskId>& tasks);
  emu::Stop wait_for_all();
  // As wait_for_all, but returns whenever Machine::run does, unless there is an on_tick to call.
  emu::Stop run(emu::Cycle until = emu::kNever);
  // Ends this wait, or else the next. Safe in a signal handler, or from another thread.
  void interrupt();

  // After a fault, a deadlock or a spent budget, nothing runs until reset().
  [[nodiscard]] bool failed() const { return stop_ > emu::Stop::paused; }
  [[nodiscard]] emu::Stop stop() const { return stop_; }
  [[nodiscard]] bool has_ended(emu::TaskId task) const { return !open_.contains(task); }
  // Holds the cycle at which the last of these tasks has ended, or now if they all have already.
  [[nodiscard]] std::shared_ptr<const emu::Cycle> watch_ends(const std::vector<emu::TaskId>& tasks);
  // Of everything since the last reset.
  [[nodiscard]] report::Result result();

  // Leaves GM as it is, and all else as on a new device: no launches, no findings, cycle 0, and
  // empty caches and on-chip buffers. Observers that others have attached do not hear of it.
  void reset();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] emu::Machine& machine() { return machine_; }
  [[nodiscard]] emu::Checker* checker() { return checker_.get(); }  // null under --no-check

 private:
  struct Write {
    emu::Origin origin;
    emu::Region region;
  };

  void on_print(const emu::Origin& origin, std::string_view text) override;
  void on_task_end(const emu::Task& task, emu::Cycle cycle) override;
  void on_complete(const emu::CommandPtr& command, emu::Cycle cycle) override;
  void on_scalar_access(const emu::ScalarAccess& access) override;
  void run_while(emu::Cycle until, const std::function<bool()>& unfinished);
  void check_early_writes(const emu::GmBuffer& buffer, uint64_t address, uint64_t bytes,
                          const char* verb);
  void check_not_freed(const emu::Origin& origin, const emu::Region& region, bool writes);
  void release_unreachable();
  const emu::GmBuffer& check_buffer(uint64_t address, uint64_t bytes, const char* verb);
  void retire_before(emu::TaskId newest);
  void mark_awaited(emu::TaskId task);

  Settings settings_;
  emu::Machine machine_;
  std::unique_ptr<emu::Checker> checker_;
  std::shared_ptr<const emu::MachineState> new_state_;  // made by the first reset
  std::atomic<bool> interrupted_ = false;
  emu::Stop stop_ = emu::Stop::finished;
  std::multimap<emu::TaskId, std::shared_ptr<emu::Cycle>> watched_ends_;
  std::set<emu::TaskId> open_;         // have not ended
  std::set<emu::TaskId> running_for_;  // of those, the ones that the host is waiting for
  std::set<emu::TaskId> unawaited_;
  emu::TaskId first_unretired_ = 0;
  // What unawaited launches have written while the host waited for others.
  std::map<emu::TaskId, std::vector<Write>> early_writes_;
  // A buffer that is freed while launches are open stays until they have ended, so that they give
  // their values as well as the finding.
  struct FreedEarly {
    emu::TaskId last_open_task;
    std::optional<emu::Origin> first_use = {};
  };
  std::map<uint64_t, FreedEarly> freed_early_;  // by address
};

}  // namespace kiln::host
