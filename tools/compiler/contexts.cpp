#include "tools/compiler/contexts.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/compiler/markers.h"

namespace kiln::compiler {
namespace {

// The vendor's library has a printf, a clock and more for each kind of function, in these.
constexpr std::string_view kScalarSpace = "__asc_aicore";
constexpr std::string_view kVectorSpace = "__asc_simd_vf";
constexpr std::string_view kThreadSpace = "__asc_simt_vf";

}  // namespace

void Contexts::enter(const Declaration& declared) {
  const auto has = [&](std::string_view word) { return has_specifier(tokens_, declared, word); };
  if (declared.parameters == kNoToken) return;
  if (!declared.in_class && declared.name != kNoToken && declared.qualifiers.empty()) {
    if (is_one_of(declared.space, {kScalarSpace, kVectorSpace, kThreadSpace})) {
      spaces_.emplace(tokens_[declared.name], declared.space);
    } else if (declared.space.empty() && is_device_function(tokens_, declared) &&
               !has("__kiln_simt_callee") && !has("__kiln_simd_callee")) {
      global_scalar_.insert(tokens_[declared.name]);
    }
  }
  const bool kernel = is_kernel(tokens_, declared);
  if (declared.body == kNoToken || !(kernel || is_device_function(tokens_, declared))) return;

  // firmware/include/kiln/arrays.h places a thread's on-chip variables by this type.
  const bool starts_threads = has("__kiln_simt_vf") || (kernel && pure_simt_);
  if (starts_threads) edits_.insert_after(declared.body, " struct __kiln_place;");
  if (has("__kiln_simt_callee")) {
    edits_.insert_after(declared.body, " using __kiln_place = ::kiln::AnyThread;");
  }
  if (has("__kiln_simd_vf")) {  // a direct call starts a vector function too
    edits_.insert_after(declared.body,
                        " if constexpr (::kiln::kRunsVector) { const ::kiln::reg::Scope "
                        "__kiln_function_scope; {");
    edits_.insert_before(declared.end, "}}");
  }
  if (starts_threads || has("__kiln_simt_callee") || pure_simt_) {
    show_namespace(declared, kThreadSpace);
  } else {
    const bool vector = has("__kiln_simd_vf") || has("__kiln_simd_callee");
    show_namespace(declared, vector ? kVectorSpace : kScalarSpace);
  }
}

// A using-declaration for each call, since that hides the C library's function of the same name.
void Contexts::show_namespace(const Declaration& function, std::string_view space) {
  if (spaces_.empty()) return;
  std::set<std::string_view> called;
  for (size_t at = function.body; at < function.end; ++at) {
    if (!is_one_of(tokens_[at + 1], {"(", "<"}) || is_one_of(tokens_[at - 1], {"::", ".", "->"}))
      continue;
    const auto [first, last] = spaces_.equal_range(tokens_[at]);
    if (std::any_of(first, last, [&](const auto& known) { return known.second == space; })) {
      called.insert(tokens_[at]);
    }
  }
  for (const std::string_view name : called) {
    edits_.insert_after(function.body, fmt::format(" using ::{}::{};", space, name));
    // The C API overloads some of these names, and must not be hidden.
    if (space == kScalarSpace && global_scalar_.contains(name)) {
      edits_.insert_after(function.body, fmt::format(" using ::{};", name));
    }
  }
}

}  // namespace kiln::compiler
