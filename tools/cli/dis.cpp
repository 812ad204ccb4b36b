#include <cstdio>

#include "isa/disassembler/disassembler.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "linker/listing.h"
#include "tools/cli/subcommand.h"
#include "tools/host/program.h"

namespace kiln::cli {
namespace {

class Dis : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.output("-o,--output", "FILE", output_, "Write here, not to stdout", Overwrite::sources);
    flags.flag("--reference", reference_, "Print the instruction reference, in place of an image");
    flags.rest(images_);
  }

  int run() override {
    if (images_.size() != (reference_ ? 0U : 1U)) {
      throw InputError("write `kiln dis K.elf` or `kiln dis --reference`");
    }
    const std::string text = reference_
                                 ? isa::instruction_reference()
                                 : linker::disassemble_image(linker::read_image(
                                       read_file(images_[0], host::kMaxImageBytes), images_[0]));
    if (!output_.empty()) {
      write_file(output_, text);
    } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
               std::fflush(stdout) != 0) {
      throw InputError("cannot write to stdout; check for a full disk");
    }
    return kClean;
  }

 private:
  std::vector<std::string> images_;
  std::string output_;
  bool reference_ = false;
};

Dis dis_command;
const Registration dis_registration("dis",
                                    "Disassemble K.elf into source that assembles back to it",
                                    dis_command);

}  // namespace
}  // namespace kiln::cli
