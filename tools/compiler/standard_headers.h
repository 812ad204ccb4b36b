// Parsing the standard library is about half of a small program's compile time, and most programs
// include the same parts of it. So those parts are taken out of the text, to be precompiled.
#pragma once

#include <string>
#include <string_view>

namespace kiln::compiler {

struct SeparatedText {
  std::string standard;  // the standard headers, in their order
  std::string rest;      // every other line, with its number
};

// A header stays where it is if the text around it matters: inside braces or a pragma's reach, or
// when it includes a file of the user's. The others may need it, and then do not compile alone.
SeparatedText separate_standard_headers(std::string_view preprocessed);

}  // namespace kiln::compiler
