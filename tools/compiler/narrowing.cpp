#include "tools/compiler/narrowing.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "isa/support/text.h"
#include "isa/table/encoding.h"
#include "isa/table/rows.h"

namespace kiln::compiler {
namespace {

// What stands between `before` and the next of `ends`.
std::string_view ir_field(std::string_view line, std::string_view before, std::string_view ends) {
  const size_t at = line.rfind(before);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = line.substr(at + before.size());
  return rest.substr(0, rest.find_first_of(ends));
}

// `%kept = the marker's result`, for `%wide`.
std::string marker_call(unsigned bits) {
  constexpr isa::Argument kRegister{isa::Source::x_register, 9};
  const std::vector<uint32_t> words =
      isa::encode({.op = &isa::all_ops()[index_of(isa::Row::narrowed)],
                   .arguments = {kRegister, kRegister, {isa::Source::integer, bits / 8}}});
  return fmt::format(
      R"(%kept = call i64 asm sideeffect ".inst {:#x}", "={{x9}},{{x9}}"(i64 %wide) nounwind)",
      fmt::join(words, ", "));
}

// `test` sets %wide, %plain and %lost.
std::string watcher(std::string_view name, std::string_view parameters, unsigned bits,
                    std::string_view test) {
  return fmt::format(R"(
define internal i{1} @{0}({2}) alwaysinline nounwind {{
entry:
  {3}
  br i1 %lost, label %mark, label %done, !prof !{{!"branch_weights", i32 1, i32 2000}}
mark:
  {4}
  %marked = trunc i64 %kept to i{1}
  br label %done
done:
  %result = phi i{1} [%plain, %entry], [%marked, %mark]
  ret i{1} %result
}}
)",
                     name, bits, parameters, test, marker_call(bits));
}

// The IR does not say whether the value is signed, so it fits if it does either way.
std::string conversion_test(unsigned from, unsigned to) {
  const uint64_t half = uint64_t{1} << (to - 1);
  return fmt::format(R"(%wide = {2} i{0} %a to i64
  %plain = trunc i{0} %a to i{1}
  %raised = add i{0} %a, {3}
  %lost = icmp uge i{0} %raised, {4})",
                     from, to, from == 64 ? "bitcast" : "zext", half, 3 * half);
}

// An operand just below 2^32 is a small negative number.
std::string arithmetic_test(std::string_view operation) {
  return fmt::format(R"(%x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %wide = {0} i64 %x, %y
  %plain = trunc i64 %wide to i32
  %larger = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %positive = icmp ult i32 %larger, 4278190080
  %wraps = icmp ugt i64 %wide, 4294967295
  %lost = and i1 %wraps, %positive)",
                     operation);
}

class Watchers {
 public:
  explicit Watchers(bool wraps) : wraps_(wraps) {}

  // The line with a call in place of its instruction, if that can lose bits.
  std::optional<std::string> replace(std::string_view line) {
    const size_t place = line.find(", !dbg ");
    const std::vector<std::string_view> words = split(trim(line.substr(0, place)), ' ');
    if (place == std::string_view::npos || words.size() < 6 || words[1] != "=") return std::nullopt;
    std::string call;
    if (words[2] == "trunc" && words.size() == 7) call = conversion(words[3], words[4], words[6]);
    if (wraps_ && words.size() == 6 && words[3] == "i32")
      call = arithmetic(words[2], words[4], words[5]);
    if (call.empty()) return std::nullopt;
    return fmt::format("  {} = call {}{}", words[0], call, line.substr(place));
  }

  [[nodiscard]] std::string definitions() const {
    std::string text;
    for (const auto& [name, definition] : used_) text += definition;
    return text;
  }

 private:
  std::string conversion(std::string_view from, std::string_view value, std::string_view to) {
    const unsigned bits = to == "i8" ? 8 : to == "i16" ? 16 : to == "i32" && wraps_ ? 32 : 0;
    const unsigned wide_bits = from == "i16" ? 16 : from == "i32" ? 32 : from == "i64" ? 64 : 0;
    if (bits == 0 || wide_bits == 0) return {};
    const std::string name = fmt::format("kiln.narrow.{}.{}", from, to);
    if (!used_.contains(name)) {
      used_[name] =
          watcher(name, fmt::format("{} %a", from), bits, conversion_test(wide_bits, bits));
    }
    return fmt::format("{} @{}({} {})", to, name, from, value);
  }

  // `first` ends with its comma.
  std::string arithmetic(std::string_view operation, std::string_view first,
                         std::string_view second) {
    if (operation != "mul" && operation != "add" && operation != "shl") return {};
    const std::string name = fmt::format("kiln.wrap.{}", operation);
    if (!used_.contains(name)) {
      used_[name] = watcher(name, "i32 %a, i32 %b", 32, arithmetic_test(operation));
    }
    return fmt::format("i32 @{}(i32 {} i32 {})", name, first, second);
  }

  bool wraps_;
  std::map<std::string, std::string> used_;
};

// For a DIFile.
bool is_users_file(std::string_view node, const Narrowing& what) {
  const std::string_view name = ir_field(node, "filename: \"", "\"");
  const std::string path =
      (std::filesystem::path(ir_field(node, "directory: \"", "\"")) / name).lexically_normal();
  return !name.starts_with('<') &&
         std::ranges::none_of(what.library_roots,
                              [&](const std::string& root) { return path.starts_with(root); });
}

}  // namespace

std::string watch_narrowing(std::string_view ir, const Narrowing& what) {
  const std::vector<std::string_view> lines = split(ir, '\n');
  std::set<std::string_view> users_files;              // by the numbers of their nodes
  std::map<std::string_view, std::string_view> homes;  // the file of each function
  for (const std::string_view line : lines) {
    if (!line.starts_with('!')) continue;
    const std::string_view number = line.substr(0, line.find(' '));
    const std::string_view node = line.substr(number.size());
    if (node.starts_with(" = !DIFile(") && is_users_file(node, what)) users_files.insert(number);
    if (node.starts_with(" = distinct !DISubprogram("))
      homes[number] = ir_field(node, "file: ", ",)");
  }
  Watchers watchers(what.wraps);
  std::string result;
  result.reserve(ir.size());
  bool in_users_function = false;
  for (const std::string_view line : lines) {
    if (line.starts_with("define ")) {
      in_users_function = users_files.contains(homes[ir_field(line, "!dbg ", " ")]);
    }
    const auto replaced =
        in_users_function && line.starts_with("  %") ? watchers.replace(line) : std::nullopt;
    result += replaced ? std::string_view(*replaced) : line;
    result += '\n';
  }
  return result + watchers.definitions();
}

}  // namespace kiln::compiler
