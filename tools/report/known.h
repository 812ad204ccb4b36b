// The file of known findings, with which a team fails only on new ones.
#pragma once

#include "tools/report/findings.h"

namespace kiln::report {

// The kind and severity, and each site's file name, function and text without white space or a
// closing comment. It has no line numbers or folders, so it outlasts edits and moves.
std::string fingerprint_of(const ResolvedFinding& finding);

// Throws InputError.
KnownFindings read_known(const std::string& path);

// The content of the file.
std::string known_json(const KnownFindings& known);

// Takes the larger count of each fingerprint.
void merge_known(KnownFindings& all, const KnownFindings& more);

}  // namespace kiln::report
