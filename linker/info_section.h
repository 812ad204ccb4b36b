// The text of .kiln.info, which docs/image.md describes.
#pragma once

#include "isa/assembler/program.h"
#include "linker/image.h"

namespace kiln::linker {

inline constexpr std::string_view kInfoSection = ".kiln.info";

std::string write_info(const isa::Program& program);

// Fills in the language, kernels, tiles and ranges; entries are looked up in image.symbols.
// Throws InputError, without the file's name.
void read_info(std::string_view text, Image& image);

}  // namespace kiln::linker
