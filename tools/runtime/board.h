// A Device inside a host program: the firmware prints to stdout, and the environment may ask for
// measurements or for gdb. The C API and the ACL calls both drive one.
#pragma once

#include "firmware/include/kiln/kiln.h"
#include "tools/run/progress.h"
#include "tools/runtime/journal.h"
#include "tools/runtime/measurements.h"

namespace kiln::debugger {
class GdbPort;
}

namespace kiln::runtime {

// Failures throw InputError.
class Board : public host::Device {
 public:
  Board(host::Settings settings, const host::Options& options);
  ~Board() override;

  // As a driver does: in whole pages, so a small overrun is a finding and not yet a fault.
  uint64_t allocate_pages(std::string name, uint64_t bytes, unsigned device);
  // As aclrtMalloc does: the bytes count as never written, unless KILN_GM is `zero`.
  uint64_t allocate_undefined(std::string name, uint64_t bytes, unsigned device);

  [[nodiscard]] Measurements& measurements() { return measurements_; }
  // As result(), with the proofs that KILN_CONFIRM asks for.
  [[nodiscard]] report::Result proved_result();
  // Tells gdb, if it is attached.
  void announce_exit(int status);

 private:
  void show_progress();

  bool zeroes_gm_;
  Measurements measurements_;
  Journal journal_{*this};
  run::ProgressLine progress_;
  std::unique_ptr<debugger::GdbPort> gdb_;
};

std::vector<emu::Argument> convert_arguments(const KilnArgument* arguments, size_t count);

}  // namespace kiln::runtime
