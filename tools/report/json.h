#pragma once

#include "tools/report/result.h"

namespace kiln::report {

// The report of --report. `profile`, if given, is the JSON of its "profile" member.
std::string report_json(const Result& result, const std::string& profile = {});

// SARIF 2.1.0. `failures` says why each kernel that could not be checked was not.
std::string sarif_json(const std::vector<ResolvedFinding>& findings,
                       const std::vector<std::string>& failures = {});

// With its quotes, and safe inside an HTML script element.
std::string json_string(std::string_view text);

}  // namespace kiln::report
