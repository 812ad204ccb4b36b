// --arg and --expect. Every failure is an InputError.
#pragma once

#include "tools/run/plan.h"

namespace kiln::run {

inline constexpr uint64_t kMaxStructBytes = 32768;

// Adds this device's buffers to the plan, and gives the arguments of its launch.
std::function<std::vector<emu::Argument>(Session&)> add_arguments(
    Plan& plan, const std::vector<std::string>& specs, unsigned device);

void add_goldens(Plan& plan, const RunOptions& options);

// `type` is a type of the chip, or f64.
emu::Argument scalar_argument(std::string_view type, std::string_view value);
emu::Argument struct_argument(const std::string& path);

}  // namespace kiln::run
