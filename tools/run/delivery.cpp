#include "tools/run/delivery.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "isa/support/outputs.h"
#include "tools/profile/recorder.h"
#include "tools/profile/trace.h"
#include "tools/report/json.h"
#include "tools/report/known.h"

namespace kiln::run {

Delivery::Delivery(const Plan& plan, const RunOptions& options) {
  const auto open = [](const std::string& path) {
    return path.empty() ? nullptr : std::make_unique<AtomicFile>(path);
  };
  for (const BufferPlan& buffer : plan.buffers) {
    if (!buffer.output_path.empty()) {
      claim_output(buffer.output_path, buffer.name,
                   buffer.updates_its_input ? Overwrite::inputs : Overwrite::results);
    }
    tensors_.push_back(open(buffer.output_path));
  }
  report_ = open(options.report);
  known_ = open(options.save_known);
  trace_ = open(options.trace);
  for (const std::string& warning : plan.chip->warnings) fmt::print(stderr, "{}\n", warning);
  for (const std::string& note : plan.notes) fmt::print(stderr, "kiln: note: {}\n", note);
  fmt::print("{}", plan.preamble);
  std::fflush(stdout);
}

Delivery::~Delivery() = default;

void Delivery::watch(Session& session, bool echo) {
  if (echo) session.machine().attach(*this);
  if (trace_) record(session);
}

profile::Recorder& Delivery::record(Session& session) {
  if (!recorder_) {
    recorder_ = std::make_unique<profile::Recorder>(session.machine());
    session.machine().attach(*recorder_);
  }
  return *recorder_;
}

void Delivery::on_print(const emu::Origin&, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  if (!text.empty()) line_open_ = !text.ends_with('\n');
}

void Delivery::write_files(Session& session, const report::Result& result,
                           const std::string& profile) {
  std::fflush(stdout);
  std::vector<AtomicFile*> written;
  for (size_t i = 0; result.finished() && i < tensors_.size(); ++i) {
    if (!tensors_[i]) continue;
    const BufferPlan& buffer = session.plan().buffers[i];
    const tensor::Spec spec = session.final_spec(i);
    tensor::write_tensor(*tensors_[i], buffer.output_path, spec,
                         session.content(i).first(spec.bytes()));
    written.push_back(tensors_[i].get());
  }
  if (!written.empty() && session.plan().options.timing_only) {
    fmt::print(stderr, "kiln: note: with --timing-only, the outputs do not hold results\n");
  }
  if (trace_ && recorder_) {
    profile::write_trace(*trace_, recorder_->timeline(), session.machine());
    written.push_back(trace_.get());
  }
  if (report_) {
    report_->write(report::report_json(result, profile));
    written.push_back(report_.get());
  }
  if (known_) {
    known_->write(report::known_json(result.findings.fingerprints));
    written.push_back(known_.get());
  }
  for (AtomicFile* file : written) file->commit();
}

int Delivery::deliver(Session& session, const report::Result& result, const std::string& profile) {
  if (line_open_) std::fputc('\n', stdout);
  std::fflush(stdout);
  fmt::print(stderr, "{}{}", report::format_findings(result.findings, wants_colour(STDERR_FILENO)),
             report::format_mismatches(result));
  write_files(session, result, profile);
  fmt::print("{}", report::format_summary(result));
  return result.exit_status();
}

bool wants_colour(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && std::getenv("NO_COLOR") == nullptr && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

}  // namespace kiln::run
