#include "linker/source_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <map>

#include "linker/elf_handle.h"
#include "linker/memory_map.h"

namespace kiln::linker {
namespace {

constexpr int kMaxScopeDepth = 256;

std::string working_folder() {
  char folder[PATH_MAX] = "";
  return getcwd(folder, sizeof folder) != nullptr ? std::string(folder) + "/" : "";
}

std::string name_of_function(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_name, &attribute));
  return name != nullptr ? name : "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr(&die, name, &attribute), &value) == 0 ? value : 0;
}

// Calls visit(child) until it gives true, and says whether it did.
template <class Visit>
bool any_child(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  if (dwarf_child(&parent, &child) != 0) return false;
  do {
    if (visit(child)) return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

// Appends the inlined calls that hold the address, outermost first.
void find_inlined(Dwarf_Die& scope, uint64_t pc, int depth, std::vector<Dwarf_Die>& chain) {
  any_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) return false;
    if (dwarf_haspc(&child, pc) != 1) return false;
    if (tag == DW_TAG_inlined_subroutine) chain.push_back(child);
    if (depth < kMaxScopeDepth) find_inlined(child, pc, depth + 1, chain);
    return true;
  });
}

}  // namespace

struct SourceMap::State {
  struct Function {
    uint64_t end;
    Dwarf_Die die;
  };

  ImagePtr image;
  std::string bytes = image->elf;
  ElfHandle elf = open_elf(bytes);
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf{dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                dwarf_end};
  std::string here = working_folder();
  std::vector<LineRow> rows = {};
  std::map<uint64_t, Function> functions = {};
  std::map<uint64_t, std::vector<SourceFrame>> frames = {};

  // libdw joins names to the folder of the build. Below the working folder they read better
  // without.
  [[nodiscard]] std::string path_of(const char* name) const {
    std::string_view path = name != nullptr ? name : "";
    if (here.size() > 1 && path.starts_with(here)) path.remove_prefix(here.size());
    return std::string(path);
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
      } else if (!rows.empty() && rows.back().end == begin) {
        rows.back().end = end;  // code that the compiler gave to no line
      }
    }
  }

  void read_functions(Dwarf_Die& scope, int depth) {
    any_child(scope, [&](Dwarf_Die& child) {
      const int tag = dwarf_tag(&child);
      Dwarf_Addr base = 0, begin = 0, end = 0;
      for (ptrdiff_t at = 0;
           tag == DW_TAG_subprogram && (at = dwarf_ranges(&child, at, &base, &begin, &end)) > 0;) {
        functions.try_emplace(begin, Function{end, child});
      }
      if (tag == DW_TAG_namespace && depth < kMaxScopeDepth) read_functions(child, depth + 1);
      return false;
    });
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
    const auto next = functions.upper_bound(pc);
    if (next != functions.begin() && pc < std::prev(next)->second.end) {
      Dwarf_Die& function = std::prev(next)->second.die;
      std::vector<Dwarf_Die> chain;
      find_inlined(function, pc, 0, chain);
      for (auto call = chain.rbegin(); call != chain.rend(); ++call) {
        result.back().function = name_of_function(*call);
        result.push_back(caller_of(*call));
      }
      result.back().function = name_of_function(function);
    }
    if (result.back().function.empty()) result.back().function = symbol_before(pc);
    return result;
  }
};

SourceMap::SourceMap(ImagePtr image) : state_(new State{std::move(image)}) {
  if (!state_->dwarf) return;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(state_->dwarf.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    if (die.addr == nullptr) continue;  // a kind of unit that libdw does not know
    state_->read_lines(die);
    state_->read_functions(die, 0);
  }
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
