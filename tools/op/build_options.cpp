#include "tools/op/build_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"

namespace kiln::op {
namespace {

using Words = std::vector<std::string>;
using CmakeArguments = std::map<std::string, Words>;  // by their keyword

constexpr const char* kOptionTable = "scripts/kernel/binary_config/ascendc_config.json";

constexpr std::string_view kOptionCommands[] = {"add_ops_compile_options", "add_kernel_sources",
                                                "npu_op_kernel_options"};

// Each parenthesis is a word. Quotes and comments are dropped.
Words cmake_words(std::string_view text) {
  Words words(1);
  for (std::string_view line : split(text, '\n')) {
    for (const char letter : line.substr(0, line.find('#'))) {
      if (letter == '(' || letter == ')') {
        words.insert(words.end(), {std::string(1, letter), ""});
      } else if (letter == ' ' || letter == '\t' || letter == '"') {
        words.emplace_back();
      } else {
        words.back() += letter;
      }
    }
    words.emplace_back();
  }
  std::erase(words, "");
  return words;
}

bool is_cmake_keyword(std::string_view word) {
  return word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == word.npos && word != "ALL" &&
         word != "FALSE" && word != "TRUE";
}

// The calls that set a kernel's options, whatever if() they are under.
std::vector<CmakeArguments> option_calls(const Words& words) {
  std::vector<CmakeArguments> calls;
  for (size_t at = 0; at < words.size(); ++at) {
    if (std::ranges::count(kOptionCommands, words[at]) == 0) continue;
    CmakeArguments& call = calls.emplace_back();
    std::string keyword = "OP_NAME";  // some commands name the operator by position
    for (at += 2; at < words.size() && words[at] != ")"; ++at) {
      if (is_cmake_keyword(words[at])) {
        keyword = words[at];
      } else {
        call[keyword].push_back(words[at]);
      }
    }
  }
  return calls;
}

// An empty list stands for all, and a variable might be anything.
bool admits(const Words& names, const std::string& name) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& listed) {
           return listed == "ALL" || listed.starts_with('$') ||
                  lower_case(listed) == lower_case(name);
         });
}

void take_flags(const Words& flags, BuildOptions& options) {
  for (const std::string& flag : flags) {
    if (flag == "--cce-auto-sync=off") options.auto_sync = false;
    // The vendor's build turns the second into the first. "-mllvm" may be part of its word.
    if (flag == "--cce-no-dcache-flush" ||
        flag.ends_with("-cce-aicore-dcci-before-kernel-end=false"))
      options.flushes_at_exit = false;
    if (flag.starts_with("-D") && flag.find('$') == flag.npos)
      options.defines.push_back(flag.substr(2));
  }
}

void read_cmake(const Path& folder, const std::string& type, const std::string& soc,
                BuildOptions& options) {
  Words flags;
  for (const char* part : {".", "op_host", "op_kernel"}) {
    const Path file = folder / part / "CMakeLists.txt";
    if (!std::filesystem::is_regular_file(file)) continue;
    const Words words = cmake_words(read_text_file(file));
    for (const char* excludes_it : {"aclnn_exclude", "op_host_aclnnExc"})
      options.generates_wrapper &= std::ranges::count(words, excludes_it) == 0;
    for (CmakeArguments& call : option_calls(words)) {
      if (!admits(call["OP_NAME"], type) || !admits(call["COMPUTE_UNIT"], soc) ||
          !admits(call["COMPUTE_UNITS"], soc)) {
        continue;
      }
      flags.insert(flags.end(), call["OPTIONS"].begin(), call["OPTIONS"].end());
      for (const std::string& value : call["AUTO_SYNC"])
        options.auto_sync = lower_case(value) != "false";
      for (const std::string& name : call["KERNEL_SRC"]) options.kernel_file = name;
    }
  }
  take_flags(flags, options);
  // With both, it depends on a condition that only CMake can decide.
  if (std::ranges::count(flags, "--cce-auto-sync=on") > 0) options.auto_sync = true;
}

// A setting has one value, or one for each chip.
nlohmann::json setting_for(const nlohmann::json& row, const char* key, const std::string& soc) {
  const nlohmann::json setting = row.value(key, nlohmann::json());
  return setting.is_object() ? setting.value(soc, nlohmann::json()) : setting;
}

void read_table(const Path& file, const std::string& type, const std::string& soc,
                BuildOptions& options) try {
  if (!std::filesystem::is_regular_file(file)) return;
  for (const nlohmann::json& row : nlohmann::json::parse(read_text_file(file))) {
    if (row.value("name", "") != type || !admits(row.value("compute_units", Words()), soc))
      continue;
    options.auto_sync = setting_for(row, "auto_sync", soc) != false;
    const nlohmann::json flags = setting_for(row, "compile_options", soc);
    if (flags.is_array()) take_flags(flags.get<Words>(), options);
    return;
  }
} catch (const nlohmann::json::exception& error) {
  throw InputError(fmt::format("{}: this table of the kernels' options cannot be read: {}",
                               file.native(), error.what()));
}

}  // namespace

BuildOptions read_build_options(const Path& folder, const std::string& type,
                                const std::string& soc) {
  BuildOptions options;
  read_table(root_of(folder) / kOptionTable, type, soc, options);
  read_cmake(folder, type, soc, options);
  return options;
}

}  // namespace kiln::op
