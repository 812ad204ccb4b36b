// A kernel's __PRETTY_FUNCTION__, by which the two sides of a program know it.
#pragma once

#include <string>
#include <string_view>

namespace kiln::compiler {

// "void space::add(T *) [T = float, N = 64]" gives "space::" and "float, 64".
struct PrettyName {
  std::string space;
  std::string arguments;  // empty if it is no template
};

PrettyName parse_pretty_name(std::string_view pretty);

// What the host's compiler would have printed, for which `__gm__` is no part of a type.
std::string as_the_host_spells(std::string_view pretty);

}  // namespace kiln::compiler
