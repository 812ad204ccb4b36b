#include "tests/support/rig.h"

#include "linker/build.h"

namespace kiln::test {

linker::ImagePtr assemble(const std::string& source, const emu::Profile& chip) {
  linker::AssemblyOptions options;
  options.chip = chip.family;
  return linker::read_image(linker::assemble_and_link(source, "test.s", options), "test.s");
}

Rig::Rig(const std::string& chip, const emu::Options& options)
    : machine(emu::load_profile(chip), options) {
  machine.attach(*this);
}

void Rig::launch(const std::string& source, const std::vector<uint64_t>& arguments,
                 uint32_t blocks) {
  emu::Launch launch{.image = assemble(source, machine.chip()), .blocks = blocks};
  for (const uint64_t bits : arguments) launch.arguments.push_back({.bits = bits});
  if (machine.task_count() > 0) launch.after = {static_cast<emu::TaskId>(machine.task_count() - 1)};
  machine.launch(std::move(launch));
}

emu::Stop Rig::run(const std::string& source, const std::vector<uint64_t>& arguments,
                   uint32_t blocks) {
  launch(source, arguments, blocks);
  return machine.run();
}

std::string Rig::findings() {
  std::string text;
  for (const emu::Finding& finding : machine.findings().sorted()) {
    text += std::string(name_of(finding.kind)) + ": " + finding.message + "\n";
  }
  return text;
}

}  // namespace kiln::test
