// What the readers of an image's DWARF share.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <map>
#include <vector>

#include "linker/elf_handle.h"

namespace kiln::linker {

inline constexpr int kMaxScopeDepth = 256;

// Empty, or 0, if neither the entry nor its abstract origin has the attribute.
std::string name_of_entry(Dwarf_Die& die);
Dwarf_Word number_of(Dwarf_Die& die, unsigned name);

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

class DebugInfo {
 public:
  explicit DebugInfo(std::string elf);

  [[nodiscard]] const std::vector<Dwarf_Die>& units() const { return units_; }
  // The function, blocks and inlined calls that hold the address, outermost first.
  [[nodiscard]] std::vector<Dwarf_Die> scopes(uint64_t pc) const;

 private:
  struct Function {
    uint64_t end;
    Dwarf_Die die;
  };

  void read_functions(Dwarf_Die& scope, int depth);

  std::string bytes_;
  ElfHandle elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::vector<Dwarf_Die> units_;
  std::map<uint64_t, Function> functions_;
};

}  // namespace kiln::linker
