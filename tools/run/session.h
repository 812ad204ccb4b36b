// One run of a plan on one device. It prints nothing and writes no file.
//
//   const Plan plan = plan_kernel(options);
//   Delivery delivery(plan, options);        // tools/run/delivery.h
//   Session session(plan);
//   delivery.watch(session);
//   session.machine().attach(my_observer);   // before start() or run()
//   const emu::Stop stop = session.run();
//   return delivery.deliver(session, session.finish(stop));
#pragma once

#include "tools/host/device.h"
#include "tools/run/plan.h"

namespace kiln::run {

class Session {
 public:
  // Allocates the buffers, on a new device or else on one with the plan's settings. A borrowed
  // device is left reset, without them; attach no observer to it.
  explicit Session(Plan plan, host::Device* borrowed = nullptr);
  ~Session();

  // Attaches an observer that lives as long as the machine.
  void adopt(std::unique_ptr<emu::Observer> observer);

  // Fills the buffers and makes the first launches. run() does so if nobody has.
  void start();
  // As Machine::run, but goes on through the plan's stages.
  emu::Stop run(emu::Cycle until = emu::kNever);
  // Collects findings and compares with the goldens. To name the instruction behind a wrong
  // element, it runs the plan a second time.
  report::Result finish(emu::Stop stop);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] host::Device& device() { return device_; }
  [[nodiscard]] emu::Machine& machine() { return device_.machine(); }
  [[nodiscard]] emu::Checker* checker() { return device_.checker(); }  // null under --no-check

  // Buffers are numbered as in Plan::buffers.
  [[nodiscard]] std::optional<size_t> buffer_of(size_t argument, unsigned device) const;
  // What the host gets of the buffer, once the run has finished.
  [[nodiscard]] tensor::Spec final_spec(size_t buffer);
  [[nodiscard]] uint64_t address(size_t buffer) const { return addresses_[buffer]; }
  // As findings call it. Only after start().
  [[nodiscard]] std::string name_of(size_t buffer);
  // Observers do not hear of this.
  [[nodiscard]] std::span<const std::byte> content(size_t buffer);

  // What the firmware has printed, up to kMaxPrintedBytes and one more if there was more.
  static constexpr size_t kMaxPrintedBytes = size_t{16} << 20;
  [[nodiscard]] const std::string& printed() const { return progress_.printed; }
  [[nodiscard]] bool printed_too_much() const { return printed().size() > kMaxPrintedBytes; }

  // What a snapshot must keep beside the machine and the checker.
  struct Progress {
    size_t stages_launched = 0;
    std::string printed;
  };
  [[nodiscard]] Progress& progress() { return progress_; }

 private:
  void allocate_buffers();
  void give_device_back();
  void launch_stage();
  void read_outputs();
  void compare_goldens(report::Result& result);

  Plan plan_;
  std::vector<std::unique_ptr<emu::Observer>> adopted_;
  std::unique_ptr<host::Device> own_device_;
  host::Device& device_;
  std::vector<uint64_t> addresses_;
  Progress progress_;
};

}  // namespace kiln::run
