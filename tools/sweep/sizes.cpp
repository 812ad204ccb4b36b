#include "tools/sweep/sizes.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/cases/operator_tensors.h"

namespace kiln::sweep {
namespace {

constexpr uint64_t kMaxSize = uint64_t{1} << 32;

bool is_prime(uint64_t number) {
  for (uint64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return number >= 2;
}

}  // namespace

bool Dimension::takes(uint64_t size) const {
  return listed.empty() ? size >= least && size <= most : listed.contains(size);
}

uint64_t Dimension::at_least(uint64_t size) const {
  size = std::clamp(size, least, most);
  return listed.empty() ? size : *listed.lower_bound(size);
}

Sizes Dimension::around(uint64_t size) const {
  Sizes sizes;
  for (const uint64_t near : {size - 1, size, size + 1}) {
    if (takes(near)) sizes.insert(near);
  }
  return sizes;
}

Dimension parse_dimension(const std::string& text) {
  const auto [name, sizes] = cases::name_and_value("--sweep", text);
  const auto size_of = [&](std::string_view digits) {
    const std::optional<uint64_t> size = parse_whole<uint64_t>(trim(digits));
    if (size && *size <= kMaxSize) return *size;
    throw InputError(
        fmt::format("--sweep {}: '{}' is not a size up to {}; write a range like N=1..4096, or a "
                    "list like N=16,48",
                    text, digits, kMaxSize));
  };
  if (const size_t dots = sizes.find(".."); dots != sizes.npos) {
    const Dimension range{name, size_of(sizes.substr(0, dots)), size_of(sizes.substr(dots + 2))};
    if (range.least > range.most)
      throw InputError(fmt::format("--sweep {}: write the smaller size first", text));
    return range;
  }
  Sizes listed;
  for (const std::string_view digits : split(sizes, ',')) listed.insert(size_of(digits));
  if (listed.empty()) size_of(sizes);
  return {name, *listed.begin(), *listed.rbegin(), listed};
}

Sizes telling_sizes(const Dimension& dimension, unsigned ai_cores) {
  if (!dimension.listed.empty()) return dimension.listed;
  Sizes sizes{dimension.least, dimension.most};
  for (uint64_t power = 1; power <= dimension.most + 1; power *= 2)
    sizes.merge(dimension.around(power));
  for (const uint64_t cores : {ai_cores, 2 * ai_cores, 4 * ai_cores})
    sizes.merge(dimension.around(cores));
  for (const uint64_t start : {uint64_t{13}, uint64_t{1000}, dimension.most}) {
    uint64_t prime = start;
    while (prime > 0 && !is_prime(prime)) --prime;
    if (dimension.takes(prime)) sizes.insert(prime);
  }
  return sizes;
}

}  // namespace kiln::sweep
