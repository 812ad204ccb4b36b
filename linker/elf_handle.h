#pragma once

#include <libelf.h>

#include <memory>
#include <string>

namespace kiln::linker {

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;

// Null if libelf cannot open the bytes. It may rewrite them, and they must outlive the handle.
inline ElfHandle open_elf(std::string& bytes) {
  elf_version(EV_CURRENT);
  return {elf_memory(bytes.data(), bytes.size()), elf_end};
}

}  // namespace kiln::linker
