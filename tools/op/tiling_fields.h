// Tiling data by the names of its fields, which come from the kernel's own debug information.
#pragma once

#include <optional>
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

// Of the host's own layout, where the kernel has a struct of the same name.
inline constexpr std::string_view kHostLayoutName = "KilnHostTiling";

struct TilingField {
  std::string name;
  std::string value;
};

// The structs that the kernel's GET_TILING_DATA macros read.
std::vector<TilingLayout> tiling_layouts(const linker::Image& image);

// If the host writes a field at one offset and the kernel reads it at another, gives the error.
// The fields are then moved to where the kernel reads them, so that the rest of it can be checked.
std::optional<std::string> reconcile_layouts(const std::vector<TilingLayout>& layouts,
                                             const std::string& name, std::string& data);

// By the layout that fits the data best. Without one, the data is a list of 32-bit words.
std::vector<TilingField> tiling_fields(const std::vector<TilingLayout>& layouts,
                                       std::string_view data);

}  // namespace kiln::op
