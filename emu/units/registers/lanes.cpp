#include "emu/units/registers/lanes.h"

#include <cmath>

#include "emu/units/registers/byte_set.h"
#include "isa/numbers/convert.h"

namespace kiln::emu::registers {
namespace {

uint64_t lane_at(const Register& source, unsigned lane, unsigned index) {
  uint64_t bits = 0;
  std::memcpy(&bits, &source[index * lane], lane);
  return bits;
}

void set_lane(Register& target, unsigned lane, unsigned index, uint64_t bits) {
  std::memcpy(&target[index * lane], &bits, lane);
}

bool is_on(const Register& predicate, unsigned byte) { return predicate[byte] != std::byte{0}; }

// Gives the lanes of `result` that are off the value that they have in `other`.
void blend(Register& result, const Register& other, const Register& mask, unsigned lane) {
  const uint64_t starts = UINT64_MAX / low_mask(lane * 8);
  for (unsigned i = 0; i < kRegisterBytes / 8; ++i) {
    const uint64_t on = (lane_at(mask, 8, i) & starts) * low_mask(lane * 8);
    set_lane(result, 8, i, (lane_at(result, 8, i) & on) | (lane_at(other, 8, i) & ~on));
  }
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

// A lane holds one wide element, or two if the narrow type has 4 bits. The mask counts the
// source's elements.
void cast(const MicroOp& op, Register& result, const Register& source, const Register& mask) {
  const unsigned lanes = kRegisterBytes / op.lane;
  const unsigned count = kRegisterBytes * 8 / std::max(bits_of(op.type), bits_of(op.source_type));
  const auto from = static_cast<unsigned>(bytes_of(op.source_type, count / lanes));
  const auto to = static_cast<unsigned>(bytes_of(op.type, count / lanes));
  const auto part = static_cast<unsigned>(op.scalar);
  const unsigned read_at = from < op.lane ? part * from : 0;
  const unsigned write_at = to < op.lane ? part * to : 0;
  Register packed{};
  Register converted{};
  for (unsigned i = 0; i < lanes; ++i) {
    std::memcpy(&packed[i * from], &source[i * op.lane + read_at], from);
  }
  convert_packed(op, converted.data(), packed.data(), count);
  for (unsigned i = 0; i < lanes; ++i) {
    if (!is_on(mask, i * op.lane + read_at)) continue;
    std::memcpy(&result[i * op.lane + write_at], &converted[i * to], to);
  }
}

void reduce(const MicroOp& op, Register& result, Register source, const Register& mask) {
  const auto reduction = static_cast<vector::Reduction>(op.variant);
  const unsigned count = kRegisterBytes / op.lane;
  Register identity;
  vector::fill(op.type, identity.data(), vector::identity_of(reduction, op.type), count);
  blend(source, identity, mask, op.lane);
  const uint64_t groups = count / op.scalar;
  if (reduction == vector::Reduction::sum && is_integer(op.type) && op.lane == 2) {
    std::array<std::byte, 2 * kRegisterBytes> wide{};
    convert_array(Type::i32, wide.data(), op.type, source.data(), count);
    vector::reduce_groups(reduction, Type::i32, result.data(), wide.data(), groups, op.scalar);
    return;
  }
  vector::reduce_groups(reduction, op.type, result.data(), source.data(), groups, op.scalar,
                        op.mode);
  if (groups == 1 && reduction != vector::Reduction::sum) {
    set_lane(result, op.lane, 1,
             vector::index_of_extreme(reduction, op.type, source.data(), count));
  }
}

void histogram(const MicroOp& op, Register& bins, const Register& source, const Register& mask) {
  std::array<unsigned, 256> counts{};
  for (unsigned i = 0; i < kRegisterBytes; ++i) {
    if (is_on(mask, i)) ++counts[std::to_integer<size_t>(source[i])];
  }
  for (size_t value = 1; op.variant != 0 && value < counts.size(); ++value) {
    counts[value] += counts[value - 1];
  }
  for (unsigned i = 0; i < kRegisterBytes / 2; ++i) {
    set_lane(bins, 2, i, lane_at(bins, 2, i) + counts[op.scalar + i]);
  }
}

class Step {
 public:
  Step(const Function& function, const MicroOp& op, std::vector<Register>& file)
      : function_(function), op_(op), file_(file), count_(kRegisterBytes / op.lane) {}

  void run() {
    op_.lanewise() ? within_lanes() : across_lanes();
    if (op_.masks_result()) {
      blend(result_, op_.merge ? file_[op_.dst] : Register{}, mask(), op_.lane);
      if (op_.dst2 != kNoSlot) blend(second_, Register{}, mask(), op_.lane);
    }
    file_[op_.dst] = result_;
    if (op_.dst2 != kNoSlot) file_[op_.dst2] = second_;
  }

 private:
  [[nodiscard]] const Register& a() const { return file_[op_.a]; }
  [[nodiscard]] const Register& mask() const { return file_[op_.mask]; }
  [[nodiscard]] vector::Input input(Slot slot) const {
    return slot == kNoSlot ? vector::Input::scalar(op_.scalar) : file_[slot].data();
  }
  [[nodiscard]] uint64_t get(Slot slot, unsigned i) const {
    return lane_at(file_[slot], op_.lane, i);
  }
  void put(unsigned i, uint64_t bits) { set_lane(result_, op_.lane, i, bits); }

  void within_lanes() {
    std::byte* out = result_.data();
    switch (op_.kind) {
      case Kind::unary:
        return vector::unary(static_cast<vector::Unary>(op_.variant), op_.type, out, a().data(),
                             count_, op_.mode);
      case Kind::binary:
        return vector::binary(static_cast<vector::Binary>(op_.variant), op_.type, out, input(op_.a),
                              input(op_.b), count_, op_.mode);
      case Kind::multiply_add:
        return vector::multiply_add(op_.type, out, input(op_.a), input(op_.b), input(op_.c), count_,
                                    op_.mode);
      case Kind::multiply_wide:
        return multiply_wide();
      case Kind::add_carry:
        return add_carry();
      case Kind::compare:
        return compare();
      case Kind::select:
        result_ = a();
        return blend(result_, file_[op_.b], mask(), op_.lane);
      case Kind::round:
        return vector::round_to_integral(op_.type, out, a().data(), count_,
                                         static_cast<Rounding>(op_.variant));
      case Kind::fill:
        return vector::fill(op_.type, out, op_.scalar, count_);
      case Kind::cast:
        if (op_.merge) result_ = file_[op_.dst];
        return cast(op_, result_, a(), mask());
      default:
        result_ = a();
    }
  }

  void across_lanes() {
    switch (op_.kind) {
      case Kind::constant:
        result_ = function_.constants[op_.scalar];
        return;
      case Kind::permute:
        return permute(function_.permutations[op_.scalar]);
      case Kind::sign_extend:
        for (unsigned i = 0; i < count_; ++i) {
          put(i, static_cast<uint64_t>(sign_extend(get(op_.a, i), op_.lane * 4U)));
        }
        return;
      case Kind::from_bits:
        for (unsigned i = 0; i < kRegisterBytes; ++i) {
          const uint64_t bit = op_.scalar + i * op_.place.step / op_.place.share;
          result_[i] = a()[bit / 8] >> (bit % 8) & std::byte{1};
        }
        return;
      case Kind::to_bits:
        for (unsigned i = 0; i * op_.variant < kRegisterBytes; ++i) {
          result_[i / 8] |= a()[i * op_.variant] << (i % 8);
        }
        return;
      case Kind::reduce:
        return reduce(op_, result_, a(), mask());
      case Kind::histogram:
        result_ = file_[op_.c];
        return histogram(op_, result_, a(), mask());
      case Kind::shuffle:
        for (unsigned i = 0; i < count_; ++i) {
          put(i, get(op_.a, static_cast<unsigned>(get(op_.b, i) % count_)));
        }
        return;
      default:
        return squeeze();
    }
  }

  void multiply_wide() {
    const auto widen = [&](uint64_t bits) {
      return is_unsigned(op_.type) ? bits : static_cast<uint64_t>(sign_extend(bits, 32));
    };
    for (unsigned i = 0; i < count_; ++i) {
      const uint64_t product = widen(get(op_.a, i)) * widen(get(op_.b, i));
      put(i, product);
      set_lane(second_, op_.lane, i, product >> 32);
    }
  }

  void add_carry() {
    const uint64_t invert = op_.variant != 0 ? low_mask(32) : 0;
    for (unsigned i = 0; i < count_; ++i) {
      const uint64_t carry = op_.c == kNoSlot ? op_.variant : get(op_.c, i) & 1;
      const uint64_t sum = get(op_.a, i) + (get(op_.b, i) ^ invert) + carry;
      put(i, sum);
      set_lane(second_, op_.lane, i, sum >> 32);
    }
  }

  void compare() {
    Register bits{};
    vector::compare(static_cast<vector::Comparison>(op_.variant), op_.type, bits.data(),
                    input(op_.a), input(op_.b), count_);
    for (unsigned i = 0; i < count_; ++i) {
      result_[i * op_.lane] = bits[i / 8] >> (i % 8) & std::byte{1};
    }
  }

  void permute(const Permutation& from) {
    for (unsigned i = 0; i < kRegisterBytes; ++i) {
      if (from[i] < 0) continue;
      const auto byte = static_cast<unsigned>(from[i]);
      result_[i] = file_[byte < kRegisterBytes ? op_.a : op_.b][byte % kRegisterBytes];
    }
  }

  void squeeze() {
    unsigned kept = 0;
    for (unsigned i = 0; i < count_; ++i) {
      if (op_.kind == Kind::unsqueeze) put(i, kept);
      if (!is_on(mask(), i * op_.lane)) continue;
      if (op_.kind == Kind::squeeze) put(kept, get(op_.a, i));
      ++kept;
    }
    set_lane(second_, 4, 0, kept * op_.lane);
  }

  const Function& function_;
  const MicroOp& op_;
  std::vector<Register>& file_;
  unsigned count_;
  Register result_{};
  Register second_{};
};

}  // namespace

void compute(const Function& function, const MicroOp& op, std::vector<Register>& file) {
  Step(function, op, file).run();
}

}  // namespace kiln::emu::registers
