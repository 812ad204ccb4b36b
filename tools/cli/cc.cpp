#include <fmt/core.h>

#include "emu/chip/profile.h"
#include "tools/cli/subcommand.h"
#include "tools/compiler/program.h"

namespace kiln::cli {
namespace {

class Cc final : public Subcommand {
 public:
  // Order matters among compiler flags, so all of them go to the compiler's own parser.
  void declare(Flags& flags) override { flags.rest(arguments_); }

  int run() override {
    compiler::Command command = compiler::parse_command(arguments_);
    if (!command.chip.empty()) command.options.npu_arch = emu::load_profile(command.chip)->npu_arch;
    fmt::print(stderr, "{}", compiler::run_command(command));
    return kClean;
  }

 private:
  std::vector<std::string> arguments_;
};

Cc cc;
const Registration cc_registration(
    "cc",
    "Compile C++ to an image (-o K.elf) or to a host program. Takes files, --chip, --cores, "
    "--ascendc DIR, and a compiler's -c, -o, -I, -D, -l, -O, -g and others",
    cc);

}  // namespace
}  // namespace kiln::cli
