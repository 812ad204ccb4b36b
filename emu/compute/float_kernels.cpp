#include "emu/compute/float_kernels.h"

#include <array>
#include <cstring>
#include <utility>

#include "isa/numbers/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "emu/compute/float_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "emu/compute/float_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::emu::vector::HWY_NAMESPACE {
namespace {

template <Kernel kKernel>
void loop(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c,
          uint64_t count) {
  for (uint64_t i = 0; i < count; i += kLanes) {
    store(evaluate<kKernel>(load(a, i), load(b, i), load(c, i)), out, i);
  }
}

template <size_t... kKernels>
constexpr auto loops(std::index_sequence<kKernels...>) {
  return std::array{loop<static_cast<Kernel>(kKernels)>...};
}

void kernel_loop(Kernel kernel, std::byte* out, const std::byte* a, const std::byte* b,
                 const std::byte* c, uint64_t count) {
  static constexpr auto kLoops = loops(std::make_index_sequence<index_of(Kernel::flush) + 1>());
  kLoops[index_of(kernel)](out, a, b, c, count);
}

template <Kernel kKernel>
void loop_with_scalar(std::byte* out, const std::byte* a, float b, uint64_t count) {
  for (uint64_t i = 0; i < count; i += kLanes) {
    store(evaluate<kKernel>(load(a, i), splat(b), splat(b)), out, i);
  }
}

template <size_t... kKernels>
constexpr auto loops_with_scalar(std::index_sequence<kKernels...>) {
  return std::array{loop_with_scalar<static_cast<Kernel>(index_of(Kernel::add) + kKernels)>...};
}

void scalar_loop(Kernel kernel, std::byte* out, const std::byte* a, float b, uint64_t count) {
  static constexpr auto kLoops = loops_with_scalar(
      std::make_index_sequence<index_of(Kernel::multiply_add) - index_of(Kernel::add)>());
  kLoops[index_of(kernel) - index_of(Kernel::add)](out, a, b, count);
}

void compare_loop(Comparison comparison, std::byte* mask, const std::byte* first,
                  const std::byte* second, uint64_t count) {
  const bool swapped = comparison == Comparison::gt || comparison == Comparison::ge;
  const bool equality = comparison == Comparison::eq || comparison == Comparison::ne;
  const bool strict = comparison == Comparison::lt || comparison == Comparison::gt;
  for (uint64_t start = 0; start < count; start += kKernelLanes) {
    uint64_t bits = 0;
    for (uint64_t i = 0; i < kKernelLanes; i += kLanes) {
      const Vector a = load(swapped ? second : first, start + i);
      const Vector b = load(swapped ? first : second, start + i);
      uint8_t part[8] = {};
      hn::StoreMaskBits(Floats(),
                        equality ? hn::Eq(a, b)
                        : strict ? hn::Lt(a, b)
                                 : hn::Le(a, b),
                        part);
      bits |= (part[0] | uint64_t{part[1]} << 8) << i;
    }
    if (comparison == Comparison::ne) bits = ~bits;
    std::memcpy(mask + start / 8, &bits, kKernelLanes / 8);
  }
}

// Gives the number of pairs done.
uint64_t split_word_pairs([[maybe_unused]] std::byte* even, [[maybe_unused]] std::byte* odd,
                          [[maybe_unused]] const std::byte* in, [[maybe_unused]] uint64_t pairs) {
  uint64_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  for (; i + kLanes <= pairs; i += kLanes) {
    const Vector low = load(in, 2 * i);
    const Vector high = load(in, 2 * i + kLanes);
    store(hn::ConcatEven(Floats(), high, low), even, i);
    store(hn::ConcatOdd(Floats(), high, low), odd, i);
  }
#endif
  return i;
}

}  // namespace
}  // namespace kiln::emu::vector::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::emu::vector {

HWY_EXPORT(kernel_loop);
HWY_EXPORT(scalar_loop);
HWY_EXPORT(compare_loop);
HWY_EXPORT(split_word_pairs);

void run_kernel(Kernel kernel, std::byte* out, const std::byte* a, const std::byte* b,
                const std::byte* c, uint64_t count) {
  HWY_DYNAMIC_DISPATCH(kernel_loop)(kernel, out, a, b, c, count);
}

void run_kernel_with_scalar(Kernel kernel, std::byte* out, const std::byte* a, float b,
                            uint64_t count) {
  HWY_DYNAMIC_DISPATCH(scalar_loop)(kernel, out, a, b, count);
}

void compare_floats(Comparison comparison, std::byte* mask, const std::byte* a, const std::byte* b,
                    uint64_t count) {
  HWY_DYNAMIC_DISPATCH(compare_loop)(comparison, mask, a, b, count);
}

void split_pairs(uint64_t element_bytes, std::byte* even, std::byte* odd, const std::byte* in,
                 uint64_t pairs) {
  const auto split_from = [&]<class Word>(uint64_t first, Word) {
    for (uint64_t i = first; i < pairs; ++i) {
      std::memmove(odd + i * sizeof(Word), in + (2 * i + 1) * sizeof(Word), sizeof(Word));
      std::memmove(even + i * sizeof(Word), in + 2 * i * sizeof(Word), sizeof(Word));
    }
  };
  switch (element_bytes) {
    case 1:
      return split_from(0, uint8_t{});
    case 2:
      return split_from(0, uint16_t{});
    case 4:
      return split_from(HWY_DYNAMIC_DISPATCH(split_word_pairs)(even, odd, in, pairs), uint32_t{});
    default:
      return split_from(0, uint64_t{});
  }
}

}  // namespace kiln::emu::vector
#endif
