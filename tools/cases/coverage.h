// How often each line of firmware ran.
#pragma once

#include <map>
#include <unordered_map>

#include "emu/machine/machine.h"

namespace kiln::cases {

struct Coverage {
  std::map<std::string, std::map<unsigned, uint64_t>> files;  // then by line

  void add(const Coverage& other);
  [[nodiscard]] std::string lcov() const;
};

// Make it before the machine's first launch.
class CoverageCounter final : private emu::Observer {
 public:
  explicit CoverageCounter(emu::Machine& machine);

  // A line ran as often as its busiest instruction. Library headers are left out.
  [[nodiscard]] Coverage coverage() const;

 private:
  using Counts = std::unordered_map<uint64_t, uint64_t>;  // by pc

  void on_launch(const emu::Task& task) override;
  void on_instruction(const emu::Origin& origin, emu::Cycle cycle) override;
  void on_thread_instruction(const emu::Origin& origin, uint64_t times) override;

  std::map<linker::ImagePtr, Counts> images_;
  std::vector<Counts*> by_task_;
};

}  // namespace kiln::cases
