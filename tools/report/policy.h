// What the user has said about findings: which to leave out, and how grave each kind is.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emu/model/finding.h"

namespace kiln::report {

// `KIND[:FILE[:LINE]]`. FILE matches the end of a path, and any site may match.
struct Suppression {
  emu::FindingKind kind = emu::FindingKind::race;
  std::string file;
  unsigned line = 0;
};

// How many findings of each fingerprint (see known.h) a team has accepted.
using KnownFindings = std::map<std::string, uint64_t>;

struct Policy {
  std::vector<Suppression> suppressions = {};
  std::map<emu::FindingKind, emu::Severity> severities = {};
  std::shared_ptr<const KnownFindings> known = {};
};

// Throws InputError, also for a kind that always ends the run.
Suppression parse_suppression(const std::string& text);

// From the values of --suppress, --severity and --known. Throws InputError.
Policy make_policy(const std::vector<std::string>& suppressions,
                   const std::vector<std::string>& severities, const std::string& known_path);

}  // namespace kiln::report
