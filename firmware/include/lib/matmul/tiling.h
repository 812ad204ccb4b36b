// The host's side of the Matmul object: it chooses each core's share and the tile sizes.
#pragma once

#include <stddef.h>
#include <string.h>

#include "kernel_tiling/kernel_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

struct TCubeTiling : AscendC::tiling::TCubeTiling {
#define KILN_ACCESSORS(name)                  \
  int32_t get_##name() const { return name; } \
  void set_##name(int32_t value) { name = value; }
  KILN_CUBE_TILING_FIELDS(KILN_ACCESSORS)
#undef KILN_ACCESSORS

  size_t GetDataSize() const { return sizeof *this; }
  void SaveToBuffer(void* buffer, size_t capacity) const {
    memcpy(buffer, this, capacity < sizeof *this ? capacity : sizeof *this);
  }
};

}  // namespace optiling

namespace matmul_tiling {

// clang-format off
enum class TPosition : int32_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM,
  TSCM, MAX,
};
enum class CubeFormat : int32_t {
  ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND,
};
enum class DataType : int32_t {
  DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_UINT8 = 4, DT_INT16 = 6,
  DT_UINT16 = 7, DT_UINT32 = 8, DT_INT64 = 9, DT_UINT64 = 10, DT_BF16 = 27, DT_UNDEFINED = 28,
  DT_INT4 = 29, DT_BFLOAT16 = 33, DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2 = 35, DT_FLOAT8_E4M3FN = 36,
};
// clang-format on
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class DequantType : int32_t { SCALAR, TENSOR };

// For one core, which gets the whole shape. Setters give 0, or -1 for a bad value.
class MatmulApiTiling {
 public:
  MatmulApiTiling() = default;
  explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC& platform) {
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::L1, l1_bytes_);
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::L0_C, l0c_bytes_);
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes_);
  }

  int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    return a_.set(position, format, type, transposed);
  }
  int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool transposed = false) {
    return b_.set(position, format, type, transposed);
  }
  int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
    return c_.set(position, format, type, false);
  }
  int32_t SetBiasType(TPosition position, CubeFormat format, DataType type) {
    return Operand().set(position, format, type, false);
  }
  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return shape_.set(m, n, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    whole_kb_ = kb;
    return whole_.set(m, n, ka);
  }
  // -1 leaves a size to the generator.
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    if ((m != -1 && m % 16 != 0) || (n != -1 && n % 16 != 0)) return -1;
    return base_.set(m, n, k);
  }
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t = -1) {
    if (l1 >= 0) l1_bytes_ = l1;
    if (l0c >= 0) l0c_bytes_ = l0c;
    if (ub >= 0) ub_bytes_ = ub;
    return 0;
  }
  int32_t EnableBias(bool on = false) {
    bias_ = on;
    return 0;
  }
  int32_t SetBias(bool on = false) { return EnableBias(on); }
  int32_t SetTraverse(MatrixTraverse order) {
    n_first_ = order == MatrixTraverse::FIRSTN;
    return 0;
  }
  // Room for a table of scales is always left.
  int32_t SetDequantType(DequantType) { return 0; }

  int32_t GetBaseM() const { return result_.baseM; }
  int32_t GetBaseN() const { return result_.baseN; }
  int32_t GetBaseK() const { return result_.baseK; }

  // -1 if no tiling fits the buffers.
  int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
    const Shape shape = shape_.or_else(whole_);
    if (shape.m <= 0 || shape.n <= 0 || shape.k <= 0) return -1;
    const Shape share = share_.or_else(best_share(shape));
    const Shape base = best_base(share);
    if (!fits(share, base)) return -1;
    const Shape whole = whole_.or_else(shape);
    result_ = {};
    result_.usedCoreNum =
        parts(shape.m, share.m) * parts(shape.n, share.n) * parts(shape.k, share.k);
    result_.M = whole.m;
    result_.N = whole.n;
    result_.Ka = whole.k;
    result_.Kb = whole_kb_ > 0 ? whole_kb_ : whole.k;
    result_.singleCoreM = share.m;
    result_.singleCoreN = share.n;
    result_.singleCoreK = share.k;
    result_.baseM = base.m;
    result_.baseN = base.n;
    result_.baseK = base.k;
    result_.depthA1 = result_.depthB1 = result_.dbL0A = result_.dbL0B = 2;
    result_.stepM = result_.stepN = result_.stepKa = result_.stepKb = result_.dbL0C = 1;
    result_.batchM = result_.batchN = result_.singleBatchM = result_.singleBatchN = 1;
    result_.isBias = bias_;
    result_.iterateOrder = n_first_;
    result_.shareL1Size = static_cast<int32_t>(l1_needed(share, base));
    result_.shareL0CSize = base.m * base.n * 4;
    constexpr uint32_t kBits = Declared::kBits;
    result_.depthBL1CacheUB = static_cast<int32_t>(
        Declared::kVersion << 3 * kBits | c_.bits() << 2 * kBits | b_.bits() << kBits | a_.bits());
    tiling = result_;
    return 0;
  }

 protected:
  using Declared = kiln::matmul::Declared;

  struct Shape {
    int32_t m = -1, n = -1, k = -1;

    int32_t set(int32_t rows, int32_t cols, int32_t depth) {
      *this = {rows, cols, depth};
      return rows == 0 || cols == 0 || depth == 0 ? -1 : 0;
    }
    Shape or_else(const Shape& other) const {
      return {m > 0 ? m : other.m, n > 0 ? n : other.n, k > 0 ? k : other.k};
    }
  };

  int32_t cores_ = 1;
  bool split_k_ = false;
  Shape share_;
  AscendC::tiling::TCubeTiling result_;

 private:
  static constexpr int64_t kL0SlotBytes = 32 * 1024;  // half of L0A or L0B
  static constexpr int64_t kTableBytes = 4 * 1024;    // bias and scales in L1
  static constexpr int32_t kBiasColumns = 256;

  struct Operand : Declared {
    int32_t element_bits = 16;

    int32_t set(TPosition position, CubeFormat given, DataType type, bool flipped) {
      memory = position == TPosition::GM ? gm : (position == TPosition::CO1 ? l0c : l1);
      if (position >= TPosition::VECIN && position <= TPosition::VECCALC) memory = ub;
      format = static_cast<uint32_t>(given);
      transposed = flipped;
      element_bits = bits_of(type);
      return type == DataType::DT_UNDEFINED ? -1 : 0;
    }
    // The side of the squares that a transposing load takes.
    int32_t square() const { return element_bits < 16 ? 256 / element_bits : 16; }
    int64_t bytes(int64_t rows, int64_t cols) const {
      return round_up(rows, square()) * round_up(cols, square()) * element_bits / 8;
    }
  };

  static int32_t bits_of(DataType type) {
    switch (type) {
      case DataType::DT_FLOAT:
      case DataType::DT_INT32:
        return 32;
      case DataType::DT_FLOAT16:
      case DataType::DT_BF16:
      case DataType::DT_BFLOAT16:
        return 16;
      case DataType::DT_INT4:
        return 4;
      default:
        return 8;
    }
  }
  static int32_t parts(int64_t size, int64_t part) {
    return static_cast<int32_t>((size + part - 1) / part);
  }
  static int64_t round_up(int64_t size, int64_t unit) { return parts(size, unit) * unit; }
  static int32_t least(int64_t a, int64_t b) { return static_cast<int32_t>(a < b ? a : b); }

  int64_t l1_needed(const Shape& share, const Shape& base) const {
    const auto room = [&](const Operand& side, int32_t all, int32_t tile) {
      return side.memory == Declared::l1 ? side.bytes(all, share.k) : 2 * side.bytes(tile, base.k);
    };
    return room(a_, share.m, base.m) + room(b_, share.n, base.n) + kTableBytes;
  }

  bool fits(const Shape& share, const Shape& base) const {
    const int64_t results = int64_t{base.m} * base.n;
    return a_.bytes(base.m, base.k) <= 2 * kL0SlotBytes &&
           b_.bytes(base.n, base.k) <= 2 * kL0SlotBytes && results * 4 <= int64_t(l0c_bytes_) &&
           l1_needed(share, base) <= int64_t(l1_bytes_) &&
           (c_.memory != Declared::ub || results * c_.element_bits / 8 <= int64_t(ub_bytes_));
  }

  // Starts from 128 x 256, and shrinks what is not fixed until it fits.
  Shape best_base(const Shape& share) const {
    const int32_t unit = a_.square();
    Shape base = base_.or_else(
        {least(128, round_up(share.m, unit)), least(kBiasColumns, round_up(share.n, unit)), 0});
    const int64_t widest = base.m > base.n ? base.m : base.n;
    const int64_t deepest = kL0SlotBytes / a_.bytes(widest, unit) * unit;
    base = base.or_else({0, 0, least(deepest > unit ? deepest : unit, round_up(share.k, unit))});
    const auto halve = [unit](int32_t fixed, int32_t& size) {
      if (fixed > 0 || size <= unit) return false;
      size = static_cast<int32_t>(round_up(size / 2, unit));
      return true;
    };
    while (!fits(share, base)) {
      const bool l1_is_short = l1_needed(share, base) > int64_t(l1_bytes_);
      if (l1_is_short && halve(base_.k, base.k)) continue;
      if (!(base.n >= base.m && halve(base_.n, base.n)) && !halve(base_.m, base.m) &&
          !halve(base_.n, base.n))
        break;
    }
    return base;
  }

  // The division with the least work on a core, then the least to load. With fixed tiles the
  // narrowest share wins instead, so that Iterate walks down a column. An operand in TSCM is
  // divided only as far as it must be to fit, since the kernel itself puts it there.
  Shape best_share(const Shape& shape) const {
    const Shape unit = base_.or_else({a_.square(), b_.square(), a_.square()});
    Shape best = shape;
    double best_cost[3] = {3};
    for (int32_t down = cores_; down >= 1; --down) {
      for (int32_t across = 1; down * across <= cores_; ++across) {
        const int32_t deep = split_k_ ? cores_ / (down * across) : 1;
        const Shape share =
            share_.or_else({least(shape.m, round_up(parts(shape.m, down), unit.m)),
                            least(shape.n, round_up(parts(shape.n, across), unit.n)),
                            least(shape.k, round_up(parts(shape.k, deep), unit.k))});
        if (parts(shape.m, share.m) * parts(shape.n, share.n) * parts(shape.k, share.k) > cores_)
          continue;
        const bool divides_resident = (a_.memory == Declared::l1 && share.m < shape.m) ||
                                      (b_.memory == Declared::l1 && share.n < shape.n);
        const double cost[3] = {
            fits(share, best_base(share)) ? double(divides_resident) : 2.0,
            double(round_up(share.m, unit.m)) * double(round_up(share.n, unit.n)) * share.k,
            base_.n > 0 ? double(share.n) : (double(share.m) + share.n) * share.k};
        int first = 0;
        while (first < 2 && cost[first] == best_cost[first]) ++first;
        if (cost[first] >= best_cost[first]) continue;
        memcpy(best_cost, cost, sizeof cost);
        best = share;
      }
    }
    return best;
  }

  Operand a_, b_, c_;
  Shape shape_, whole_, base_;
  int32_t whole_kb_ = -1;
  bool bias_ = false;
  bool n_first_ = false;
  uint64_t l1_bytes_ = 512 * 1024;
  uint64_t l0c_bytes_ = 128 * 1024;
  uint64_t ub_bytes_ = 192 * 1024;
};

// Core i takes share i % (shares along M) of the rows, and the next digits for N and K.
class MultiCoreMatmulTiling : public MatmulApiTiling {
 public:
  using MatmulApiTiling::MatmulApiTiling;

  int32_t SetDim(int32_t cores) {
    if (cores < 1) return -1;
    cores_ = cores;
    return 0;
  }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return share_.set(m, n, k);
  }
  void EnableMultiCoreSplitK(bool on) { split_k_ = on; }

  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = result_.singleCoreM;
    n = result_.singleCoreN;
    k = result_.singleCoreK;
    return 0;
  }
};

}  // namespace matmul_tiling
