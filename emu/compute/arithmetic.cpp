#include "emu/compute/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "emu/compute/element.h"
#include "emu/compute/float_kernels.h"
#include "isa/numbers/convert.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::vector {
namespace {

constexpr uint64_t kChunk = 512;  // elements widened at a time; three operands stay in L1

// One operand of a kernel, served chunk by chunk as f32 in whole vectors.
class FloatOperand {
 public:
  FloatOperand(Type type, Input input, uint64_t count) : type_(type), array_(input.array) {
    if (array_ != nullptr) return;
    fill(Type::f32, buffer_, convert_number(Type::f32, type, input.bits),
         std::min(kChunk, round_up(count, kKernelLanes)));
  }

  const std::byte* chunk(uint64_t first, uint64_t count) {
    if (array_ == nullptr) return buffer_;
    const std::byte* start = array_ + bytes_of(type_, first);
    if (type_ == Type::f32 && count % kKernelLanes == 0) return start;
    convert_array(Type::f32, buffer_, type_, start, count);
    std::memset(buffer_ + count * 4, 0, (round_up(count, kKernelLanes) - count) * 4);
    return buffer_;
  }

  const std::byte* flushed(const std::byte* values, const std::byte* limit, uint64_t count) {
    run_kernel(Kernel::flush, buffer_, values, limit, limit, count);
    return buffer_;
  }

 private:
  Type type_;
  const std::byte* array_;
  alignas(64) std::byte buffer_[kChunk * 4];
};

// These pass on one of their operands, so they have nothing to saturate.
bool selects(Kernel kernel) {
  return kernel <= Kernel::relu || kernel == Kernel::max || kernel == Kernel::min;
}

// `operands` tells how many of a, b and c the kernel uses.
void run_floats(Kernel kernel, Type type, std::byte* out, unsigned operands, Input a, Input b,
                Input c, uint64_t count, Mode mode) {
  const bool flushes =
      mode.flush_subnormals &&
      (kernel == Kernel::div || (kernel >= Kernel::exp && kernel <= Kernel::reciprocal));
  const bool direct = type == Type::f32 && !flushes;
  if (direct && a.array != nullptr && b.array != nullptr && c.array != nullptr &&
      count % kKernelLanes == 0) {
    return run_kernel(kernel, out, a.array, b.array, c.array, count);
  }
  if (direct && operands == 2 && a.array != nullptr && b.array == nullptr &&
      count % kKernelLanes == 0) {
    const auto value = std::bit_cast<float>(static_cast<uint32_t>(b.bits));
    return run_kernel_with_scalar(kernel, out, a.array, value, count);
  }
  const Overflow overflow = type == Type::f32 || selects(kernel) ? Overflow::ieee : mode.overflow;
  FloatOperand first(type, a, count);
  FloatOperand second(type, b, operands > 1 ? count : 0);
  FloatOperand third(type, c, operands > 2 ? count : 0);
  alignas(64) std::byte limit[kChunk * 4];
  alignas(64) std::byte result[kChunk * 4];
  if (flushes) {
    fill(Type::f32, limit, std::bit_cast<uint32_t>(smallest_normal(type)),
         std::min(kChunk, round_up(count, kKernelLanes)));
  }
  for (uint64_t done = 0; done < count; done += kChunk) {
    const uint64_t part = std::min(kChunk, count - done);
    const uint64_t padded = round_up(part, kKernelLanes);
    const std::byte* x = first.chunk(done, part);
    const std::byte* y = operands > 1 ? second.chunk(done, part) : x;
    const std::byte* z = operands > 2 ? third.chunk(done, part) : x;
    if (direct && part == padded) {
      run_kernel(kernel, out + done * 4, x, y, z, part);
      continue;
    }
    if (flushes) x = first.flushed(x, limit, padded);
    if (flushes && operands > 1) y = second.flushed(y, limit, padded);
    run_kernel(kernel, result, x, y, z, padded);
    if (flushes) run_kernel(Kernel::flush, result, result, limit, limit, padded);
    convert_array(type, out + bytes_of(type, done), Type::f32, result, part, Rounding::nearest_even,
                  overflow);
  }
}

std::optional<Kernel> kernel_of(Unary operation) {
  switch (operation) {
    case Unary::abs:
      return Kernel::abs;
    case Unary::neg:
      return Kernel::neg;
    case Unary::relu:
      return Kernel::relu;
    case Unary::exp:
      return Kernel::exp;
    case Unary::sqrt:
      return Kernel::sqrt;
    case Unary::rsqrt:
      return Kernel::rsqrt;
    case Unary::reciprocal:
      return Kernel::reciprocal;
    default:
      return std::nullopt;
  }
}

std::optional<Kernel> kernel_of(Binary operation) {
  static_assert(index_of(Kernel::leaky_relu) - index_of(Kernel::add) ==
                index_of(Binary::leaky_relu));
  if (operation > Binary::leaky_relu) return std::nullopt;
  return static_cast<Kernel>(index_of(Kernel::add) + index_of(operation));
}

template <class Compute>
void each_element(Type type, std::byte* out, uint64_t count, Compute compute) {
  for (uint64_t i = 0; i < count; ++i) store_element(type, out, i, compute(i));
}

uint64_t repeated_in_word(Type type, uint64_t bits) {
  uint64_t word = bits & low_mask(bits_of(type));
  for (unsigned width = bits_of(type); width < 64; width *= 2) word |= word << width;
  return word;
}

void run_bitwise(Binary operation, Type type, std::byte* out, Input a, Input b, uint64_t count) {
  const auto combine = [&](uint64_t x, uint64_t y) {
    return operation == Binary::bit_and ? x & y : operation == Binary::bit_or ? x | y : x ^ y;
  };
  const uint64_t per_word = 64 / bits_of(type);
  uint64_t x = repeated_in_word(type, a.bits);
  uint64_t y = repeated_in_word(type, b.bits);
  for (uint64_t at = 0; at < count / per_word * sizeof x; at += sizeof x) {
    if (a.array != nullptr) std::memcpy(&x, a.array + at, sizeof x);
    if (b.array != nullptr) std::memcpy(&y, b.array + at, sizeof y);
    const uint64_t word = combine(x, y);
    std::memcpy(out + at, &word, sizeof word);
  }
  for (uint64_t i = count / per_word * per_word; i < count; ++i) {
    store_element(type, out, i, combine(element_of(type, a, i), element_of(type, b, i)));
  }
}

}  // namespace

bool supports(Unary operation, Type type) {
  return type != Type::none && (operation <= Unary::bit_not || is_float(type));
}

bool supports(Binary operation, Type type) {
  if (operation == Binary::pow) return is_float(type);
  return operation >= Binary::shift_left ? is_integer(type) : type != Type::none;
}

void unary(Unary operation, Type type, std::byte* out, const std::byte* in, uint64_t count,
           Mode mode) {
  if (!supports(operation, type)) throw std::logic_error("no such vector operation on this type");
  if (operation == Unary::bit_not) {
    return binary(Binary::bit_xor, type, out, in, Input::scalar(~uint64_t{0}), count);
  }
  if (const auto kernel = kernel_of(operation); kernel && is_float(type)) {
    return run_floats(*kernel, type, out, 1, in, in, in, count, mode);
  }
  const auto compute = is_float(type) ? float_logarithm : integer_unary;
  each_element(type, out, count, [&](uint64_t i) {
    return compute(operation, type, load_element(type, in, i), mode);
  });
}

void binary(Binary operation, Type type, std::byte* out, Input a, Input b, uint64_t count,
            Mode mode) {
  if (!supports(operation, type)) throw std::logic_error("no such vector operation on this type");
  if (operation >= Binary::bit_and && operation <= Binary::bit_xor) {
    return run_bitwise(operation, type, out, a, b, count);
  }
  if (const auto kernel = kernel_of(operation); kernel && is_float(type)) {
    return run_floats(*kernel, type, out, 2, a, b, a, count, mode);
  }
  const auto compute = is_float(type) ? float_binary : integer_binary;
  each_element(type, out, count, [&](uint64_t i) {
    return compute(operation, type, element_of(type, a, i), element_of(type, b, i), mode);
  });
}

void multiply_add(Type type, std::byte* out, Input a, Input b, Input c, uint64_t count, Mode mode) {
  if (type == Type::f32 || type == Type::f16) {
    const Kernel kernel = type == Type::f32 ? Kernel::multiply_add : Kernel::multiply_add_odd;
    return run_floats(kernel, type, out, 3, a, b, c, count, mode);
  }
  const auto compute = is_float(type) ? float_multiply_add : integer_multiply_add;
  each_element(type, out, count, [&](uint64_t i) {
    return compute(type, element_of(type, a, i), element_of(type, b, i), element_of(type, c, i),
                   mode);
  });
}

void fill(Type type, std::byte* out, uint64_t bits, uint64_t count) {
  const uint64_t word = repeated_in_word(type, bits);
  const uint64_t pattern[] = {word, word, word, word, word, word, word, word};
  const uint64_t bytes = count * bits_of(type) / 8;
  uint64_t done = 0;
  for (; done + sizeof pattern <= bytes; done += sizeof pattern) {
    std::memcpy(out + done, pattern, sizeof pattern);
  }
  if (done < bytes) std::memcpy(out + done, pattern, bytes - done);
  if (bytes < bytes_of(type, count)) store_element(type, out, count - 1, bits);
}

void compare(Comparison comparison, Type type, std::byte* mask, Input a, Input b, uint64_t count) {
  FloatOperand first(type, a, is_float(type) ? count : 0);
  FloatOperand second(type, b, is_float(type) ? count : 0);
  for (uint64_t done = 0; done < count; done += kChunk) {
    const uint64_t part = std::min(kChunk, count - done);
    std::byte bits[kChunk / 8] = {};
    if (is_float(type)) {
      compare_floats(comparison, bits, first.chunk(done, part), second.chunk(done, part),
                     round_up(part, kKernelLanes));
      if (part % 8 != 0) bits[part / 8] &= static_cast<std::byte>(low_mask(part % 8));
    } else {
      for (uint64_t i = 0; i < part; ++i) {
        const bool holds = integer_compare(comparison, type, element_of(type, a, done + i),
                                           element_of(type, b, done + i));
        bits[i / 8] |= static_cast<std::byte>(holds) << (i % 8);
      }
    }
    std::memcpy(mask + done / 8, bits, ceil_div(part, 8));
  }
}

void select(Type type, std::byte* out, const std::byte* mask, Input a, Input b, uint64_t count) {
  const auto chosen = [&](uint64_t i) -> const Input& {
    return (std::to_integer<unsigned>(mask[i / 8]) >> (i % 8) & 1) != 0 ? a : b;
  };
  const auto select_words = [&]<class Word>(Word) {
    for (uint64_t i = 0; i < count; ++i) {
      const Input& input = chosen(i);
      auto word = static_cast<Word>(input.bits);
      if (input.array != nullptr) std::memcpy(&word, input.array + i * sizeof word, sizeof word);
      std::memcpy(out + i * sizeof word, &word, sizeof word);
    }
  };
  if (bits_of(type) == 32) return select_words(uint32_t{});
  if (bits_of(type) == 16) return select_words(uint16_t{});
  each_element(type, out, count, [&](uint64_t i) { return element_of(type, chosen(i), i); });
}

void round_to_integral(Type type, std::byte* out, const std::byte* in, uint64_t count,
                       Rounding rounding) {
  each_element(type, out, count, [&](uint64_t i) {
    return float_to_integral(type, load_element(type, in, i), rounding);
  });
}

}  // namespace kiln::emu::vector
