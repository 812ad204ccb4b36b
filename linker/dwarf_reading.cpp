#include "linker/dwarf_reading.h"

#include <utility>

namespace kiln::linker {

std::string name_of_entry(Dwarf_Die& die) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_name, &attribute));
  return name != nullptr ? name : "";
}

Dwarf_Word number_of(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  return dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &value) == 0 ? value : 0;
}

DebugInfo::DebugInfo(std::string elf)
    : bytes_(std::move(elf)),
      elf_(open_elf(bytes_)),
      dwarf_(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr), dwarf_end) {
  if (!dwarf_) return;
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    if (die.addr == nullptr) continue;  // a kind of unit that libdw does not know
    units_.push_back(die);
    read_functions(die, 0);
  }
}

void DebugInfo::read_functions(Dwarf_Die& scope, int depth) {
  any_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t at = 0;
         tag == DW_TAG_subprogram && (at = dwarf_ranges(&child, at, &base, &begin, &end)) > 0;) {
      functions_.try_emplace(begin, Function{end, child});
    }
    if (tag == DW_TAG_namespace && depth < kMaxScopeDepth) read_functions(child, depth + 1);
    return false;
  });
}

std::vector<Dwarf_Die> DebugInfo::scopes(uint64_t pc) const {
  const auto next = functions_.upper_bound(pc);
  if (next == functions_.begin() || pc >= std::prev(next)->second.end) return {};
  std::vector<Dwarf_Die> chain{std::prev(next)->second.die};
  const auto enter = [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) return false;
    if (dwarf_haspc(&child, pc) != 1) return false;
    chain.push_back(child);
    return true;
  };
  for (Dwarf_Die scope = chain.back(); chain.size() < kMaxScopeDepth && any_child(scope, enter);) {
    scope = chain.back();
  }
  return chain;
}

}  // namespace kiln::linker
