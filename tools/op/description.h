// An operator's definition, as text for the user.
#pragma once

#include "firmware/include/toolkit/kiln/operator_records.h"

namespace kiln::op {

// For --describe.
std::string describe(const Definition& definition, const Configuration& configuration);

// Without repeats, and with `last` before the last: "f16, f32 or bf16".
std::string types_of(const Parameter& parameter, std::string_view last);
std::string formats_of(const Parameter& parameter, std::string_view last);

size_t combination_count(const Configuration& configuration);
// A table with a row for each parameter, and a column for each combination.
std::string describe_combinations(const Configuration& configuration);

}  // namespace kiln::op
