#include "emu/units/registers/lanes.h"

#include "emu/units/registers/byte_set.h"
#include "emu/units/registers/casts.h"
#include "emu/units/registers/kernels.h"
#include "emu/units/registers/permutations.h"
#include "emu/units/registers/reductions.h"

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
  moving_kernel(Shape::blend, lane)(result.data(), result.data(), other.data(), mask.data());
}

template <size_t kLane>
void permute_lanes(Register& result, const std::byte* sources, const Permutation& from) {
  for (size_t at = 0; at < kRegisterBytes; at += kLane) {
    std::memcpy(&result[at], sources + from[at], kLane);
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
  [[nodiscard]] const Register* mask_if_any() const {
    return op_.mask == kNoSlot ? nullptr : &mask();
  }
  [[nodiscard]] vector::Input input(Slot slot) const {
    return slot == kNoSlot ? vector::Input::scalar(op_.scalar) : file_[slot].data();
  }
  [[nodiscard]] uint64_t get(Slot slot, unsigned i) const {
    return lane_at(file_[slot], op_.lane, i);
  }
  void put(unsigned i, uint64_t bits) { set_lane(result_, op_.lane, i, bits); }

  void within_lanes() {
    std::byte* out = result_.data();
    if (const Kernel kernel = arithmetic_kernel(op_)) {
      const Register b = op_.b == kNoSlot ? constant_of(function_, op_) : file_[op_.b];
      return kernel(out, a().data(), b.data(), op_.c == kNoSlot ? out : file_[op_.c].data());
    }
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
        return cast(op_, result_, a(), mask_if_any());
      default:
        result_ = a();
    }
  }

  void across_lanes() {
    switch (op_.kind) {
      case Kind::constant:
      case Kind::pattern:
        result_ = constant_of(function_, op_);
        return;
      case Kind::permute:
        return permute();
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
        return reduce(op_, result_, a(), mask_if_any());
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

  void permute() {
    std::array<Register, 3> sources = {a(), op_.b == kNoSlot ? a() : file_[op_.b], Register{}};
    const auto* bytes = reinterpret_cast<const std::byte*>(&sources);
    const Permutation& from = permutation_of(op_);
    if (op_.lane >= 4) return permute_lanes<4>(result_, bytes, from);
    if (op_.lane == 2) return permute_lanes<2>(result_, bytes, from);
    permute_lanes<1>(result_, bytes, from);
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

Register constant_of(const Function& function, const MicroOp& op) {
  if (op.kind == Kind::constant) return function.constants[op.scalar];
  Register value{};
  if (op.kind != Kind::pattern) {
    vector::fill(op.type, value.data(), op.scalar, kRegisterBytes / op.lane);
    return value;
  }
  for (uint64_t i = 0; i < op.scalar; i += op.variant) value[i] = std::byte{1};
  return value;
}

}  // namespace kiln::emu::registers
