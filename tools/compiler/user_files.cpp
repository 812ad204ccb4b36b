#include "tools/compiler/user_files.h"

#include <filesystem>

#include "isa/support/files.h"
#include "isa/support/text.h"

namespace kiln::compiler {
namespace {

// In GBK and its kin a character's second byte may be a backslash's. At the end of a comment,
// that would join the next line to it.
bool ends_in_false_backslash(std::string_view line) {
  return line.ends_with('\\') && line.find("//") != std::string_view::npos &&
         static_cast<unsigned char>(line[line.size() - 2]) >= 0x80 && valid_utf8(line) != line;
}

}  // namespace

void UserFiles::follow(const std::string& path) {
  for (pending_ = {path}; !pending_.empty();) {
    const std::string next = std::move(pending_.back());
    pending_.pop_back();
    product_.inputs.insert(next);
    if (seen_.insert(file_stamp(next)).second) read(next);
  }
}

void UserFiles::read(const std::string& path) {
  constexpr std::string_view kTest = "__has_include";
  const std::string bytes = read_file(path, kMaxTextFileBytes);
  std::string text = unify_lines(bytes);
  bool needs_copy = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");  // UTF-16
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view directive =
        trim(line).starts_with('#') ? trim(trim(line).substr(1)) : "";
    if (directive.starts_with("include")) look_for(directive.substr(directive.find('e') + 1), path);
    for (size_t at = 0; (at = line.find(kTest, at)) != std::string_view::npos;) {
      const std::string_view rest = trim(line.substr(at += kTest.size()));
      if (!rest.starts_with('(')) continue;
      // Only the preprocessor knows the name that a macro stands for.
      product_.inputs_complete &= trim(rest.substr(1)).find_first_of("\"<") == 0;
      look_for(rest.substr(1), path);
    }
    if (ends_in_false_backslash(line)) {
      text[static_cast<size_t>(&line.back() - text.data())] = '?';
      needs_copy = true;
    }
  }
  if (!needs_copy) return;
  const std::string copy = work_.file(digest(path));
  write_file(copy, text);
  remapping_flags_ =
      remapping_flags_ + Arguments{"-Xclang", "-remap-file", "-Xclang", path + ";" + copy};
}

void UserFiles::look_for(std::string_view operand, const std::string& includer) {
  operand = trim(operand);
  if (operand.find_first_of("\"<") != 0) return;
  const std::string name(operand.substr(1, operand.find_first_of("\">", 1) - 1));
  const std::string beside = std::filesystem::path(includer).parent_path();
  const Arguments first =
      operand.starts_with('"') ? Arguments{beside.empty() ? "." : beside} : Arguments{};
  for (const std::string& folder : first + include_dirs_) {
    const std::string candidate = std::filesystem::path(folder) / name;
    if (!file_stamp(candidate).empty()) return pending_.push_back(candidate);
    product_.inputs.insert(candidate);
  }
}

}  // namespace kiln::compiler
