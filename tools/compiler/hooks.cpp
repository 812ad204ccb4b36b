#include "tools/compiler/hooks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "isa/support/text.h"

namespace kiln::compiler {
namespace {

constexpr std::string_view kHookPragma = "#pragma kiln hook ";

struct Hook {
  std::string_view when;
  std::string_view owner;            // empty: any
  std::string_view parameter_count;  // empty: any
  std::string_view statements;
};

std::string_view take_until(std::string_view& rest, std::string_view separator) {
  const std::string_view piece = rest.substr(0, rest.find(separator));
  rest = trim(rest.substr(std::min(rest.size(), piece.size() + separator.size())));
  return piece;
}

std::multimap<std::string_view, Hook> read_hooks(const Tokens& tokens) {
  std::multimap<std::string_view, Hook> hooks;
  for (std::string_view rest : tokens.pragmas()) {
    if (!rest.starts_with(kHookPragma)) continue;
    rest.remove_prefix(kHookPragma.size());
    Hook hook;
    hook.when = take_until(rest, " ");
    hook.parameter_count = take_until(rest, " ");
    hook.statements = rest;
    std::string_view name = take_until(hook.parameter_count, "/");
    if (name.find("::") != std::string_view::npos) hook.owner = take_until(name, "::");
    if (is_one_of(hook.when, {"before", "after", "instead"})) hooks.emplace(name, hook);
  }
  return hooks;
}

// The class of the member at `index`, whether it is defined inside or outside it.
std::string_view owner_of(const Tokens& tokens, const std::vector<Declaration>& all, size_t index) {
  const Declaration& member = all[index];
  if (!member.in_class) return member.qualifiers.empty() ? "" : tokens[member.qualifiers.back()];
  while (index < all.size() && all[index].begin >= member.begin) ++index;
  return index < all.size() ? tokens[all[index].name] : "";
}

// With its symbol, for an operator.
std::string full_name(const Tokens& tokens, const Declaration& function) {
  std::string name(tokens[function.name]);
  if (name != "operator") return name;
  for (size_t at = function.name + 1; at < function.parameters; ++at) name += tokens[at];
  return name;
}

struct Names {
  std::vector<NamedParameter> values;
  std::vector<NamedParameter> types;
};

// What `rest` starts with, after a `$`.
std::string take_placeholder(std::string_view& rest, const Names& names) {
  std::string text;
  if (rest.starts_with('*')) {
    for (const auto& value : names.values) text += (text.empty() ? "" : ", ") + value.expanded();
  } else {
    const auto& list = rest.starts_with('T') ? names.types : names.values;
    if (rest.starts_with('T')) rest.remove_prefix(1);
    const size_t index = rest.empty() ? list.size() : static_cast<size_t>(rest[0] - '1');
    text = index < list.size() ? list[index].name : "__kiln_hook_lacks_parameter";
  }
  rest.remove_prefix(std::min<size_t>(1, rest.size()));
  return text;
}

std::string fill_in(std::string_view statements, const Names& names) {
  std::string text;
  for (size_t at = 0; (at = statements.find('$')) != std::string_view::npos;) {
    text += statements.substr(0, at);
    statements.remove_prefix(at + 1);
    text += take_placeholder(statements, names);
  }
  return text + std::string(statements);
}

void apply_to(const Tokens& tokens, const Declaration& function, const std::vector<Hook>& hooks,
              Edits& edits) {
  Names names{name_parameters(tokens, function.parameters, edits), {}};
  if (function.template_head != kNoToken) {
    names.types = name_parameters(tokens, function.template_head, edits);
  }
  for (size_t i = 0; i < hooks.size(); ++i) {
    std::string text = fill_in(hooks[i].statements, names);
    if (hooks[i].when == "after") {
      text = fmt::format(
          "const ::kiln::AtExit __kiln_after_{}{{[&]() __attribute__((always_inline)) {{ {} }}}};",
          i, text);
    } else if (hooks[i].when == "instead") {
      edits.replace(function.body + 1, tokens.closer(function.body) - 1, "");
    }
    edits.insert_after(function.body, text);
  }
}

}  // namespace

void apply_hooks(const Tokens& tokens, const std::vector<Declaration>& declarations, Edits& edits) {
  const auto hooks = read_hooks(tokens);
  for (size_t index = 0; index < declarations.size(); ++index) {
    const Declaration& function = declarations[index];
    if (function.body == kNoToken || !tokens.in_library(function.begin)) continue;
    std::vector<Hook> fitting;
    for (auto [at, end] = hooks.equal_range(full_name(tokens, function)); at != end; ++at) {
      const Hook& hook = at->second;
      const size_t open = function.parameters;
      const size_t count = find_parameters(tokens, open, tokens.closer(open)).size();
      if ((hook.owner.empty() || hook.owner == owner_of(tokens, declarations, index)) &&
          (hook.parameter_count.empty() || hook.parameter_count == std::to_string(count))) {
        fitting.push_back(hook);
      }
    }
    if (!fitting.empty()) apply_to(tokens, function, fitting, edits);
  }
}

}  // namespace kiln::compiler
