#include <algorithm>
#include <cmath>
#include <cstring>
#include <memory>

#include "emu/compute/arithmetic.h"
#include "emu/compute/float_kernels.h"

namespace kiln::emu::vector {
namespace {

constexpr uint64_t kBatchElements = 4096;

Binary combiner_of(Reduction reduction) {
  constexpr Binary kCombiners[] = {Binary::add, Binary::max, Binary::min, Binary::mul};
  return kCombiners[index_of(reduction)];
}

// Each level halves every group at once. `scratch` has room for twice the input.
void reduce_batch(Binary combine, Type type, std::byte* out, const std::byte* in, uint64_t groups,
                  uint64_t size, std::byte* scratch, Mode mode) {
  const uint64_t width = bytes_of(type);
  std::byte* level = scratch;
  std::byte* even = scratch + groups * size * width;
  std::byte* odd = even + groups * size / 2 * width;
  for (; size > 1; size = (size + 1) / 2, in = level) {
    const uint64_t pairs = size / 2;
    if (size % 2 == 0) {
      split_pairs(width, even, odd, in, groups * pairs);
      binary(combine, type, level, even, odd, groups * pairs, mode);
      continue;
    }
    for (uint64_t g = 0; g < groups; ++g) {
      split_pairs(width, even + g * pairs * width, odd + g * pairs * width, in + g * size * width,
                  pairs);
    }
    binary(combine, type, even, even, odd, groups * pairs, mode);
    for (uint64_t g = 0; g < groups; ++g) {
      const uint64_t last = load_element(type, in, g * size + size - 1);
      std::memcpy(level + g * (pairs + 1) * width, even + g * pairs * width, pairs * width);
      store_element(type, level, g * (pairs + 1) + pairs, last);
    }
  }
  std::memmove(out, in, groups * width);
}

}  // namespace

uint64_t identity_of(Reduction reduction, Type type) {
  constexpr double kIdentities[] = {0, -HUGE_VAL, HUGE_VAL, 1};
  return encode_number(type, kIdentities[index_of(reduction)]);
}

void reduce_groups(Reduction reduction, Type type, std::byte* out, const std::byte* in,
                   uint64_t groups, uint64_t group_size, Mode mode) {
  if (group_size == 0) return fill(type, out, identity_of(reduction, type), groups);
  const uint64_t batch = std::min(groups, std::max<uint64_t>(1, kBatchElements / group_size));
  const auto scratch =
      std::make_unique_for_overwrite<std::byte[]>(2 * bytes_of(type, batch * group_size));
  for (uint64_t done = 0; done < groups; done += batch) {
    reduce_batch(combiner_of(reduction), type, out + bytes_of(type, done),
                 in + bytes_of(type, done * group_size), std::min(batch, groups - done), group_size,
                 scratch.get(), mode);
  }
}

uint64_t reduce(Reduction reduction, Type type, const std::byte* in, uint64_t count, Mode mode) {
  std::byte result[8] = {};
  reduce_groups(reduction, type, result, in, 1, count, mode);
  return load_element(type, result, 0);
}

uint64_t index_of_extreme(Reduction reduction, Type type, const std::byte* in, uint64_t count) {
  const uint64_t extreme = reduce(reduction, type, in, count);
  const double value = decode_number(type, extreme);
  // Zeros and NaNs have several encodings.
  const bool by_value = is_float(type) && (value == 0 || std::isnan(value));
  for (uint64_t i = 0; i < count; ++i) {
    const uint64_t bits = load_element(type, in, i);
    if (bits == extreme) return i;
    if (!by_value) continue;
    const double other = decode_number(type, bits);
    if (other == value || std::isnan(other)) return i;
  }
  return 0;
}

}  // namespace kiln::emu::vector
