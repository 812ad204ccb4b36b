#include "tools/compiler/statements.h"

#include <fmt/core.h>

#include "isa/support/text.h"
#include "tools/compiler/declarations.h"

namespace kiln::compiler {
namespace {

// `kernel<<<a, b, c>>>(x)` becomes `kernel(x), launch(a, b, c)`: the call stages the arguments.
size_t rewrite_launch(const Tokens& tokens, size_t open, Edits& edits) {
  size_t close = open + 3;
  while (!tokens.spells(close, ">>>") || tokens[close + 3] != "(") {
    if (is_one_of(tokens[close], {";", ")", "}", ""})) {
      refuse(tokens, open, "a launch has the form kernel<<<blocks, nullptr, stream>>>(...)");
    }
    close = tokens.closer(close) + 1;
  }
  const std::string configuration = tokens.joined(open + 3, close);
  edits.replace(open, close + 2, "");
  edits.insert_after(tokens.closer(close + 3), fmt::format(", ::kiln::launch({})", configuration));
  return close + 2;
}

// The vendor's own assembly that libraries use: one statement with at most one "l" operand.
void rewrite_assembly(const Tokens& tokens, size_t keyword, Edits& edits) {
  const size_t open = keyword + (tokens[keyword + 1] == "(" ? 1 : 2);
  const size_t close = tokens.closer(open);
  std::string code = lower_case(tokens[open + 1]);
  std::erase_if(code, [](char c) { return c == ' ' || c == '\t'; });
  if (code.starts_with("\"nop")) return edits.replace(open + 1, open + 1, "\"nop\"");
  size_t operand = open + 2;
  while (is_one_of(tokens[operand], {":", "::"})) ++operand;
  if (!tokens[operand].ends_with("l\"") || tokens[operand + 1] != "(") return;
  constexpr std::pair<const char*, const char*> kMeanings[] = {
      {"\"movemaskmask[0],%0", "::kiln::assembly::move_mask<0>"},
      {"\"movemaskmask[1],%0", "::kiln::assembly::move_mask<1>"},
      {"\"mov%0,sys_cnt", "::kiln::assembly::read_counter"},
      {"\"mov%0,pc", "::kiln::assembly::read_pc"},
  };
  for (const auto& [instruction, function] : kMeanings) {
    if (!code.starts_with(instruction)) continue;
    edits.replace(keyword, operand, function);
    edits.replace(tokens.closer(operand + 1) + 1, close, "");
  }
}

// `pipe.InitBuffer(queue, ...)` tells the checker the name of `queue`.
void name_buffer(const Tokens& tokens, size_t open, Edits& edits) {
  std::string name;
  size_t end = open + 1;
  for (; tokens.is_name(end) || is_one_of(tokens[end], {".", "->", "["});
       end = tokens.closer(end) + 1) {
    name += tokens[end] == "[" ? "[]" : tokens[end];
  }
  if (name.empty() || tokens[end] != "," || name.find('\'') != std::string::npos) return;
  edits.insert_after(open, "::kiln::named(");
  edits.insert_before(end, fmt::format(", \"{}\")", name));
}

// The names that `TYPE a[N], b{};` declares; none if the statement has another form.
std::vector<size_t> plain_declarators(const Tokens& tokens, size_t at) {
  while (tokens.is_name(at) || is_one_of(tokens[at], {"::", "<"})) {
    at = (tokens[at] == "<" ? closing_angle(tokens, at) : at) + 1;
  }
  std::vector<size_t> names;
  for (; tokens.is_name(at - 1); at += 2) {
    names.push_back(at - 1);
    if (tokens[at] == "{" && tokens[at + 1] == "}") at += 2;
    while (tokens[at] == "[") at = tokens.closer(at) + 1;
    if (tokens[at] == ";") return names;
    if (tokens[at] != ",") break;
  }
  return {};
}

// Clang cannot place `__ubuf__ T a[N];`, so this becomes a type and a reference; see
// firmware/include/kiln/arrays.h.
void place_on_chip(const Tokens& tokens, size_t attribute, Edits& edits) {
  const bool is_cube_buffer =
      tokens[attribute + 3] == "address_space" && tokens[attribute + 5].size() == 1;
  if (!is_cube_buffer && tokens[attribute + 3] != "opencl_local") return;
  const bool is_dynamic = tokens[attribute - 1] == "extern";
  const size_t first = attribute - (is_dynamic || tokens[attribute - 1] == "static" ? 1 : 0);
  if (!is_one_of(tokens[first - 1], {";", "{", "}"})) return;
  const std::vector<size_t> names = plain_declarators(tokens, tokens.closer(attribute + 1) + 1);
  if (names.empty()) return;
  if (first != attribute) edits.replace(first, first, "");
  edits.insert_before(attribute, "typedef ");
  const char* storage = tokens[first] == "static" ? "static " : "";
  std::string references;
  for (const size_t name : names) {
    edits.insert_before(name, "__kiln_type_of_");
    if (tokens[name + 1] == "{") edits.replace(name + 1, name + 2, "");
    references += is_dynamic
                      ? fmt::format(" {1}auto& {0} = ::kiln::after_declared<__kiln_type_of_{0}>();",
                                    tokens[name], storage)
                      : fmt::format(
                            " {1}auto& {0} = ::kiln::on_chip<__kiln_type_of_{0}, __kiln_place>([] "
                            "{{}}, \"{0}\");",
                            tokens[name], storage);
  }
  size_t end = names.back();
  while (tokens[end] != ";") end = tokens.closer(end) + 1;
  edits.insert_after(end, references);
}

}  // namespace

bool is_launch(const Tokens& tokens, size_t at) {
  return tokens[at] == "<" && tokens.spells(at, "<<<") && tokens[at - 1] != "operator";
}

void rewrite_statements(const Tokens& tokens, Target target, Edits& edits) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    if (is_launch(tokens, at)) {
      at = rewrite_launch(tokens, at, edits);
    } else if (target == Target::host) {
      continue;
    } else if (token == "asm" || token == "__asm__") {
      rewrite_assembly(tokens, at, edits);
    } else if (token == "__attribute__") {
      place_on_chip(tokens, at, edits);
    } else if (token == "InitBuffer" && tokens[at + 1] == "(" &&
               is_one_of(tokens[at - 1], {".", "->"}) && !tokens.in_library(at)) {
      name_buffer(tokens, at + 1, edits);
    }
  }
}

}  // namespace kiln::compiler
