#pragma once

#include "tools/report/findings.h"

namespace kiln::report {

// "add `set_flag mte2, v, 0` after add.s:12, and ...", in the dialect of each site.
std::string word_steps(const std::vector<emu::FixStep>& steps,
                       const std::vector<ResolvedSite>& sites);

}  // namespace kiln::report
