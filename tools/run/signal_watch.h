#pragma once

namespace kiln::emu {
class Machine;
}

namespace kiln::run {

// While one lives, Ctrl-C and SIGTERM pause the machine, and take their course only once check()
// has said where its cores are, or after three seconds. A second signal is not held back. If
// several threads make one, only the first has any effect.
class SignalWatch {
 public:
  explicit SignalWatch(emu::Machine& machine);
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  // Call this whenever the machine has paused.
  void check() const;

 private:
  bool active_ = false;
};

}  // namespace kiln::run
