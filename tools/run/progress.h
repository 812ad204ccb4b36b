#pragma once

#include "tools/run/session.h"

namespace kiln::run {

// Runs to the end. If stderr is a terminal, a run that lasts shows one line of progress there.
emu::Stop run_with_progress(Session& session, std::string_view title = {});

}  // namespace kiln::run
