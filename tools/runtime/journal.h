// KILN_CONFIRM. A host program cannot be run a second time, so this keeps what it has asked of the
// device, and plays that to new devices under the schedules of tools/host/proof.h.
#pragma once

#include <variant>

#include "tools/host/device.h"

namespace kiln::runtime {

class Journal : private emu::Observer {
 public:
  // Attaches itself, if the device's settings ask for proof.
  explicit Journal(host::Device& device);

  // Gives each conflict among the device's findings its proof.
  void confirm(report::Findings& findings);

 private:
  struct Allocation {
    uint64_t address = 0;
    uint64_t bytes = 0;
    uint64_t slack = 0;
  };
  struct Release {
    uint64_t address = 0;
  };
  struct Write {
    uint64_t address = 0;
    std::vector<std::byte> bytes;
  };
  struct Read {
    uint64_t address = 0;
    uint64_t bytes = 0;
    std::string buffer;
    uint64_t offset = 0;
  };
  using Step = std::variant<Allocation, Release, Write, Read, emu::Launch>;
  class Playback;

  void on_launch(const emu::Task& task) override;
  void on_task_begin(const emu::Task&, emu::Cycle) override { take_written_bytes(); }
  void on_host_access(const emu::HostAccess& access) override;
  void note_buffers();
  void take_written_bytes();

  host::Device& device_;
  std::vector<Step> steps_;
  std::map<uint32_t, uint64_t> buffers_;  // the address of each live one, by GmBuffer::index
  // The host fills the bytes only after it has asked for them: steps that have none yet.
  std::vector<size_t> unfilled_;
};

}  // namespace kiln::runtime
