#include "isa/numbers/convert.h"

namespace kiln {

void convert_array(Type to, std::byte* destination, Type from, const std::byte* source,
                   uint64_t count, Rounding rounding, Overflow overflow) {
  for (uint64_t i = 0; i < count; ++i) {
    store_element(to, destination, i,
                  convert_number(to, from, load_element(from, source, i), rounding, overflow));
  }
}

}  // namespace kiln
