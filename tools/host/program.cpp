#include "tools/host/program.h"

#include <fmt/core.h>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "linker/build.h"

namespace kiln::host {
namespace {

std::string elf_of(const Program& program, const emu::Profile& chip) {
  const std::string name = lower_case(program.path);
  if (name.ends_with(".s") || name.ends_with(".asm")) {
    return linker::assemble_and_link(
        read_file(program.path, kMaxTextFileBytes), program.path,
        {program.defines, program.include_dirs, chip.family, chip.bytes, program.cores});
  }
  if (name.ends_with(".cpp") || name.ends_with(".asc") || name.ends_with(".cc") ||
      name.ends_with(".cce")) {
    return compiler::compile_image(program.path, compiler_options(program, chip));
  }
  std::string bytes =
      read_file(program.path, name.ends_with(".elf") ? kMaxImageBytes : kMaxTextFileBytes);
  if (name.ends_with(".elf") || bytes.starts_with("\177ELF")) return bytes;
  throw InputError(
      fmt::format("{}: not an ELF image; name assembly .s, C++ .cpp or .asc, and a test case .toml",
                  program.path));
}

}  // namespace

compiler::Options compiler_options(const Program& program, const emu::Profile& chip) {
  return {program.defines, program.include_dirs, chip.npu_arch, program.cores, {},
          program.ascendc, program.optimisation};
}

linker::ImagePtr build_program(const Program& program, const emu::Profile& chip) {
  return linker::read_image(elf_of(program, chip), program.path);
}

linker::ImagePtr ProgramCache::get(const Program& program, const emu::Profile& chip) {
  std::unique_lock table_lock(mutex_);
  Entry& entry = entries_[{program, chip.family, chip.npu_arch, chip.bytes}];
  table_lock.unlock();
  const std::lock_guard entry_lock(entry.building);
  if (!entry.image) entry.image = build_program(program, chip);
  return entry.image;
}

}  // namespace kiln::host
