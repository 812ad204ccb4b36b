#pragma once

#include "linker/image.h"

namespace kiln::linker {

// Assembly source that gives the same bytes at the same addresses, the same tiles and kernels.
std::string disassemble_image(const ImagePtr& image);

// The words of one range of Image::code.
std::vector<uint32_t> words_of(const Image& image, const AddressRange& range);

}  // namespace kiln::linker
