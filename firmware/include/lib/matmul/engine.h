// The part of the Matmul object that runs on the AIC. It streams tiles of A and B through two
// buffers each in L1 and L0, and keeps nothing between jobs but the results in L0C.
#pragma once

#include "kernel_operator.h"

namespace kiln::matmul {

// A as rows, or B as columns.
struct Operand {
  uint64_t address;
  uint32_t pitch;  // ND: elements in a stored row; NZ: stored rows
  bool resident;   // in L1 already, as NZ
  bool nz;
  bool along_k;  // stored rows run along k, so the load does not transpose
};

struct Output {
  uint64_t address;
  uint32_t stride;  // elements between rows (ND), columns (DN) or columns of fractals (NZ)
  Space space;
  FixLayout layout;
  bool sequential;  // each tile goes to `address`, packed
  uint8_t atomic;   // an AtomicOp
  uint8_t aiv;
};

struct alignas(8) Job {
  enum class Scales : uint8_t { none, scalar, per_column };

  Operand a, b;
  Output c;
  uint64_t bias;
  uint64_t scale;  // the parameter, or the address in GM of one for each column
  uint32_t m, n, k;
  uint32_t base_m, base_n, base_k;
  uint32_t first_tile, tiles;
  Scales scales;
  bool has_bias, bias_resident;
  bool n_first, accumulate, multiplies, stores;
  uint8_t hf32;  // 0, or 1 plus the rounding mode
};

constexpr uint32_t ceil_div(uint32_t size, uint32_t unit) { return (size + unit - 1) / unit; }
constexpr uint32_t round_up(uint32_t size, uint32_t unit) { return ceil_div(size, unit) * unit; }
constexpr uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

struct Tile {
  uint32_t row, col, m, n;
};

constexpr Tile tile_of(const Job& job, uint32_t index) {
  const uint32_t down = ceil_div(job.m, job.base_m);
  const uint32_t across = ceil_div(job.n, job.base_n);
  const uint32_t row = (job.n_first ? index / across : index % down) * job.base_m;
  const uint32_t col = (job.n_first ? index % across : index / down) * job.base_n;
  return {row, col, least(job.base_m, job.m - row), least(job.base_n, job.n - col)};
}

// Where a tile of C starts, in elements, and its stride.
struct Placement {
  uint64_t offset;
  uint32_t stride;
};

template <class C>
constexpr Placement placement_of(const Output& c, const Tile& tile) {
  constexpr uint32_t kC0 = sizeof(C) == 1 ? 32 : 16;
  if (c.layout == FixLayout::nz) {
    if (c.sequential) return {0, tile.m * kC0};
    return {uint64_t{tile.col / kC0} * c.stride + tile.row * kC0, c.stride};
  }
  const bool by_rows = c.layout == FixLayout::nd;
  if (c.sequential) return {0, by_rows ? tile.n : tile.m};
  return {uint64_t{by_rows ? tile.row : tile.col} * c.stride + (by_rows ? tile.col : tile.row),
          c.stride};
}

// An object's room in L1, taken from the pipe when a job first needs it.
struct Staging {
  AscendC::TPipe* pipe = nullptr;
  uint32_t address = 0;
  uint32_t bytes = 0;

  KILN_INLINE void reserve(uint32_t needed) {
    if (needed <= bytes) return;
    AscendC::TBuf<AscendC::TPosition::A1> buffer;
    pipe->InitBuffer(named(buffer, "Matmul's tiles"), needed);
    address = buffer.Get<uint8_t>().address();
    bytes = needed;
  }
};

// Tells the pipe that fills two buffers when each has been read. Both start free, and are free
// again when it is gone.
template <AscendC::HardEvent kEvent>
class FreeFlags {
 public:
  KILN_INLINE explicit FreeFlags(AscendC::TPipe& pipe) : pipe_(pipe) {
    for (auto& id : ids_) AscendC::SetFlag<kEvent>(id = pipe.AllocEventID<kEvent>());
  }
  KILN_INLINE ~FreeFlags() {
    for (const auto id : ids_) {
      AscendC::WaitFlag<kEvent>(id);
      pipe_.ReleaseEventID<kEvent>(id);
    }
  }
  KILN_INLINE void acquire(uint32_t slot) const { AscendC::WaitFlag<kEvent>(ids_[slot]); }
  KILN_INLINE void release(uint32_t slot) const { AscendC::SetFlag<kEvent>(ids_[slot]); }

 private:
  AscendC::TPipe& pipe_;
  AscendC::TEventID ids_[2];
};

template <class A, class B, class C, class Bias>
class Engine {
 public:
  __aicore__ __attribute__((noinline)) static void run(Staging& staging, const Job& job) {
    Engine engine(staging, job);
    if (job.hf32 != 0) AscendC::SetHF32TransMode(job.hf32 == 2);
    if (job.hf32 != 0) AscendC::SetHF32Mode(true);
    // One tile stays at the start of L0C, where the next job finds it.
    const uint32_t c_slots =
        job.tiles > 1 && 2 * engine.c_bytes_ <= AscendC::TOTAL_L0C_SIZE ? 2 : 1;
    __kiln_pipe_barrier(PIPE_M);
    for (uint32_t i = 0; i < job.tiles; ++i) {
      const Tile tile = tile_of(job, job.first_tile + i);
      const uint32_t c = i % c_slots * engine.c_bytes_;
      engine.l0c_.acquire(i % c_slots);
      if (job.multiplies) engine.multiply_tile(tile, c);
      if (job.stores) engine.store_tile(tile, c);
      engine.l0c_.release(i % c_slots);
    }
    if (job.hf32 != 0) AscendC::SetHF32TransMode(false);
    if (job.hf32 != 0) AscendC::SetHF32Mode(false);
    __kiln_pipe_barrier(PIPE_FIX);
  }

 private:
  using Event = AscendC::HardEvent;
  using Sum = std::conditional_t<type_of<A> == Type::i8 || type_of<A> == Type::i4, int32_t, float>;

  static constexpr Type kFractal = fractal_type_of<A>;
  static constexpr uint32_t kC0 = 256 / bits_of<A>;
  static constexpr uint32_t kSquare = kC0 > 16 ? kC0 : 16;
  static constexpr uint32_t kSlotBytes = 32 * 1024;

  KILN_INLINE Engine(Staging& staging, const Job& job)
      : job_(job), pipe_(*staging.pipe), l1_(pipe_), l0_(pipe_), l0c_(pipe_) {
    const uint32_t rows = round_up(job.base_m, kSquare);
    const uint32_t cols = round_up(job.base_n, kSquare);
    const uint32_t deepest =
        kSlotBytes / bytes_of<A>((rows > cols ? rows : cols) * kSquare) * kSquare;
    depth_ = least(round_up(job.base_k, kSquare), deepest);
    c_bytes_ = lines(job.a, job.base_m) * lines(job.b, job.base_n) * sizeof(Sum);
    if (depth_ == 0 || c_bytes_ > AscendC::TOTAL_L0C_SIZE) {
      __kiln_report_finding(Finding::bounds, Severity::fatal,
                            "Matmul tiles of %d x %d x %d do not fit in L0",
                            "choose a smaller baseM or baseN, and a baseK above 0", job.base_m,
                            job.base_n, job.base_k);
    }
    a_bytes_ = job.a.resident ? 0 : bytes_of<A>(rows * depth_);
    b_bytes_ = job.b.resident ? 0 : bytes_of<B>(cols * depth_);
    staging.reserve(2 * (a_bytes_ + b_bytes_) + cols * (sizeof(Sum) + sizeof(uint64_t)));
    a_l1_ = staging.address;
    b_l1_ = a_l1_ + 2 * a_bytes_;
    bias_l1_ = b_l1_ + 2 * b_bytes_;
    scales_l1_ = bias_l1_ + cols * sizeof(Sum);
  }

  template <Event kEvent>
  KILN_INLINE void order() const {
    const auto id = pipe_.FetchEventID(kEvent);
    AscendC::SetFlag<kEvent>(id);
    AscendC::WaitFlag<kEvent>(id);
  }

  // The rows of A or columns of B that a load makes of `count`.
  static constexpr uint32_t lines(const Operand& operand, uint32_t count) {
    return round_up(count, operand.along_k ? 16 : kSquare);
  }

  // An NZ matrix in L1.
  struct Staged {
    uint32_t address;
    uint32_t fractal_rows;
  };

  KILN_INLINE static Staged stage(const Operand& operand, uint32_t line, uint32_t count, uint32_t k,
                                  uint32_t depth, uint32_t l1) {
    const uint64_t row = operand.along_k ? line : k;
    const uint64_t col = operand.along_k ? k : line;
    const uint32_t rows = operand.along_k ? count : depth;
    const uint32_t cols = operand.along_k ? depth : count;
    const uint32_t height = lines(operand, rows);
    if (!operand.nz) {
      __kiln_copy_gm_to_cbuf_nd2nz<raw_type_of<A>>(
          l1, operand.address + bytes_of<A>(row * operand.pitch + col), rows,
          bits_of<A> == 4 ? ceil_div(cols, 2) : cols, bytes_of<A>(operand.pitch), height);
      return {l1, height / 16};
    }
    const uint64_t start = operand.address + (col / kC0 * operand.pitch + row) * 32;
    if (operand.resident) return {uint32_t(start), operand.pitch / 16};
    __kiln_copy_gm_to_cbuf(l1, start, ceil_div(cols, kC0), rows, operand.pitch - rows,
                           height - rows);
    return {l1, height / 16};
  }

  template <bool kIsA>
  KILN_INLINE static void load(const Operand& operand, Staged from, uint32_t count, uint32_t depth,
                               uint32_t l0) {
#define KILN_LOAD(suffix, ...)                                 \
  kIsA ? __kiln_load_cbuf_to_ca##suffix<kFractal>(__VA_ARGS__) \
       : __kiln_load_cbuf_to_cb##suffix<kFractal>(__VA_ARGS__)
    const uint32_t groups = lines(operand, count) / 16;
    const uint32_t padded_depth = round_up(depth, operand.along_k ? kC0 : kSquare);
    const uint32_t blocks = padded_depth / kC0;
    if constexpr (KILN_ARCH != 2201) {
      KILN_LOAD(_v2, l0, from.address, operand.along_k ? groups : padded_depth / 16,
                operand.along_k ? blocks : groups * 16 / kC0, from.fractal_rows, groups, 0, 0,
                !operand.along_k);
    } else {
      // A is ZZ and B is ZN.
      const uint32_t group_step = kIsA ? a_blocks(depth) : 1;
      const uint32_t block_step = kIsA ? 1 : groups;
      if (operand.along_k) {
        for (uint32_t i = 0; i < groups; ++i) {
          KILN_LOAD(, l0 + i * group_step * 512, from.address + i * 512, blocks, 0,
                    from.fractal_rows, block_step - 1);
        }
        return;
      }
      constexpr uint32_t kDown = kSquare / 16;
      constexpr uint32_t kAcross = kSquare / kC0;
      for (uint32_t i = 0; i < groups / kDown; ++i) {
        KILN_LOAD(_transpose, l0 + i * kDown * group_step * 512,
                  from.address + i * kAcross * from.fractal_rows * 512, padded_depth / kSquare, 0,
                  kDown, kAcross * block_step - 1, 0, (kDown > 1 ? group_step : block_step) - 1,
                  kAcross > 1 ? from.fractal_rows - 1 : 0);
      }
    }
#undef KILN_LOAD
  }

  // Fractals in a row of ZZ, which fp32 pads to 16 along k.
  static constexpr uint32_t a_blocks(uint32_t depth) { return round_up(depth, kSquare) / kC0; }

  // `count` elements as one row, with zeros to the end of its block.
  template <class T>
  KILN_INLINE static void stage_row(uint32_t l1, uint64_t gm, uint32_t count) {
    __kiln_copy_gm_to_cbuf_nd2nz<Type::u8>(l1, gm, 1, count * sizeof(T), 0, 1);
  }

  KILN_INLINE void load_bias(const Tile& tile) const {
    if constexpr (sizeof(Bias) == 2 || sizeof(Bias) == 4) {
      uint64_t bias = job_.bias + tile.col * sizeof(Bias);
      if (!job_.bias_resident) {
        order<Event::MTE1_MTE2>();
        stage_row<Bias>(bias_l1_, bias, tile.n);
        order<Event::MTE2_MTE1>();
        bias = bias_l1_;
      }
      order<Event::M_MTE1>();
      copy_to_table<Bias>(Space::bt, 0, bias,
                          {1, uint16_t(ceil_div(tile.n * sizeof(Bias), 32)), 0, 0}, 1);
    }
  }

  KILN_INLINE void multiply_tile(const Tile& tile, uint32_t c) {
    const uint32_t m = lines(job_.a, tile.m);
    const uint32_t n = lines(job_.b, tile.n);
    MadStart start = job_.accumulate ? MadStart::accumulate : MadStart::zero;
    if (job_.has_bias && !job_.accumulate) {
      load_bias(tile);
      start = MadStart::bias;
    }
    for (uint32_t k = 0; k < job_.k; k += depth_, slot_ ^= 1, start = MadStart::accumulate) {
      const uint32_t depth = least(depth_, job_.k - k);
      l1_.acquire(slot_);
      const Staged a = stage(job_.a, tile.row, tile.m, k, depth, a_l1_ + slot_ * a_bytes_);
      const Staged b = stage(job_.b, tile.col, tile.n, k, depth, b_l1_ + slot_ * b_bytes_);
      order<Event::MTE2_MTE1>();
      l0_.acquire(slot_);
      load<true>(job_.a, a, tile.m, depth, slot_ * kSlotBytes);
      load<false>(job_.b, b, tile.n, depth, slot_ * kSlotBytes);
      l1_.release(slot_);
      order<Event::MTE1_M>();
      multiply<type_of<A>, type_of<B>, false>(c, slot_ * kSlotBytes, slot_ * kSlotBytes, 0, m,
                                              depth, n, 0, KILN_ARCH == 2201, start);
      if (m / 16 * (n / 16) < 10) __kiln_pipe_barrier(PIPE_M);
      l0_.release(slot_);
    }
  }

  // The mode with one parameter.
  static constexpr QuantMode_t scaled_mode() {
    constexpr bool kIntegers = std::is_same_v<Sum, int32_t>;
    if (type_of<C> == Type::f16) return kIntegers ? DEQF16 : QF322F16_PRE;
    if (type_of<C> == Type::bf16) return kIntegers ? QS322BF16_PRE : QF322BF16_PRE;
    if (type_of<C> == Type::e4m3) return QF322FP8_PRE;
    if (type_of<C> == Type::hif8) return QF322HIF8_PRE;
    if (sizeof(C) == 1) return kIntegers ? REQ8 : QF322B8_PRE;
    return QF322F32_PRE;
  }

  KILN_INLINE QuantMode_t mode() const {
    if (job_.scales != Job::Scales::none) {
      return job_.scales == Job::Scales::per_column ? per_column(scaled_mode()) : scaled_mode();
    }
    if (std::is_same_v<C, Sum>) return NoQuant;
    if (std::is_same_v<Sum, int32_t> || sizeof(C) != 2) {
      refuse("this Matmul object's result type needs a scale",
             "call SetQuantScalar or SetQuantVector first");
    }
    return type_of<C> == Type::f16 ? F322F16 : F322BF16;
  }

  KILN_INLINE void store_tile(const Tile& tile, uint32_t c) const {
    const Output& out = job_.c;
    const Placement place = placement_of<C>(out, tile);
    const FixCall call{out.space,
                       out.address + bytes_of<C>(place.offset),
                       c,
                       tile.m,
                       out.layout == FixLayout::nz ? round_up(tile.n, 16) : tile.n,
                       lines(job_.a, tile.m),
                       place.stride,
                       out.layout,
                       false,
                       mode(),
                       0,
                       0,
                       false,
                       false,
                       FixTarget(out.aiv)};
    order<Event::M_FIX>();
    set_loop3_para(0);
    if (out.layout == FixLayout::dn) set_channel_para(0);
    if (job_.scales == Job::Scales::scalar) set_quant_pre(job_.scale);
    if (out.atomic != 0) __kiln_sreg_set(SpecialRegister::atomic_op, out.atomic);
    if (out.atomic != 0) set_atomic_type(type_of<C>);
    if (job_.scales == Job::Scales::per_column) {
      order<Event::FIX_MTE2>();
      stage_row<uint64_t>(scales_l1_, job_.scale + tile.col * sizeof(uint64_t), tile.n);
      order<Event::MTE2_FIX>();
      issue_with_table<C, Sum>(call, scales_l1_);
    } else {
      issue<Sum>(call);
    }
    if (out.atomic != 0) set_atomic_none();
  }

  const Job& job_;
  AscendC::TPipe& pipe_;
  FreeFlags<Event::MTE1_MTE2> l1_;
  FreeFlags<Event::M_MTE1> l0_;
  FreeFlags<Event::FIX_M> l0c_;
  uint32_t depth_, a_bytes_, b_bytes_, c_bytes_;
  uint32_t a_l1_, b_l1_, bias_l1_, scales_l1_;
  uint32_t slot_ = 0;
};

}  // namespace kiln::matmul
