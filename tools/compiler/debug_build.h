// -O0, for the user's functions alone.
#pragma once

#include <string>
#include <string_view>

namespace kiln::compiler {

// Keeps an optimising clang off every function outside the system's and the libraries' headers.
// Those stay optimised, as the checker knows their polling loops by the flow of registers, and as
// a kernel would otherwise spend most of its cycles copying their arguments.
std::string with_user_code_unoptimised(std::string_view preprocessed);

}  // namespace kiln::compiler
