#include "tools/runtime/measurements.h"

#include <fmt/core.h>

#include <cerrno>

#include "emu/chip/timing_profile.h"
#include "isa/support/files.h"
#include "tools/profile/page.h"
#include "tools/profile/pipe_table.h"
#include "tools/profile/recorder.h"
#include "tools/profile/saved.h"
#include "tools/profile/trace.h"
#include "tools/report/json.h"

namespace kiln::runtime {

Measurements::Measurements(host::Device& device, host::Options options)
    : device_(device), options_(std::move(options)) {
  emu::Machine& machine = device_.machine();
  if (wants_profile() || options_.timing_only) machine.attach(*this);
  if (!wants_profile() && options_.trace.empty()) return;
  recorder_ = std::make_unique<profile::Recorder>(machine);
  if (wants_profile()) recorder_->count_scalar_instructions();
  machine.attach(*recorder_);
}

Measurements::~Measurements() = default;

bool Measurements::wants_profile() const { return !options_.html.empty() || !options_.csv.empty(); }

std::string Measurements::write_files() {
  if (!options_.trace.empty()) {
    AtomicFile file(options_.trace);
    profile::write_trace(file, recorder_->timeline(), device_.machine());
    file.commit();
  }
  return wants_profile() ? write_profile() : "";
}

std::string Measurements::write_profile() {
  emu::Machine& machine = device_.machine();
  const profile::Timeline& timeline = recorder_->timeline();
  const profile::Summary summary = profile::summarise(timeline, machine);
  std::string json = profile::summary_json(summary);
  if (!options_.html.empty()) {
    AtomicFile file(options_.html);
    profile::write_page(file, program_invocation_short_name,
                        report::report_json(device_.result(), json), summary, timeline, machine);
    file.commit();
  }
  if (!options_.csv.empty()) {
    write_file(options_.csv, profile::pipe_utilization_csv(timeline, machine));
  }
  return json;
}

std::string Measurements::describe_launches() const {
  const emu::Profile& chip = *device_.settings().chip;
  std::string text;
  for (const auto& [kernel, launches] : launches_) {
    text += fmt::format("kiln: {}: {:.3f} us", kernel,
                        chip.microseconds(launches.total) / static_cast<double>(launches.count));
    if (launches.count > 1) {
      text +=
          fmt::format(" on average over {} launches ({:.3f} to {:.3f})", launches.count,
                      chip.microseconds(launches.shortest), chip.microseconds(launches.longest));
    }
    text += fmt::format(" on {}\n", chip.name);
  }
  return text;
}

void Measurements::on_task_begin(const emu::Task& task, emu::Cycle cycle) {
  began_[task.id] = cycle;
}

void Measurements::on_task_end(const emu::Task& task, emu::Cycle cycle) {
  const auto began = began_.extract(task.id);
  if (began.empty()) return;  // gdb has gone back to before its end
  // The vendor's Task Duration includes the launch, as do `kiln run` and `kiln calibrate`.
  const emu::Cycle launch = emu::cycles(device_.machine().chip().timing->launch);
  const emu::Cycle cycles = launch + cycle - began.mapped();
  Launches& launches = launches_[task.launch.name];
  ++launches.count;
  launches.total += cycles;
  launches.shortest = std::min(launches.shortest, cycles);
  launches.longest = std::max(launches.longest, cycles);
}

}  // namespace kiln::runtime
