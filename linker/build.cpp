#include "linker/build.h"

#include "isa/assembler/expander.h"
#include "isa/autosync/auto_sync.h"
#include "linker/elf_writer.h"
#include "linker/placement.h"

namespace kiln::linker {

std::string assemble_and_link(const std::string& source, const std::string& path,
                              const AssemblyOptions& options, isa::AutoSync* auto_sync) {
  LinkScript script = load_link_script(options.chip);
  for (size_t i = index_of(Space::ub); i <= index_of(Space::ssbuf); ++i) {
    if (options.buffer_bytes[i] == 0) continue;
    script.memories.find(names_of<Space>()[i])->second.length = options.buffer_bytes[i];
  }
  isa::Diagnostics diagnostics;
  isa::Listing listing =
      isa::expand(source, path, options.defines, options.include_dirs, diagnostics);
  const auto assemble = [&](const isa::Listing& statements) {
    return isa::assemble(
        statements, [&](isa::Program& draft) { return place(draft, script); }, diagnostics);
  };
  if (auto_sync != nullptr) isa::synchronise(listing, assemble, *auto_sync);
  isa::Program program = assemble(listing);
  for (isa::Kernel& kernel : program.kernels) {
    if (kernel.kind == KernelKind::unspecified) kernel.kind = options.cores;
  }
  return write_elf(program);
}

}  // namespace kiln::linker
