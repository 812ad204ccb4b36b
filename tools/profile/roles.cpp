#include "tools/profile/roles.h"

#include <algorithm>
#include <map>
#include <set>

namespace kiln::profile {

std::string library_call_at(const report::ResolvedSite& site) {
  if (site.user_frame == 0 || site.user_frame > site.stack.size()) return "";
  const std::string& function = site.stack[site.user_frame - 1].function;
  return function.starts_with("operator") ? function : function.substr(0, function.find('<'));
}

bool is_plain_sync(std::string_view call) {
  constexpr std::string_view kCalls[] = {
      "",         "PipeBarrier",     "pipe_barrier",  "SetFlag",
      "set_flag", "WaitFlag",        "wait_flag",     "TSYNC",
      "asc_sync", "asc_sync_notify", "asc_sync_wait", "asc_sync_pipe"};
  return std::ranges::find(kCalls, call) != std::end(kCalls);
}

// A call that is one instruction to its user leaves the choices to them. One that issues several
// kinds of work, as Matmul and SoftMax do, makes its own.
void complete_roles(std::vector<SiteRole>& roles, const Timeline& timeline,
                    const std::vector<uint32_t>& line_of_site) {
  std::map<std::pair<uint32_t, std::string>, std::set<std::string>> work;
  // By line, since unrolling gives each copy of a line one buffer.
  std::map<uint32_t, std::set<uint64_t>> buffers;
  std::map<CoreKind, uint64_t> blocks;
  for (const BlockSpan& block : timeline.blocks) ++blocks[emu::kind_of(block.core)];
  for (size_t site = 0; site < roles.size(); ++site) {
    if (const auto& buffer = timeline.sites[site].buffer)
      buffers[line_of_site[site]].insert(*buffer);
    if (timeline.sites[site].is_work)
      work[{line_of_site[site], roles[site].call}].insert(timeline.sites[site].name);
  }
  for (size_t site = 0; site < roles.size(); ++site) {
    const std::string& call = roles[site].call;
    // Nor is a wait the user's choice, if its call does work too.
    const size_t kinds_allowed = timeline.sites[site].is_work ? 1 : 0;
    roles[site].is_inside_library =
        call.starts_with('~') ||
        (!call.empty() && work[{line_of_site[site], call}].size() > kinds_allowed);
    const Site& own = timeline.sites[site];
    roles[site].has_one_buffer = own.buffer && !roles[site].is_inside_library &&
                                 !own.has_other_buffers &&
                                 buffers[line_of_site[site]].size() == 1 &&
                                 own.count > blocks[emu::kind_of(own.origin.core)];
  }
}

}  // namespace kiln::profile
