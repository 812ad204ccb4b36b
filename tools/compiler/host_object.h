// Object files for the host, each with its kernels' image inside.
//
// A source whose device code needs another source's cannot have its image yet. Its object then
// carries the cores' objects instead, as do those that export device functions, and the image is
// made when the program is linked.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/compiler/command.h"
#include "tools/compiler/elf_file.h"

namespace kiln::compiler {

Product host_object(const Input& source, const Command& command);

// Makes the images that the program's objects, merged into `all`, still lack. Gives the object
// files that hold them, which are in `work`.
Arguments link_deferred_images(const ElfFile& all, const WorkFolder& work, std::string& warnings);

}  // namespace kiln::compiler
