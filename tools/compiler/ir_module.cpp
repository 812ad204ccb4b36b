#include "tools/compiler/ir_module.h"

#include <algorithm>
#include <filesystem>

#include "isa/support/text.h"

namespace kiln::compiler {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// The first name with an @ in the text.
std::string_view global_in(std::string_view text) {
  const size_t at = text.find('@');
  if (at == kNowhere) return {};
  const size_t after_quotes = text.substr(at).starts_with("@\"") ? text.find('"', at + 2) : at;
  return text.substr(at, text.find_first_of("(, ", after_quotes) - at);
}

// For a DIFile.
bool is_users_file(std::string_view node, const std::set<std::string>& library_roots) {
  const std::string_view name = ir_field(node, "filename: \"", "\"");
  const std::string path =
      (std::filesystem::path(ir_field(node, "directory: \"", "\"")) / name).lexically_normal();
  return !name.empty() && !name.starts_with('<') &&
         std::ranges::none_of(library_roots,
                              [&](const std::string& root) { return path.starts_with(root); });
}

}  // namespace

std::string_view ir_field(std::string_view line, std::string_view before, std::string_view ends) {
  const size_t at = line.rfind(before);
  if (at == kNowhere) return {};
  const std::string_view rest = line.substr(at + before.size());
  return rest.substr(0, rest.find_first_of(ends));
}

IrInstruction::IrInstruction(std::string_view line)
    : location(ir_field(line, ", !dbg ", ", ")), code_(trim(line.substr(0, line.find(", !")))) {
  words = split(code_, ' ');
  if (words.size() > 2 && words[1] == "=") {
    result = words[0];
    words.erase(words.begin(), words.begin() + 2);
  }
  for (std::string_view& word : words) {
    if (word.ends_with(',')) word.remove_suffix(1);
  }
  if (!words.empty()) opcode = words[0];
}

std::string_view IrInstruction::callee() const {
  const std::string_view name = opcode == "call" ? global_in(code_) : "";
  const bool is_called = !name.empty() && name.end() != code_.end() && *name.end() == '(';
  return is_called ? name : "";
}

std::vector<std::string_view> IrInstruction::arguments() const {
  const std::string_view name = callee();
  std::vector<std::string_view> values;
  if (name.empty()) return values;
  const std::string_view list(name.end() + 1, code_.end());
  int depth = 0;
  for (size_t at = 0, word = 0; at < list.size() && depth >= 0; ++at) {
    const char c = list[at];
    if (c == '"') at = std::min(list.find('"', at + 1), list.size());
    if (c == ' ') word = at + 1;
    if (depth == 0 && (c == ',' || c == ')')) values.push_back(list.substr(word, at - word));
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (c == ')' || c == ']' || c == '}') --depth;
  }
  return values;
}

IrModule::IrModule(std::string_view text, const std::set<std::string>& library_roots)
    : lines_(split(text, '\n')) {
  for (size_t index = 0; index < lines_.size(); ++index) {
    const std::string_view line = lines_[index];
    if (line.starts_with('!')) nodes_[line.substr(0, line.find(' '))] = line;
    if (line.starts_with("define ")) functions_.push_back({global_in(line), {}, index});
    if (line == "}" && !functions_.empty()) functions_.back().end = index;
  }
  std::map<std::string_view, bool> users_files;
  for (IrFunction& function : functions_) {
    const std::string_view program = node(ir_field(lines_[function.head], "!dbg ", " "));
    const std::string_view file = node(ir_field(program, "file: ", ",)"));
    const auto [known, is_new] = users_files.try_emplace(file);
    if (is_new) known->second = is_users_file(file, library_roots);
    function.is_users = known->second;
    function.file = ir_field(file, "filename: \"", "\"");
  }
}

std::string_view IrModule::node(std::string_view number) const {
  const auto found = nodes_.find(number);
  return found == nodes_.end() ? "" : found->second.substr(found->second.find('=') + 2);
}

void IrModule::replace(size_t index, std::string text) {
  lines_[index] = replaced_[index] = std::move(text);
}

std::string IrModule::text() const {
  std::string text;
  auto inserted = inserted_.begin();
  for (size_t index = 0; index < lines_.size(); ++index) {
    if (inserted != inserted_.end() && inserted->first == index) text += inserted++->second;
    text += lines_[index];
    text += '\n';
  }
  for (const auto& [name, definition] : added_) text += definition;
  return text;
}

}  // namespace kiln::compiler
