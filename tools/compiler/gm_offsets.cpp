#include "tools/compiler/gm_offsets.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/compiler/tokens.h"

namespace kiln::compiler {
namespace {

// A value or a variable of one function, or one member of all the objects of a class.
using Place = std::string;

bool is_offset_type(std::string_view type) { return type == "i32" || type == "i64"; }

// GlobalTensor's operator[] and GetPhyAddr(offset), as they are mangled.
bool takes_gm_offset(std::string_view callee) {
  return callee.find("12GlobalTensor") != std::string_view::npos &&
         (callee.ends_with("ixEm") || callee.ends_with("10GetPhyAddrEm"));
}

class OffsetFlow {
 public:
  void add_function(const IrModule& module, const IrFunction& function) {
    function_ = function.name;
    members_.clear();
    for (size_t index = function.head + 1; index < function.end; ++index) {
      const IrInstruction instruction(module.line(index));
      if (instruction.words.size() >= 3) add(instruction, module.line(index), index);
    }
  }

  std::set<size_t> lines() {
    std::vector<Place> open;
    for (const auto& [address, offset] : offsets_) open.push_back(offset);
    std::set<Place> seen;
    std::set<size_t> found;
    while (!open.empty()) {
      const Place place = std::move(open.back());
      open.pop_back();
      if (!seen.insert(place).second) continue;
      if (const auto line = lines_.find(place); line != lines_.end()) found.insert(line->second);
      open.insert(open.end(), sources_[place].begin(), sources_[place].end());
    }
    return found;
  }

 private:
  [[nodiscard]] Place local(std::string_view value) const {
    return fmt::format("{}{}", function_, value);
  }

  void flows(std::string_view value, const Place& into) {
    if (value.starts_with('%')) sources_[into].push_back(local(value));
  }

  // What a load or store reaches. A scalar access to GM is too frequent to be watched.
  Place variable_at(const IrInstruction& access) {
    const std::string_view pointer = *(std::ranges::find(access.words, "align") - 1);
    offsets_.erase(local(pointer));
    const auto member = members_.find(pointer);
    return member != members_.end() ? member->second : local(pointer);
  }

  void add_call(const IrInstruction& call, size_t index) {
    const std::string_view callee = call.callee();
    const std::vector<std::string_view> arguments = call.arguments();
    if (takes_gm_offset(callee)) offsets_[std::to_string(index)] = local(arguments.back());
    for (size_t i = 0; i < arguments.size(); ++i) {
      flows(arguments[i], fmt::format("{}%{}", callee, i));
    }
    if (!call.result.empty()) sources_[local(call.result)].push_back(fmt::format("{}", callee));
  }

  void add(const IrInstruction& instruction, std::string_view line, size_t index) {
    const std::string_view opcode = instruction.opcode;
    const std::vector<std::string_view>& words = instruction.words;
    const bool in_gm = line.find(kGmPointer) != std::string_view::npos;
    const Place result = local(instruction.result);
    if (opcode == "call") {
      add_call(instruction, index);
    } else if (opcode == "load") {
      const Place variable = variable_at(instruction);
      if (is_offset_type(words[1])) sources_[result].push_back(variable);
    } else if (opcode == "store") {
      const Place variable = variable_at(instruction);
      if (is_offset_type(words[1])) flows(words[2], variable);
    } else if (opcode == "ret") {
      flows(words[2], Place(function_));
    } else if (opcode == "getelementptr" && !words.back().starts_with('%')) {
      const size_t type = line.find(opcode);
      members_[instruction.result] =
          fmt::format("{} {}", line.substr(type, line.rfind(", ptr ") - type), words.back());
    } else if (in_gm && (opcode == "getelementptr" || opcode == "inttoptr")) {
      offsets_[result] = local(opcode == "inttoptr" ? words[2] : words.back());
    } else if (is_one_of(opcode, {"shl", "udiv", "sdiv", "zext", "sext", "trunc"})) {
      lines_[result] = index;
      flows(words[2], result);
    } else if (is_one_of(opcode, {"add", "sub", "mul", "phi", "select"})) {
      lines_[result] = index;
      for (const std::string_view word : words) flows(word, result);
    }
  }

  std::string_view function_;
  std::map<std::string_view, Place> members_;  // by the pointer to each, in this function
  std::map<Place, Place> offsets_;             // by the address that each gives
  std::unordered_map<Place, std::vector<Place>> sources_;
  std::unordered_map<Place, size_t> lines_;
};

}  // namespace

std::set<size_t> gm_offset_arithmetic(const IrModule& module) {
  OffsetFlow flow;
  for (const IrFunction& function : module.functions()) {
    if (function.is_users) flow.add_function(module, function);
  }
  return flow.lines();
}

}  // namespace kiln::compiler
