#include "linker/build.h"

#include "isa/assembler/expander.h"
#include "linker/elf_writer.h"
#include "linker/placement.h"

namespace kiln::linker {

std::string assemble_and_link(const std::string& source, const std::string& path,
                              const AssemblyOptions& options) {
  LinkScript script = load_link_script(options.chip);
  for (size_t i = index_of(Space::ub); i <= index_of(Space::ssbuf); ++i) {
    if (options.buffer_bytes[i] == 0) continue;
    script.memories.find(names_of<Space>()[i])->second.length = options.buffer_bytes[i];
  }
  isa::Diagnostics diagnostics;
  const isa::Listing listing =
      isa::expand(source, path, options.defines, options.include_dirs, diagnostics);
  isa::Program program = isa::assemble(
      listing, [&](isa::Program& draft) { return place(draft, script); }, std::move(diagnostics));
  for (isa::Kernel& kernel : program.kernels) {
    if (kernel.kind == KernelKind::unspecified) kernel.kind = options.cores;
  }
  return write_elf(program);
}

}  // namespace kiln::linker
