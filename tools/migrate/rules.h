// The differences between two chips that can be pinned on a source line.
#pragma once

#include "emu/chip/profile.h"
#include "tools/migrate/listing.h"
#include "tools/migrate/usage.h"

namespace kiln::migrate {

struct Evidence {
  const emu::Profile& from;
  const emu::Profile& to;
  const Usage& before;
  const Usage& after;
  bool both_finished = false;
  bool same_outputs = false;  // both finished, with outputs to compare, and they agree
};

std::vector<Change> changes_in_code(const Listing& listing, const Evidence& evidence);
std::vector<Change> bank_changes(const Evidence& evidence);

// One change for each error in the text of a failed build.
std::vector<Change> build_changes(const std::string& errors, const std::string& path,
                                  const std::string& chip);

}  // namespace kiln::migrate
