#include <fmt/core.h>

#include "emu/chip/profile.h"
#include "isa/autosync/auto_sync.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "linker/build.h"
#include "linker/image.h"
#include "tools/cli/subcommand.h"
#include "tools/host/options.h"

namespace kiln::cli {
namespace {

class As : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.option("source", "K.s", source_, "The assembly source");
    flags.output("-o,--output", "K.elf", output_, "The image to write; without it, only check");
    flags.option("-D", "NAME[=VALUE]", options_.defines, "Define a symbol");
    flags.option("-I", "DIR", options_.include_dirs, "Look here for .include files");
    flags.option("--chip", "220x|351x|FILE", chip_, "The chip whose buffers the tiles must fit");
    flags.option("--cores", "aic|aiv|mix", cores_, "The core kind of a kernel that declares none");
    flags.flag("--auto-sync", auto_sync_,
               "Insert the flags and barriers that tile instructions need");
    flags.flag("--reorder", job_.reorder,
               "With --auto-sync, move independent tile instructions to overlap the pipes");
    flags.flag("--print", print_, "With --auto-sync, print the result as source");
  }

  int run() override {
    const auto cores = cores_.empty() ? KernelKind::unspecified : parse_name<KernelKind>(cores_);
    if (!cores) throw InputError(fmt::format("--cores takes aic, aiv or mix, not '{}'", cores_));
    if ((print_ || job_.reorder) && !auto_sync_)
      throw InputError("--print and --reorder need --auto-sync");
    const emu::ProfilePtr chip = emu::load_profile(chip_);
    options_.cores = *cores;
    options_.chip = chip->family;
    options_.buffer_bytes = chip->bytes;
    const auto image =
        linker::read_image(linker::assemble_and_link(read_file(source_, kMaxTextFileBytes), source_,
                                                     options_, auto_sync_ ? &job_ : nullptr),
                           source_);
    for (const std::string& note : job_.notes) fmt::print(stderr, "{}\n", note);
    if (print_) fmt::print("{}", job_.source);
    if (!output_.empty()) write_file(output_, image->elf);
    return kClean;
  }

 private:
  std::string source_;
  std::string output_;
  std::string chip_ = host::kDefaultChip;
  std::string cores_;
  bool auto_sync_ = false;
  bool print_ = false;
  isa::AutoSync job_;
  linker::AssemblyOptions options_;
};

As as_command;
const Registration as_registration("as", "Assemble a kernel into an ELF image", as_command);

}  // namespace
}  // namespace kiln::cli
