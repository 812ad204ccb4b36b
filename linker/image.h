// A linked program, as read from ELF.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "isa/table/program_info.h"

namespace kiln::linker {

// Lies wholly in kCode, kGlobals or kImageGm of linker/memory_map.h.
struct Segment {
  uint64_t address = 0;
  uint64_t bytes = 0;
  std::vector<std::byte> content;  // zeros follow, up to `bytes`
};

struct AddressRange {
  uint64_t begin = 0;
  uint64_t end = 0;
};

struct Symbol {
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool is_function = false;
  Space space = Space::local;  // local for an address that scalar code can use as it is
};

enum class Language : uint8_t { assembly, cpp };

struct Image {
  std::string path;  // for messages
  std::string elf;   // the file's bytes, for debug information
  Language language = Language::assembly;
  bool manual_sync = false;  // C++ that was built without the vendor's automatic ordering
  // The folders of the headers that are not the user's, each with a slash at its end.
  std::vector<std::string> library_roots;
  std::vector<Segment> segments;
  std::vector<AddressRange> code;  // instructions only, without literal pools; sorted
  std::vector<Symbol> symbols;
  std::vector<isa::Kernel> kernels;
  std::vector<isa::Tile> tiles;
  std::vector<isa::NamedRange> ranges;
};

using ImagePtr = std::shared_ptr<const Image>;

// Throws InputError if the bytes are not a well-formed Kiln image.
ImagePtr read_image(std::string elf, const std::string& path);

}  // namespace kiln::linker
