// LLVM's text for one source, before any pass has run, as lines that can be replaced. Clang writes
// it in a fixed form: one instruction to a line, and every variable in memory.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kiln::compiler {

// Under -ffake-address-space-map.
inline constexpr std::string_view kGmPointer = "ptr addrspace(1)";

struct IrFunction {
  std::string_view name;  // with its @
  std::string_view file;  // as its debug information names it
  size_t head = 0;        // the line of its `define`
  size_t end = 0;         // the line of its closing brace
  bool is_users = false;  // not a library's
};

// `%result = opcode ..., !dbg !7`
struct IrInstruction {
  explicit IrInstruction(std::string_view line);

  std::string_view result;
  std::string_view opcode;
  std::vector<std::string_view> words;  // from the opcode on, without commas at their ends
  std::string_view location;            // "!7", or nothing

  // For a call: the function with its @, and the value of each argument.
  [[nodiscard]] std::string_view callee() const;
  [[nodiscard]] std::vector<std::string_view> arguments() const;

 private:
  std::string_view code_;
};

class IrModule {
 public:
  // `text` must outlive it.
  IrModule(std::string_view text, const std::set<std::string>& library_roots);

  [[nodiscard]] const std::vector<IrFunction>& functions() const { return functions_; }
  [[nodiscard]] size_t size() const { return lines_.size(); }
  [[nodiscard]] std::string_view line(size_t index) const { return lines_[index]; }
  // What a number such as "!7" stands for.
  [[nodiscard]] std::string_view node(std::string_view number) const;

  void replace(size_t index, std::string text);
  // These leave line() as it is.
  void insert_before(size_t index, const std::string& text) { inserted_[index] += text + "\n"; }
  void define(const std::string& name, std::string text) { added_[name] = std::move(text); }
  [[nodiscard]] bool defines(const std::string& name) const { return added_.contains(name); }

  [[nodiscard]] std::string text() const;

 private:
  std::vector<std::string_view> lines_;
  std::vector<IrFunction> functions_;
  std::unordered_map<std::string_view, std::string_view> nodes_;
  std::map<size_t, std::string> replaced_;
  std::map<size_t, std::string> inserted_;
  std::map<std::string, std::string> added_;
};

// What stands between the last `before` and the next of the characters `ends`.
std::string_view ir_field(std::string_view line, std::string_view before, std::string_view ends);

}  // namespace kiln::compiler
