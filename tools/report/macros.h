// Debug information puts all of an assembler macro on the line that calls it. A fix between two of
// its instructions belongs in its body.
#pragma once

#include "tools/report/source_text.h"

namespace kiln::report {

// The line of the macro's body that gave the instruction at the site; else the site's own line.
unsigned line_in_macro(const SourceText& text, const linker::ImagePtr& image,
                       const linker::SourceMap& map, const ResolvedSite& site);

}  // namespace kiln::report
