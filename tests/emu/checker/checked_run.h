#pragma once

#include <string>

#include "emu/checker/checker.h"
#include "emu/machine/machine.h"
#include "linker/build.h"
#include "tools/report/findings.h"

namespace kiln::test {

struct Setup {
  std::string chip = "220x";
  uint32_t blocks = 1;
  emu::Options options = {};
};

// Assembly under the checker. Each launch gets the GM buffers 'g' in x0 and 'h' in x1, and the
// source may use `sync FROM, TO`.
struct CheckedRun {
  static constexpr uint64_t kBufferBytes = 1 << 16;

  explicit CheckedRun(const Setup& setup = {})
      : setup(setup), machine(emu::load_profile(setup.chip), setup.options), checker(machine) {
    machine.attach(checker);
  }

  emu::TaskId launch(const std::string& source, std::vector<emu::TaskId> after = {}) {
    const std::string text =
        ".macro sync a, b; set_flag \\a, \\b, 0; wait_flag \\a, \\b, 0; .endm; " + source +
        "\nret\n";
    linker::AssemblyOptions options;
    options.chip = machine.chip().family;
    return machine.launch(
        {.image = linker::read_image(linker::assemble_and_link(text, "k.s", options), "k.s"),
         .blocks = setup.blocks,
         .arguments = {{.bits = g}, {.bits = h}},
         .after = std::move(after)});
  }

  // Runs, and gives "KIND" or "KIND?" (a warning) for each finding, separated by spaces.
  std::string kinds() {
    machine.run();
    std::string text;
    for (const auto& finding : report::FindingResolver(machine).collect().shown) {
      text += (text.empty() ? "" : " ") + std::string(name_of(finding.kind)) +
              (finding.severity == emu::Severity::warning ? "?" : "");
    }
    return text;
  }

  std::string text() { return report::format_findings(report::FindingResolver(machine).collect()); }
  bool says(const std::string& part) { return text().find(part) != std::string::npos; }

  Setup setup;
  emu::Machine machine;
  emu::Checker checker;
  uint64_t g = machine.allocate("g", kBufferBytes);
  uint64_t h = machine.allocate("h", kBufferBytes);
};

// The kinds found, which must be the same under a few perturbed schedules.
inline std::string kinds_of(const std::string& source, Setup setup = {}) {
  std::string first;
  for (uint64_t seed = 0; seed < 4; ++seed) {
    if (seed != 0) setup.options.seed = seed;
    CheckedRun run(setup);
    run.launch(source);
    const std::string kinds = run.kinds();
    if (seed == 0) first = kinds;
    if (kinds != first) return first + ", but under a seed " + kinds;
  }
  return first;
}

}  // namespace kiln::test
