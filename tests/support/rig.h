// Assembles a kernel and runs it on a machine, for unit tests.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "emu/machine/machine.h"

namespace kiln::test {

linker::ImagePtr assemble(const std::string& source, const emu::Profile& chip);

class Rig : private emu::Observer {
 public:
  explicit Rig(const std::string& chip = "220x", const emu::Options& options = {});

  // A GM buffer that holds these values.
  template <class T>
  uint64_t buffer(const std::vector<T>& values) {
    const uint64_t bytes = values.size() * sizeof(T);
    const uint64_t address = machine.allocate("buffer", bytes);
    std::memcpy(machine.host_write(address, bytes).data(), values.data(), bytes);
    return address;
  }

  template <class T>
  std::vector<T> read(uint64_t address, size_t count) {
    std::vector<T> values(count);
    std::memcpy(values.data(), machine.host_read(address, count * sizeof(T)).data(),
                count * sizeof(T));
    return values;
  }

  // Starts after the launch before it. The source is a whole file, with its `.kernel` line.
  void launch(const std::string& source, const std::vector<uint64_t>& arguments = {},
              uint32_t blocks = 1);
  emu::Stop run(const std::string& source, const std::vector<uint64_t>& arguments = {},
                uint32_t blocks = 1);

  // One line for each finding: "kind: message".
  std::string findings();

  emu::Machine machine;
  std::string printed;

 private:
  void on_print(const emu::Origin&, std::string_view text) override { printed += text; }
};

}  // namespace kiln::test
