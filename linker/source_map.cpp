#include "linker/source_map.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <filesystem>
#include <map>

#include "linker/dwarf_reading.h"
#include "linker/memory_map.h"

namespace kiln::linker {
namespace {

std::string working_folder() {
  char folder[PATH_MAX] = "";
  return getcwd(folder, sizeof folder) != nullptr ? std::string(folder) + "/" : "";
}

bool lies_in_library(const Image& image, const std::string& path) {
  if (!image.library_roots.empty()) {
    return std::ranges::any_of(image.library_roots,
                               [&](const auto& root) { return path.starts_with(root); });
  }
  // Assembly and the images of release 1.0 have no roots. That release went by these pieces.
  constexpr const char* kMarks[] = {"firmware/include/", "kiln/include/", "include/pto/",
                                    "/usr/include/",     "/lib/clang/",   "<kiln"};
  return std::ranges::any_of(
      kMarks, [&](const char* mark) { return path.find(mark) != std::string::npos; });
}

}  // namespace

struct SourceMap::State {
  ImagePtr image;
  DebugInfo info{image->elf};
  std::string here = working_folder();
  std::vector<LineRow> rows = {};
  std::map<uint64_t, std::vector<SourceFrame>> frames = {};
  std::map<std::string, bool> library_files = {};

  // libdw joins names to the folder of the build. Below the working folder they read better
  // without.
  [[nodiscard]] std::string path_of(const char* name) const {
    std::string_view path = name != nullptr ? name : "";
    if (here.size() > 1 && path.starts_with(here)) path.remove_prefix(here.size());
    return std::string(path);
  }

  // Of a name as path_of gives it.
  bool is_library(const std::string& name) {
    const auto [known, is_new] = library_files.try_emplace(name);
    if (is_new)
      known->second =
          lies_in_library(*image, (std::filesystem::path(here) / name).lexically_normal());
    return known->second;
  }

  void read_lines(Dwarf_Die& unit) {
    Dwarf_Lines* table = nullptr;
    size_t count = 0;
    if (dwarf_getsrclines(&unit, &table, &count) != 0) return;
    for (size_t i = 0; i + 1 < count; ++i) {
      Dwarf_Line* entry = dwarf_onesrcline(table, i);
      Dwarf_Addr begin = 0, end = 0;
      int line = 0;
      bool last = false;
      dwarf_lineaddr(entry, &begin);
      dwarf_lineaddr(dwarf_onesrcline(table, i + 1), &end);
      dwarf_lineno(entry, &line);
      dwarf_lineendsequence(entry, &last);
      if (last || end <= begin || !memory_map::kCode.contains(begin)) continue;
      if (line > 0) {
        rows.push_back({begin, end, path_of(dwarf_linesrc(entry, nullptr, nullptr)),
                        static_cast<unsigned>(line)});
        rows.back().library = is_library(rows.back().file);
        int column = 0;
        dwarf_linecol(entry, &column);
        rows.back().typed_gm = column == kTypedGmColumn;
      } else if (!rows.empty() && rows.back().end == begin) {
        rows.back().end = end;  // code that the compiler gave to no line
      }
    }
  }

  [[nodiscard]] std::string symbol_before(uint64_t pc) const {
    const Symbol* best = nullptr;
    for (const Symbol& symbol : image->symbols) {
      if (symbol.is_function && symbol.address <= pc &&
          (best == nullptr || symbol.address > best->address)) {
        best = &symbol;
      }
    }
    return best != nullptr ? best->name : "";
  }

  [[nodiscard]] SourceFrame caller_of(Dwarf_Die& inlined) const {
    Dwarf_Die unit;
    Dwarf_Files* files = nullptr;
    const bool known = dwarf_diecu(&inlined, &unit, nullptr, nullptr) != nullptr &&
                       dwarf_getsrcfiles(&unit, &files, nullptr) == 0;
    return {
        path_of(known ? dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), nullptr, nullptr)
                      : nullptr),
        static_cast<unsigned>(number_of(inlined, DW_AT_call_line)), ""};
  }

  std::vector<SourceFrame> look_up(uint64_t pc) {
    const auto after = std::ranges::upper_bound(rows, pc, {}, &LineRow::address);
    if (after == rows.begin() || std::prev(after)->end <= pc) return {};
    std::vector<SourceFrame> result{{std::prev(after)->file, std::prev(after)->line, ""}};
    std::vector<Dwarf_Die> scopes = info.scopes(pc);
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      if (dwarf_tag(&*scope) == DW_TAG_lexical_block) continue;
      result.back().function = name_of_entry(*scope);
      if (dwarf_tag(&*scope) == DW_TAG_inlined_subroutine) result.push_back(caller_of(*scope));
    }
    if (result.back().function.empty()) result.back().function = symbol_before(pc);
    for (SourceFrame& frame : result) frame.library = is_library(frame.file);
    return result;
  }
};

SourceMap::SourceMap(ImagePtr image) : state_(new State{std::move(image)}) {
  for (Dwarf_Die unit : state_->info.units()) state_->read_lines(unit);
  std::ranges::stable_sort(state_->rows, {}, &LineRow::address);
}

SourceMap::~SourceMap() = default;

const std::vector<SourceFrame>& SourceMap::frames(uint64_t pc) const {
  const auto [entry, is_new] = state_->frames.try_emplace(pc);
  if (is_new) entry->second = state_->look_up(pc);
  return entry->second;
}

const std::vector<LineRow>& SourceMap::lines() const { return state_->rows; }

}  // namespace kiln::linker
