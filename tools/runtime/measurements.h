// What a host program's environment asks to have measured: a trace, a profile, or only times.
#pragma once

#include <map>

#include "tools/host/device.h"

namespace kiln::profile {
class Recorder;
}

namespace kiln::runtime {

class Measurements : private emu::Observer {
 public:
  // Before the device's first launch.
  Measurements(host::Device& device, host::Options options);
  ~Measurements() override;

  // Writes the files, of all that has run so far. Gives the `profile` member of the report, which
  // is empty unless a profile was asked for.
  std::string write_files();
  // A line for each kernel with the time of its launches, if times are what the run is for.
  [[nodiscard]] std::string describe_launches() const;

 private:
  struct Launches {
    uint64_t count = 0;
    emu::Cycle total = 0;
    emu::Cycle shortest = emu::kNever;
    emu::Cycle longest = 0;
  };

  [[nodiscard]] bool wants_profile() const;
  std::string write_profile();
  void on_task_begin(const emu::Task& task, emu::Cycle cycle) override;
  void on_task_end(const emu::Task& task, emu::Cycle cycle) override;

  host::Device& device_;
  host::Options options_;
  std::unique_ptr<profile::Recorder> recorder_;
  std::map<emu::TaskId, emu::Cycle> began_;   // of the launches that are running
  std::map<std::string, Launches> launches_;  // by kernel
};

}  // namespace kiln::runtime
