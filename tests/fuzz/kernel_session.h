// What the targets for the debugger's fronts share. Each line of their input is one request.
#pragma once

#include "tests/fuzz/target.h"
#include "tools/run/options.h"

namespace kiln::fuzz {

// For each request of the list, which | separates: the opening, that request and a few others.
Inputs sessions(std::string_view list, std::string_view opening);

// The small kernel that they debug.
run::RunOptions kernel_options();

// A repeated line end would otherwise make an input hundreds of requests long.
std::vector<std::string_view> first_lines(const std::string& input);

// `source` would read whatever file a mutation names.
bool is_safe(std::string_view command);

}  // namespace kiln::fuzz
