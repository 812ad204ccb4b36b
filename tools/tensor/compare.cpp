#include "tools/tensor/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "isa/numbers/numbers.h"
#include "isa/support/error.h"

namespace kiln::tensor {
namespace {

constexpr size_t kWorstKept = 5;

bool is_wider_float(const TensorFile& file, Type type) {
  const auto& header = file.header();
  return header && header->kind == 'f' && is_float(type) && header->item_bytes > bytes_of(type);
}

// For values whose bits differ.
double distance(Type type, uint64_t got_bits, uint64_t golden_bits, double got, double golden) {
  if (is_integer(type) && bits_of(type) == 64) {
    const uint64_t bias = is_unsigned(type) ? 0 : uint64_t{1} << 63;
    const uint64_t a = got_bits ^ bias;
    const uint64_t b = golden_bits ^ bias;
    return static_cast<double>(a > b ? a - b : b - a);
  }
  if (std::isnan(got) && std::isnan(golden)) return 0;
  return std::isfinite(got) && std::isfinite(golden) ? std::abs(got - golden) : INFINITY;
}

void keep_if_among_worst(std::vector<Comparison::Element>& worst,
                         const Comparison::Element& element) {
  const auto place = std::ranges::find_if(
      worst, [&](const Comparison::Element& kept) { return kept.error < element.error; });
  if (place == worst.end() && worst.size() == kWorstKept) return;
  worst.insert(place, element);
  if (worst.size() > kWorstKept) worst.pop_back();
}

}  // namespace

Tolerance choose_tolerance(Type type, std::optional<double> rtol, std::optional<double> atol) {
  for (const double value : {rtol.value_or(0), atol.value_or(0)}) {
    if (!(value >= 0) || std::isinf(value)) {
      throw InputError(fmt::format("rtol and atol are finite numbers from 0 up, not {}", value));
    }
  }
  if (rtol || atol) return {rtol.value_or(0), atol.value_or(0)};
  const double usual = type == Type::f32    ? 1e-5
                       : type == Type::f16  ? 1e-3
                       : type == Type::bf16 ? 8e-3
                                            : 0;
  return {usual, usual};
}

void encode(const Spec& spec, std::span<const double> numbers, std::span<std::byte> destination) {
  const Type type = spec.element_type();
  const uint64_t count = spec.elements();
  uint64_t bits = 0;
  for (uint64_t i = 0; i < count; ++i) {
    if (i < numbers.size()) bits = encode_number(type, numbers[i]);
    store_element(type, destination.data(), spec.position(i), bits);
  }
}

std::vector<double> decode(const Spec& spec, std::span<const std::byte> content) {
  const Type type = spec.element_type();
  std::vector<double> numbers(spec.elements());
  for (uint64_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = decode_number(type, load_element(type, content.data(), spec.position(i)));
  }
  return numbers;
}

void require_golden(const TensorFile& file, const Spec& spec) {
  if (is_wider_float(file, spec.type)) {
    file.require_shape(spec);
  } else {
    file.require(spec);
  }
}

Golden read_golden(const TensorFile& file, const Spec& spec) {
  require_golden(file, spec);
  Golden golden{std::vector<std::byte>(spec.bytes())};
  if (is_wider_float(file, spec.type)) {
    encode(spec, file.read_numbers(spec.type), golden.content);
  } else {
    file.read(golden.content);
  }
  return golden;
}

Comparison compare(const Spec& spec, std::span<const std::byte> got, const Golden& golden,
                   Tolerance tolerance) {
  const Type type = spec.element_type();
  const uint64_t count = spec.elements();
  Comparison result;
  result.tolerance = tolerance;
  double total_error = 0;
  uint64_t infinite_errors = 0;
  for (uint64_t i = 0; i < count; ++i) {
    if (!golden.compared.empty() && !golden.compared[i]) continue;
    ++result.compared;
    const uint64_t position = spec.position(i);
    const uint64_t got_bits = load_element(type, got.data(), position);
    const uint64_t golden_bits = load_element(type, golden.content.data(), position);
    if (got_bits == golden_bits) continue;
    Comparison::Element element{i, decode_number(type, got_bits), decode_number(type, golden_bits)};
    element.error = distance(type, got_bits, golden_bits, element.got, element.golden);
    const double size = std::abs(element.golden);
    const bool finite = std::isfinite(element.error);
    result.max_error = std::max(result.max_error, element.error);
    if (size > 0 && finite) {
      result.max_relative_error = std::max(result.max_relative_error, element.error / size);
    }
    total_error += finite ? element.error : 0;
    infinite_errors += finite ? 0 : 1;
    if (element.error == 0) continue;
    if (finite && element.error <= tolerance.atol + tolerance.rtol * size) continue;
    if (result.wrong++ == 0) result.first = element;
    keep_if_among_worst(result.worst, element);
  }
  if (result.compared > infinite_errors) {
    result.mean_error = total_error / static_cast<double>(result.compared - infinite_errors);
  }
  return result;
}

}  // namespace kiln::tensor
