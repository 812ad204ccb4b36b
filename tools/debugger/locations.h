// Places in the code, as users name them. Failures throw InputError.
#pragma once

#include "tools/debugger/scope.h"

namespace kiln::debugger {

struct SourceLine {
  std::string file;
  unsigned line = 0;
};

struct Location {
  linker::ImagePtr image;
  std::set<uint64_t> addresses;  // the first of each stretch of its code; never empty
  SourceLine source = {};        // line 0 if the image has none
};

// The nearest line with code at or after this one. `file` is a path, or the end of one.
Location locate_line(std::string_view file, unsigned line, const Scope& scope);
Location locate_function(std::string_view name, const Scope& scope);
Location locate_address(uint64_t address, const Scope& scope);
// LINE, FILE:LINE, +OFFSET, -OFFSET, a function or a label, *ADDRESS, or nothing for here.
Location parse_location(std::string_view text, const Scope& scope);

// The same, but the line need not have code. The file is as the image names it.
SourceLine parse_source_line(std::string_view text, const Scope& scope);

// The scope's frame, or before the run the kernel's first line.
Frame current_frame(const Scope& scope);

}  // namespace kiln::debugger
