#pragma once

#include "tools/report/result.h"

namespace kiln::report {

// The report of --report. `profile`, if given, is the JSON of its "profile" member.
std::string report_json(const Result& result, const std::string& profile = {});

// SARIF 2.1.0.
std::string sarif_json(const std::vector<ResolvedFinding>& findings);

// With its quotes, and safe inside an HTML script element.
std::string json_string(std::string_view text);

}  // namespace kiln::report
