#include "tools/report/findings_fix.h"

#include <fmt/core.h>

#include <cctype>

namespace kiln::report {
namespace {

using Add = emu::FixStep::Add;

std::string upper_name(Pipe pipe) {
  std::string name(name_of(pipe));
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

std::string in_assembly(const emu::FixStep& step) {
  switch (step.add) {
    case Add::set_flag:
    case Add::wait_flag:
      return fmt::format("{}_flag {}, {}, {}", step.add == Add::set_flag ? "set" : "wait",
                         name_of(step.from), name_of(step.to), step.id);
    case Add::barrier:
      return fmt::format("pipe_barrier {}", name_of(step.from));
    case Add::dcci:
      return "dcci ADDRESS";
    case Add::dsb:
      return "dsb";
    case Add::cross_set:
      return fmt::format("cross_set {}, {}, {}", name_of(step.from), step.mode, step.id);
    case Add::cross_wait:
      return fmt::format("cross_wait {}", step.id);
  }
  return {};
}

std::string in_intrinsics(const emu::FixStep& step) {
  switch (step.add) {
    case Add::set_flag:
    case Add::wait_flag:
      return fmt::format("{}_flag(PIPE_{}, PIPE_{}, EVENT_ID{});",
                         step.add == Add::set_flag ? "set" : "wait", upper_name(step.from),
                         upper_name(step.to), step.id);
    case Add::barrier:
      return fmt::format("pipe_barrier(PIPE_{});", upper_name(step.from));
    case Add::dcci:
      return "dcci(address, SINGLE_CACHE_LINE);";
    case Add::dsb:
      return "dsb(DSB_DDR);";
    case Add::cross_set:
      return fmt::format("ffts_cross_core_sync(PIPE_{}, 1 | ({} << 4) | ({} << 8));",
                         upper_name(step.from), step.mode, step.id);
    case Add::cross_wait:
      return fmt::format("wait_flag_dev({});", step.id);
  }
  return {};
}

std::string in_ascend_c(const emu::FixStep& step) {
  switch (step.add) {
    case Add::set_flag:
    case Add::wait_flag:
      return fmt::format("{}Flag<HardEvent::{}_{}>(EVENT_ID{});",
                         step.add == Add::set_flag ? "Set" : "Wait", upper_name(step.from),
                         upper_name(step.to), step.id);
    case Add::barrier:
      return fmt::format("PipeBarrier<PIPE_{}>();", upper_name(step.from));
    case Add::dcci:
      return "DataCacheCleanAndInvalid<T, CacheLine::SINGLE_CACHE_LINE>(tensor);";
    case Add::dsb:
      return "DataSyncBarrier<MemDsbT::DDR>();";
    case Add::cross_set:
      return fmt::format("CrossCoreSetFlag<{}, PIPE_{}>({});", step.mode, upper_name(step.from),
                         step.id);
    case Add::cross_wait:
      return fmt::format("CrossCoreWaitFlag({});", step.id);
  }
  return {};
}

std::string spelt(const emu::FixStep& step, Dialect dialect) {
  if (dialect == Dialect::assembly) return in_assembly(step);
  return dialect == Dialect::intrinsics ? in_intrinsics(step) : in_ascend_c(step);
}

}  // namespace

std::string word_steps(const std::vector<emu::FixStep>& steps,
                       const std::vector<ResolvedSite>& sites) {
  std::string text;
  for (size_t i = 0; i < steps.size(); ++i) {
    const emu::FixStep& step = steps[i];
    const ResolvedSite& site = sites.at(step.site);
    text += fmt::format("{}`{}`", i == 0 ? "add " : "", spelt(step, site.dialect));
    const bool last = i + 1 == steps.size();
    if (!last && steps[i + 1].site == step.site && steps[i + 1].after == step.after) {
      text += " then ";
      continue;
    }
    text += fmt::format(" {} {}{}", step.after ? "after" : "before", site.place(),
                        last ? "" : ", and ");
  }
  return text;
}

}  // namespace kiln::report
