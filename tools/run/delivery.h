// What a subcommand shows and writes of a run: firmware output, findings, the summary, output
// tensors, --report and --trace.
#pragma once

#include "isa/support/files.h"
#include "tools/run/session.h"

namespace kiln::profile {
class Recorder;
}

namespace kiln::run {

class Delivery : private emu::Observer {
 public:
  // Throws InputError now, before any time is spent, if a file cannot be written.
  Delivery(const Plan& plan, const RunOptions& options);
  ~Delivery() override;

  // Before the run. With `echo`, what the firmware prints goes to stdout as it happens.
  void watch(Session& session, bool echo = true);
  // After watch() and before the run: keeps the timeline even without --trace.
  profile::Recorder& record(Session& session);

  // Replaces the files, all of them or none. `profile` is as for report_json.
  void write_files(Session& session, const report::Result& result, const std::string& profile = {});
  // Writes the files, prints, and gives the exit status.
  int deliver(Session& session, const report::Result& result, const std::string& profile = {});

 private:
  void on_print(const emu::Origin& origin, std::string_view text) override;

  std::vector<std::unique_ptr<AtomicFile>> tensors_;  // by buffer; null for those not written
  std::unique_ptr<AtomicFile> report_;
  std::unique_ptr<AtomicFile> known_;
  std::unique_ptr<AtomicFile> trace_;
  std::unique_ptr<profile::Recorder> recorder_;
  bool line_open_ = false;
};

// Whether to colour what goes to this stream.
bool wants_colour(int descriptor);

}  // namespace kiln::run
