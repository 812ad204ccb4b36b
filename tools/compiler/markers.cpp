#include "tools/compiler/markers.h"

#include <algorithm>
#include <map>
#include <set>

#include "tools/compiler/tiling_casts.h"

namespace kiln::compiler {
namespace {

// In clang's SYCL mode this address space converts to C++'s own, and has class objects.
constexpr const char* kRealGm = "__attribute__((opencl_global))";
// Only keeps two declarations apart.
constexpr const char* kDistinctGm = "__attribute__((address_space(12)))";

// The `]` of `[aicore]`, `[host, aicore]` or `[aicore, host]` at `at`; or else kNoToken.
size_t end_of_place_list(const Tokens& tokens, size_t at) {
  if (tokens[at] != "[") return kNoToken;
  if (tokens[at + 1] == "aicore" && tokens[at + 2] == "]") return at + 2;
  const bool both = (tokens[at + 1] == "host" && tokens[at + 3] == "aicore") ||
                    (tokens[at + 1] == "aicore" && tokens[at + 3] == "host");
  return both && tokens[at + 2] == "," && tokens[at + 4] == "]" ? at + 4 : kNoToken;
}

// `table[aicore]` is an ordinary subscript.
bool is_place_marker(const Tokens& tokens, size_t at) {
  const size_t close = end_of_place_list(tokens, at);
  if (close == kNoToken) return false;
  const size_t next = close + 1;
  return tokens.is_name(next) || is_one_of(tokens[next], {"{", "~", "::"}) ||
         end_of_place_list(tokens, next) != kNoToken || tokens.spells(next, "[[") ||
         (tokens[at - 1] == ")" && tokens[next] == "->");
}

// The vendor's string literals are in GM and clang's are not, so text stays in C++'s own space.
bool qualifies_text(const Tokens& tokens, size_t at) {
  if (tokens[at + 1] == "const") return tokens[at + 2] == "char";
  return tokens[at + 1] == "char" &&
         (tokens[at - 1] == "const" || tokens[at + 2] == "const" || tokens.in_library(at));
}

// `__ubuf__ const char*`: in a vector function, the vendor's string literals are in UB.
bool is_ub_text(const Tokens& tokens, size_t at) {
  if (!tokens.spells(at, "__attribute__((opencl_local))") &&
      !tokens.spells(at, "__attribute__((address_space(1)))")) {
    return false;
  }
  const size_t next = tokens.closer(at + 1) + 1;
  return tokens[next] == "const" && tokens[next + 1] == "char" && tokens[next + 2] == "*";
}

// `struct Trait<__gm__ T>`
bool is_whole_specialisation(const Tokens& tokens, size_t at) {
  return tokens[at - 1] == "<" && is_one_of(tokens[at - 3], {"struct", "class"}) &&
         tokens[at - 4] == ">" && tokens[at - 5] != "<" && tokens[at + 2] == ">";
}

// One letter for each parameter: g if it names GM, p for a plain pointer or reference, else -.
std::string memories_of_parameters(const Tokens& tokens, size_t open) {
  std::string letters;
  for (const Parameter& parameter : find_parameters(tokens, open, tokens.closer(open))) {
    const std::string text = tokens.joined(parameter.begin, parameter.end);
    const bool plain = text.find_first_of("*&") != std::string::npos &&
                       text.find("address_space") == std::string::npos;
    letters += text.find("__kiln_gm") != std::string::npos ? 'g' : plain ? 'p' : '-';
  }
  return letters;
}

bool may_differ_only_in_gm(std::string first, std::string second) {
  if (first == second) return false;
  std::ranges::replace(first, 'g', 'p');
  std::ranges::replace(second, 'g', 'p');
  return first == second;
}

// The host passes its own pointers where a kernel or a struct has `__gm__` ones. It must still
// tell apart the specialisations and the device functions that differ only in that word.
std::vector<bool> where_host_needs_distinct_gm(const Tokens& tokens) {
  std::vector<bool> distinct(tokens.size());
  const auto mark = [&](size_t first, size_t last) {
    for (size_t at = first; at < std::min(last, tokens.size()); ++at) distinct[at] = true;
  };
  std::map<std::string_view, std::set<std::string>> overloads;
  std::vector<Declaration> functions;
  for (const Declaration& declared : find_declarations(tokens)) {
    const size_t name = declared.name;
    if (declared.parameters == kNoToken) {
      if (name != kNoToken && tokens[name + 1] == "<")
        mark(name + 1, closing_angle(tokens, name + 1));
    } else if (is_device_only(tokens, declared) && !is_kernel(tokens, declared)) {
      overloads[tokens[name]].insert(memories_of_parameters(tokens, declared.parameters));
      functions.push_back(declared);
    }
  }
  for (const Declaration& function : functions) {
    const std::string own = memories_of_parameters(tokens, function.parameters);
    for (const std::string& other : overloads[tokens[function.name]]) {
      if (may_differ_only_in_gm(own, other))
        mark(function.parameters, tokens.closer(function.parameters));
    }
  }
  return distinct;
}

}  // namespace

bool is_device_function(const Tokens& tokens, const Declaration& declared) {
  return has_specifier(tokens, declared, "aicore");
}

bool is_device_only(const Tokens& tokens, const Declaration& declared) {
  const size_t at = find_specifier(tokens, declared, "aicore");
  return at != kNoToken && tokens[at - 1] != "," && tokens[at + 1] != "," &&
         !has_specifier(tokens, declared, "__kiln_host") &&
         !has_specifier(tokens, declared, "constexpr");
}

bool is_kernel(const Tokens& tokens, const Declaration& declared) {
  return has_specifier(tokens, declared, "__kiln_global");
}

bool is_marker(const Tokens& tokens, size_t at) {
  return is_place_marker(tokens, at) ||
         is_one_of(tokens[at], {"__kiln_global", "__kiln_host", "__kiln_workspace", "__kiln_gm",
                                "__kiln_cores", "__kiln_schedule", "__kiln_mixed", "__kiln_simd_vf",
                                "__kiln_simd_callee", "__kiln_simt_vf", "__kiln_simt_callee"});
}

std::string replace_markers(std::string_view text, const Rewriting& how) {
  const Tokens tokens(text, how.library);
  const bool strict = how.dialect == Dialect::strict;
  const std::vector<bool> distinct = strict && how.target == Target::host
                                         ? where_host_needs_distinct_gm(tokens)
                                         : std::vector<bool>(tokens.size());
  const auto gm_at = [&](size_t at) {
    if (qualifies_text(tokens, at)) return "";
    if (strict && how.target != Target::host) return kRealGm;
    return distinct[at] || is_whole_specialisation(tokens, at) ? kDistinctGm : "";
  };
  Edits edits(tokens);
  allow_tiling_casts(tokens, edits);
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (is_ub_text(tokens, at)) edits.replace(at, tokens.closer(at + 1), "");
    if (!is_marker(tokens, at)) continue;
    if (tokens[at] == "__kiln_gm") {
      edits.replace(at, at, gm_at(at));
    } else if (tokens[at] == "__kiln_mixed") {
      edits.replace(at, at, how.target == Target::both_core_kinds ? "true" : "false");
    } else {
      const bool has_operands = is_one_of(tokens[at], {"__kiln_cores", "__kiln_schedule"});
      edits.replace(at, tokens.closer(has_operands ? at + 1 : at), "");
    }
  }
  // Unrolling gains nothing here, and a macro in the count is not expanded by preprocessing.
  for (const std::string_view pragma : tokens.pragmas()) {
    if (pragma.starts_with("#pragma unroll")) edits.replace(pragma, "");
  }
  return edits.apply();
}

}  // namespace kiln::compiler
