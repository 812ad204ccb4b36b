#include "tools/profile/accuracy.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "emu/machine/machine.h"

namespace kiln::profile {
namespace {

constexpr MeasuredError kMeasuredErrors[] = {
#include "tools/profile/measured_errors.def"
};

std::string_view kind_of_work(const Site& site) {
  if (site.origin.pipe == Pipe::m) return "cube";
  if (site.origin.pipe != Pipe::v) return "dma";
  return site.name.starts_with("simt.") ? "simt" : site.name == "vf.end" ? "register" : "vector";
}

// The arithmetic that is busy longest. Transfers count only in a kernel that has none.
std::string_view kind_of_kernel(const Summary& summary, const Timeline& timeline) {
  if (timeline.cube_operations > 0) return "cube";
  std::map<std::string_view, Cycle> busy;
  for (const Site& site : timeline.sites) {
    if (site.is_work && site.origin.pipe != Pipe::s) busy[kind_of_work(site)] += site.busy;
  }
  if (busy.empty() || summary.bound_by.ends_with(" s")) return "scalar";
  if (busy.size() > 1) busy.erase("dma");
  return std::ranges::max_element(busy, {}, [](const auto& entry) { return entry.second; })->first;
}

std::string_view title_of(std::string_view kind) {
  return kind == "dma" ? "DMA" : kind == "simt" ? "SIMT" : kind == "cube" ? "Cube" : kind;
}

std::string sentence(const MeasuredError& error, const std::string& kernels) {
  const std::string figures = fmt::format(
      "For {}, the median error against silicon was {:.0f}% and the worst {:.0f}%, over {} "
      "published time{}",
      kernels, 100 * error.median, 100 * error.worst, error.times, error.times == 1 ? "" : "s");
  return figures + (error.held_out ? " that the model was never fitted to."
                                   : " that the model was fitted to. Expect more on other source.");
}

}  // namespace

void state_accuracy(Summary& summary, const Timeline& timeline, const emu::Machine& machine) {
  const emu::Profile& chip = machine.chip();
  summary.kernel_kind = kind_of_kernel(summary, timeline);
  if (machine.options().devices > 1) {
    summary.accuracy = "There is no measurement against silicon for runs on several devices.";
    return;
  }
  const std::string kernels =
      fmt::format("{} kernels on the built-in {}", title_of(summary.kernel_kind), chip.family);
  const auto* found = std::ranges::find_if(kMeasuredErrors, [&](const MeasuredError& error) {
    return error.chip == chip.family && error.kind == summary.kernel_kind;
  });
  if (found == std::end(kMeasuredErrors)) {
    summary.accuracy = fmt::format("There is no measurement against silicon for {}.", kernels);
    return;
  }
  summary.measured_error = *found;
  summary.accuracy = sentence(*found, kernels);
}

}  // namespace kiln::profile
