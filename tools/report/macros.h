// Debug information puts all of an assembler macro on the line that calls it. A fix between two of
// its instructions belongs in its body.
#pragma once

#include <functional>

#include "tools/report/source_text.h"

namespace kiln::report {

using SourceOf = std::function<const SourceText&(const std::string& file)>;

// Moves the site to the line of the macro's body that gave its instruction, if that can be told.
void move_into_macro(const SourceOf& source, const linker::ImagePtr& image,
                     const linker::SourceMap& map, ResolvedSite& site);

}  // namespace kiln::report
