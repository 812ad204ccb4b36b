// Tiling data by the names of its fields, which come from the kernel's own debug information.
#pragma once

#include <string>
#include <vector>

#include "isa/types/types.h"
#include "linker/image.h"

namespace kiln::op {

// A struct, flattened.
struct TilingLayout {
  struct Field {
    std::string name;  // like "matmul.baseM"
    uint64_t offset = 0;
    Type type = Type::none;  // none for double
    uint64_t count = 1;
    bool is_array = false;
  };

  std::string name;
  uint64_t bytes = 0;
  std::vector<Field> fields = {};
};

struct TilingField {
  std::string name;
  std::string value;
};

// The structs that the kernel's GET_TILING_DATA macros read.
std::vector<TilingLayout> tiling_layouts(const linker::Image& image);

// By the layout that fits the data best. Without one, the data is a list of 32-bit words.
std::vector<TilingField> tiling_fields(const std::vector<TilingLayout>& layouts,
                                       std::string_view data);

}  // namespace kiln::op
