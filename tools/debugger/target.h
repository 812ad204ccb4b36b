#pragma once

#include "emu/snapshot/history.h"
#include "tools/report/findings.h"

namespace kiln::debugger {

// A GM buffer that expressions may name.
struct NamedBuffer {
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
  Type type = Type::none;
  std::vector<uint64_t> shape = {};
  Layout layout = Layout::nd;
  std::string other_name = {};
};

// What is being debugged. Its machine has had at least one launch.
class Target {
 public:
  virtual ~Target() = default;

  [[nodiscard]] virtual emu::History::Subject subject() = 0;
  // By default those of the machine, as plain bytes.
  [[nodiscard]] virtual std::vector<NamedBuffer> buffers();
  [[nodiscard]] virtual report::Policy policy() { return {}; }
  // By default those of the launches so far.
  [[nodiscard]] virtual std::vector<linker::ImagePtr> images();
  // The same run, built with -O0 and not checked. Null if there is no such other run.
  [[nodiscard]] virtual std::unique_ptr<Target> unoptimised() { return nullptr; }
  // Replaces the machine with a fresh one. By default it throws InputError.
  virtual void restart();
  // When the run has ended: writes its outputs, and gives its exit status.
  virtual int deliver(emu::Stop stop);
};

// A machine that somebody else owns, after its launch and before its run. `checker` may be null.
class BorrowedTarget : public Target {
 public:
  BorrowedTarget(emu::Machine& machine, emu::Checker* checker, std::vector<NamedBuffer> named = {})
      : machine_(machine), checker_(checker), named_(std::move(named)) {}

  emu::History::Subject subject() override { return {machine_, checker_}; }
  std::vector<NamedBuffer> buffers() override {
    return named_.empty() ? Target::buffers() : named_;
  }

 private:
  emu::Machine& machine_;
  emu::Checker* checker_;
  std::vector<NamedBuffer> named_;
};

}  // namespace kiln::debugger
