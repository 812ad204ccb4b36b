#include "emu/units/registers/casts.h"

#include <cmath>
#include <cstring>

#include "emu/units/registers/kernels.h"
#include "isa/numbers/convert.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu::registers {
namespace {

// Has room to be read or written from any byte of its first lane.
using ShiftedRegister = std::array<std::byte, kRegisterBytes + 8>;

ShiftedRegister with_room(const Register& value) {
  ShiftedRegister result{};
  std::memcpy(result.data(), value.data(), value.size());
  return result;
}

unsigned elements_in(const MicroOp& op) {
  return kRegisterBytes * 8 / std::max(bits_of(op.type), bits_of(op.source_type));
}

unsigned bytes_in_lane(const MicroOp& op, Type type) {
  return static_cast<unsigned>(bytes_of(type, elements_in(op) * op.lane / kRegisterBytes));
}

unsigned offset_in_lane(const MicroOp& op, Type type) {
  const unsigned bytes = bytes_in_lane(op, type);
  return bytes < op.lane ? static_cast<unsigned>(op.scalar) * bytes : 0;
}

void convert_packed(const MicroOp& op, std::byte* out, const std::byte* in, unsigned count) {
  const auto rounding = static_cast<Rounding>(op.variant);
  convert_array(op.type, out, op.source_type, in, count, rounding, op.mode.overflow);
  const bool to_scale = op.type == Type::e8m0;
  if (!op.wrap && !op.keep_nan && !to_scale) return;
  for (unsigned i = 0; i < count; ++i) {
    const uint64_t bits = load_element(op.source_type, in, i);
    const double value = decode_number(op.source_type, bits);
    if (to_scale) {  // the exponent field of a bf16
      store_element(op.type, out, i, std::isinf(value) ? 0xfe : bit_field(bits, 7, 8));
    } else if (op.wrap && !std::isinf(value)) {
      const uint64_t whole = convert_number(Type::i64, op.source_type, bits, rounding);
      store_element(op.type, out, i, whole & low_mask(bits_of(op.type)));
    } else if (op.keep_nan && std::isnan(value)) {
      store_element(op.type, out, i, convert_number(op.type, op.source_type, bits));
    }
  }
}

}  // namespace

unsigned cast_source_offset(const MicroOp& op) { return offset_in_lane(op, op.source_type); }

void cast(const MicroOp& op, Register& result, const Register& source, const Register* mask) {
  const unsigned width = bytes_in_lane(op, op.type);
  const unsigned read_at = cast_source_offset(op);
  const unsigned write_at = offset_in_lane(op, op.type);
  Register packed = source;
  const std::byte* const unused = source.data();
  moving_kernel(Shape::narrow, op.lane, bytes_in_lane(op, op.source_type))(
      packed.data(), read_at == 0 ? source.data() : with_room(source).data() + read_at, unused,
      unused);
  Register converted;
  convert_packed(op, converted.data(), packed.data(), elements_in(op));
  if (op.merge) {
    for (unsigned i = 0; i < kRegisterBytes / op.lane; ++i) {
      if (mask != nullptr && (*mask)[i * op.lane + read_at] == std::byte{0}) continue;
      std::memcpy(&result[i * op.lane + write_at], &converted[i * width], width);
    }
    return;
  }
  ShiftedRegister spread{};
  moving_kernel(Shape::widen, op.lane, width)(&spread[write_at], converted.data(), unused, unused);
  if (mask == nullptr) {
    std::memcpy(result.data(), spread.data(), result.size());
  } else {
    moving_kernel(Shape::blend, op.lane)(result.data(), spread.data(), result.data(),
                                         with_room(*mask).data() + read_at);
  }
}

}  // namespace kiln::emu::registers
