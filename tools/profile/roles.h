// Tells what a user can change from what a library does inside one of its calls.
#pragma once

#include "tools/profile/timeline.h"
#include "tools/report/findings.h"

namespace kiln::profile {

struct SiteRole {
  std::string call;  // the library function that the user's line calls; empty if there is none
  bool is_inside_library = false;
  bool has_one_buffer = false;  // a transfer of the user's that moves tile after tile through it
};

std::string library_call_at(const report::ResolvedSite& site);

// Whether the call is there only to set, wait or fence, so that its caller may remove it.
bool is_plain_sync(std::string_view call);

// Fills in the rest, given each site's call and line.
void complete_roles(std::vector<SiteRole>& roles, const Timeline& timeline,
                    const std::vector<uint32_t>& line_of_site);

}  // namespace kiln::profile
