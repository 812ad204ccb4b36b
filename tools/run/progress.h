#pragma once

#include "tools/run/session.h"

namespace kiln::run {

// Runs to the end. A run that lasts shows its progress on stderr: on a terminal in one line that
// it keeps up to date, and in a log with a new line each minute. Ctrl-C says where each core is.
emu::Stop run_with_progress(Session& session, std::string_view title = {});

}  // namespace kiln::run
