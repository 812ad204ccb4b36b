#include "tools/compiler/host_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <future>
#include <map>
#include <utility>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/compiler/elf_file.h"
#include "tools/compiler/object.h"
#include "tools/compiler/preprocess.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

using Words = std::set<std::string, std::less<>>;

// The words of the lines that are not indented, which is where definitions and namespaces start.
Words outermost_words(const std::string& path) {
  const auto in_word = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  const std::string text = read_file(path, kMaxTextFileBytes);
  Words words;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty() || !in_word(line.front())) continue;
    for (auto at = line.begin(); at != line.end();) {
      const auto end = std::find_if_not(at, line.end(), in_word);
      words.emplace(at, end);
      at = std::find_if(end, line.end(), in_word);
    }
  }
  return words;
}

std::map<std::string, Words> index_sources(const fs::path& root) {
  std::map<std::string, Words> sources;
  for (const char* place : {"impl/adv_api/tiling", "impl/utils/tiling", "impl/adv_api/detail"}) {
    std::error_code absent;
    for (fs::recursive_directory_iterator at(root / place, absent), end; at != end; ++at) {
      if (std::string_view(place).ends_with("detail")) at.disable_recursion_pending();
      if (at->path().extension() == ".cpp") sources[at->path()] = outermost_words(at->path());
    }
  }
  return sources;
}

// "_ZN7AscendC4TileC2Ev" gives AscendC and Tile. The standard library's names give nothing.
std::vector<std::string_view> parts_of_name(std::string_view symbol) {
  const size_t nested = symbol.find('N');
  if (!symbol.starts_with("_Z") || nested > 4) return {};
  symbol.remove_prefix(nested + (symbol.substr(nested).starts_with("NK") ? 2 : 1));
  std::vector<std::string_view> parts;
  for (size_t size = 0;;) {
    const auto [rest, error] = std::from_chars(symbol.begin(), symbol.end(), size);
    if (error != std::errc{}) return parts;
    symbol = {rest, symbol.end()};
    parts.push_back(symbol.substr(0, size));
    symbol.remove_prefix(parts.back().size());
  }
}

std::string library_object(const std::string& source, const Options& user) {
  const CacheEntry entry({"host library", source, data_folder(), file_stamp(clang_path())});
  if (auto found = entry.find()) return found->bytes;
  const Options options{.flags = {"-include", "kiln/vendor/host_symbols.h", "-I",
                                  user.ascendc + "/include/utils/tiling/platform"},
                        .ascendc = user.ascendc};
  const Preprocessed text = preprocess(source, Side::plain_host, options);
  // It runs once for each launch, so compiling it quickly matters more than running it quickly.
  Product object = compile_text(text.bytes, clang_for(Side::host) + Arguments{"-w", "-O0"});
  object.depend_on(text);
  entry.store(object);
  return object.bytes;
}

}  // namespace

Arguments host_library_objects(const Arguments& undefined, const Options& options,
                               const WorkFolder& work) {
  if (options.ascendc.empty()) return {};
  std::map<std::string, Words> unused = index_sources(options.ascendc);
  Arguments link{"-Wl,--start-lib"};
  for (Arguments wanted = undefined; !wanted.empty();) {
    std::vector<std::future<std::string>> jobs;
    for (const std::string& symbol : std::exchange(wanted, {})) {
      const std::vector<std::string_view> parts = parts_of_name(symbol);
      std::erase_if(unused, [&](const auto& source) {
        const bool may_define = parts.size() > 1 && std::ranges::all_of(parts, [&](auto part) {
                                  return source.second.contains(part);
                                });
        if (may_define)
          jobs.push_back(std::async(std::launch::async, library_object, source.first, options));
        return may_define;
      });
    }
    for (auto& job : jobs) {
      const ElfFile object(job.get());
      wanted = wanted + object.undefined_symbols();
      write_file(link.emplace_back(work.file(fmt::format("library{}.o", link.size()))),
                 object.bytes());
    }
  }
  return link + Arguments{"-Wl,--end-lib"};
}

}  // namespace kiln::compiler
