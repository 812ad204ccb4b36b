#include "tools/op/kernel_facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "firmware/include/toolkit/kiln/operator_records.h"
#include "isa/support/files.h"
#include "isa/support/parse_whole.h"
#include "tools/compiler/preprocess.h"
#include "tools/compiler/toolchain.h"
#include "tools/op/errors.h"
#include "tools/op/generated.h"
#include "tools/op/template_key.h"

namespace kiln::op {
namespace {

using compiler::Tokens;

constexpr std::string_view kEntryMarker = "__kiln_operator_entry";
constexpr std::string_view kTaskTypeMarker = "__enable_feature_for_compile_";

struct TaskType {
  int64_t number;  // of ASCENDC_TPL_
  std::string_view name;
  const char* keyword;
};

constexpr TaskType kTaskTypes[] = {
    {0, "KERNEL_TYPE_AIV_ONLY", "__vector__"},
    {1, "KERNEL_TYPE_AIC_ONLY", "__cube__"},
    {4, "KERNEL_TYPE_MIX_AIV_1_0", "__vector__"},
    {5, "KERNEL_TYPE_MIX_AIC_1_0", "__cube__"},
    {6, "KERNEL_TYPE_MIX_AIC_1_1", "__mix__(1, 1)"},
    {7, "KERNEL_TYPE_MIX_AIC_1_2", "__mix__(1, 2)"},
};

template <class Value, class Field>
std::string keyword_for(const Value& value, Field field) {
  const auto* found = std::ranges::find(kTaskTypes, value, field);
  return found != std::end(kTaskTypes) ? found->keyword : "";
}

bool is_in(const compiler::Arguments& folders, const std::string& file) {
  return std::ranges::any_of(folders,
                             [&](const std::string& folder) { return file.starts_with(folder); });
}

// Without the pieces that come from the library.
std::string users_text(std::string_view text, const compiler::Arguments& library) {
  std::string kept;
  for (size_t at = 0; at < text.size();) {
    const size_t next = std::min(text.find("\n# ", at), text.size() - 1) + 1;
    const std::string_view piece = text.substr(at, next - at);
    const auto marker = compiler::parse_line_marker(piece.substr(0, piece.find('\n')));
    if (marker && !is_in(library, marker->file)) kept += piece;
    at = next;
  }
  return kept;
}

KernelFacts entry_function(const Tokens& tokens, const std::string& source,
                           const std::string& preferred) {
  std::map<std::string, size_t> ends;  // by the kernel's name
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != kEntryMarker) continue;
    while (at < tokens.size() && tokens[at] != "void") ++at;
    while (at < tokens.size() && tokens[at + 1] != "(") at = tokens.closer(at) + 1;
    size_t& end = ends[std::string(tokens[at])];
    end = std::max(end, tokens.closer(tokens.closer(at + 1) + 1));
  }
  const auto entry = ends.size() == 1 ? ends.begin() : ends.find(preferred);
  if (entry != ends.end()) return {.function = entry->first, .end = tokens.place(entry->second)};
  std::vector<std::string> names;
  for (const auto& [name, end] : ends) names.push_back(name);
  throw InputError(fmt::format("{}: error: there is no __global__ function {}{}{}", source,
                               preferred, names.empty() ? "" : "; it has ",
                               fmt::join(names, ", ")));
}

// The key's own KERNEL_TASK_TYPE, or else the default.
std::string declared_cores(const Tokens& tokens, uint64_t key) {
  std::string by_default;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "__kiln_cores")
      by_default = "__mix__" + spelling_of(tokens, at + 1, tokens.closer(at + 1) + 1);
    if (!tokens[at].starts_with(kTaskTypeMarker)) continue;
    const std::string_view applies_to = tokens[at].substr(kTaskTypeMarker.size());
    const std::string keyword = keyword_for(tokens[at + 2], &TaskType::name);
    if (keyword.empty()) continue;  // another chip's
    if (applies_to == "default") by_default = keyword;
    if (parse_unsigned(applies_to.substr(0, applies_to.find_first_of("uUlL"))) == key)
      return keyword;
  }
  return by_default;
}

// A kernel that shows no sign of the Cube needs no compilation for it.
bool may_use_cube(const Tokens& tokens) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    for (const char* sign : {"atmul", "MatMul", "Mmad", "Gemm", "Conv2", "Conv3", "LoadData",
                             "Fixpipe", "PIPE_FIX", "PIPE_MTE1", "cbuf", "g_coreType", "kIsAic"}) {
      if (tokens[at].find(sign) != std::string_view::npos) return true;
    }
  }
  return false;
}

// Whether a user's file tests __DAV_C220_CUBE__ or its kin.
bool hides_code_from_aiv(const std::set<std::string>& files, const compiler::Arguments& library) {
  return std::ranges::any_of(files, [&](const std::string& file) {
    if (is_in(library, file) || file.starts_with(compiler::data_folder() + "/include/") ||
        !std::filesystem::is_regular_file(file)) {
      return false;
    }
    return read_text_file(file).find("_CUBE__") != std::string::npos;
  });
}

void read_registrations(const Tokens& tokens, KernelFacts& facts) {
  std::string by_default;
  for (size_t at = 0; at < tokens.size(); ++at) {
    facts.has_own_structs |= tokens[at] == "__enable_no_register_custom_tiling";
    if (tokens[at] != "__enable_custom_tiling") continue;
    facts.has_own_structs = true;
    const size_t first = at + 1;
    while (at < tokens.size() && tokens[at] != "=") ++at;
    const std::string name = spelling_of(tokens, first, at);
    if (tokens[at + 1] == "default") {
      by_default = name;
      continue;
    }
    std::string condition;
    for (; tokens[at + 1].starts_with('"'); ++at)
      condition += tokens[at + 1].substr(1, tokens[at + 1].size() - 2);
    if (!condition.empty()) facts.registrations.push_back({condition, name});
  }
  if (!by_default.empty()) facts.registrations.push_back({"1", by_default});
}

// Empty unless every comparison of the key is with a constant.
std::vector<uint64_t> keys_compared(const Tokens& tokens, uint64_t key, std::string& place) {
  const std::string literal = key_literal(key);
  std::set<uint64_t> keys;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != literal) continue;
    const bool compared = tokens.spells(at + 1, "==") && tokens[at + 3] == "(";
    const auto other = compared ? constant_of(tokens, at + 4, tokens.closer(at + 3)) : std::nullopt;
    if (!other) return {};
    if (keys.empty()) place = tokens.place(at);
    keys.insert(*other);
  }
  return {keys.begin(), keys.end()};
}

KernelFacts facts_of(const Tokens& tokens, const std::string& source, const std::string& name,
                     uint64_t key) {
  KernelFacts facts = entry_function(tokens, source, name);
  facts.cores = declared_cores(tokens, key);
  read_registrations(tokens, facts);
  if (const auto choice = decode_template_key(tokens, key)) {
    facts.function += fmt::format("<{}>", fmt::join(choice->arguments, ", "));
    facts.template_values = choice->describe();
    if (choice->task_type) facts.cores = keyword_for(*choice->task_type, &TaskType::number);
    if (!choice->tiling_struct.empty()) {
      facts.registrations.insert(facts.registrations.begin(), {"1", choice->tiling_struct});
    }
  } else {
    std::string place;
    facts.keys = keys_compared(tokens, key, place);
    if (!facts.keys.empty() && std::ranges::count(facts.keys, key) == 0) {
      throw Defect(fmt::format(
          "{}: error: the tiling function chose key {}, but the kernel has branches only for {}; a "
          "card would have no kernel for it",
          place, key, fmt::join(facts.keys, ", ")));
    }
  }
  return facts;
}

}  // namespace

std::string key_literal(uint64_t key) { return fmt::format("{:#019x}UL", key); }

KernelFacts read_kernel_facts(const std::string& source, const std::string& name, uint64_t key,
                              compiler::Options options) {
  options.defines.emplace_back("__CHECK_FEATURE_AT_PRECOMPILE");
  const GeneratedFolder folder(Files{
      {"facts.cpp",
       fmt::format(
           "#include \"kiln/operator_kernel.h\"\n#undef __global__\n#define __global__ {}\n{}",
           kEntryMarker, include_line(source))}});
  const std::string path = folder.path() + "/facts.cpp";
  const compiler::CacheEntry entry(compiler::cache_key("operator facts 2", {path, name}, options));
  if (const auto found = entry.find()) return decode<KernelFacts>(found->bytes);
  compiler::Preprocessed product = compiler::preprocess(path, compiler::Side::aiv, options);
  const compiler::Arguments library = compiler::ascendc_folders(options);
  const std::string text = users_text(product.bytes, library);
  const Tokens tokens(text);
  KernelFacts facts = facts_of(tokens, source, name, key);
  if (facts.cores.empty() && !may_use_cube(tokens) && !hides_code_from_aiv(product.inputs, library))
    facts.cores = "__vector__";
  product.bytes = encode(facts);
  entry.store(product);
  return facts;
}

}  // namespace kiln::op
