// Te::Copy. Each matrix of a batch is an instruction of its own.
#pragma once

#include "ascendc/cube.h"
#include "ascendc/data_copy.h"
#include "tensor_api/view.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };

struct FixpipeParams {
  constexpr FixpipeParams() {}
  constexpr FixpipeParams(uint8_t unitFlag, bool subBlockId = false)
      : unitFlag(unitFlag), subBlockId(subBlockId) {}

  uint8_t unitFlag = 0;
  bool subBlockId = false;
};

struct CopyL0C2UBTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false;
  bool enableChannelSplit = false;
  DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};
using CopyL0C2GMTrait = CopyL0C2UBTrait;
using CopyL0C2L1Trait = CopyL0C2UBTrait;

}  // namespace AscendC::Te

namespace kiln::te {

template <Space kFrom, Space kTo>
struct Path {
  static constexpr Space from = kFrom;
  static constexpr Space to = kTo;
};

struct DefaultCopyTrait {
  using TraitType = AscendC::Te::CopyL0C2UBTrait;
  static constexpr TraitType value = {};
};

struct Bursts {
  uint32_t count;
  uint64_t bytes;
  uint64_t src_stride;
  uint64_t dst_stride;
};

// Between two layouts of one pattern.
template <class T, class To, class From>
constexpr Bursts bursts_between(const To& to, const From& from, uint32_t length) {
  static_assert(To::fractal == From::fractal && To::by_columns == From::by_columns,
                "this path cannot change a layout");
  static_assert(!From::fractal || To::c0 == From::c0, "the fractals differ in width");
  const uint64_t unit = From::fractal ? From::c0 : 1;
  const Bursts each{From::fractal ? length / From::c0 : from.lines,
                    bytes_of<T>(From::fractal ? from.lines * unit : length),
                    bytes_of<T>(from.pitch * unit), bytes_of<T>(to.pitch * unit)};
  if (each.count > 1 && (each.src_stride != each.bytes || each.dst_stride != each.bytes)) {
    return each;
  }
  const uint64_t bytes = each.count * each.bytes;
  return {1, bytes, whole_blocks(bytes), whole_blocks(bytes)};
}

template <Space kFrom, Space kTo>
KILN_INLINE void copy_bursts(uint64_t dst, uint64_t src, const Bursts& run) {
  if constexpr (kFrom == Space::gm && kTo == Space::l1) {
    __kiln_copy_gm_to_cbuf_align_v2<Type::u8>(dst, src, run.count, run.bytes, run.src_stride,
                                              run.dst_stride);
  } else if constexpr (kFrom == Space::gm) {
    __kiln_copy_gm_to_ubuf_align_v2<Type::u8>(dst, src, run.count, run.bytes, run.src_stride,
                                              run.dst_stride);
  } else if constexpr (kTo == Space::gm) {
    __kiln_copy_ubuf_to_gm_align_v2(dst, src, run.count, run.bytes, run.src_stride, run.dst_stride);
  } else {
    if ((run.src_stride | run.dst_stride) % 32 != 0) {
      __kiln_report_finding(Finding::align, Severity::fatal,
                            "lines that are %d and %d bytes apart do not start on blocks",
                            "pad the lines of both layouts to a multiple of 32 bytes",
                            run.src_stride, run.dst_stride);
    }
    const uint64_t blocks = whole_blocks(run.bytes) / 32;
#define KILN_BLOCKS \
  dst, src, run.count, blocks, run.src_stride / 32 - blocks, run.dst_stride / 32 - blocks
    if constexpr (kTo == Space::fb) __kiln_copy_cbuf_to_fbuf(KILN_BLOCKS);
    if constexpr (kTo == Space::l1) __kiln_copy_ubuf_to_cbuf(KILN_BLOCKS);
    if constexpr (kTo == Space::ub && kFrom == Space::l1) __kiln_copy_cbuf_to_ubuf(KILN_BLOCKS);
    if constexpr (kTo == Space::ub && kFrom == Space::ub) __kiln_copy_ubuf_to_ubuf(KILN_BLOCKS);
#undef KILN_BLOCKS
  }
}

template <class T, class To, class From>
KILN_INLINE void copy_to_fractals(uint64_t dst, const To& to, uint64_t src, const From& from) {
  static_assert(To::c0 == c0_of<T>(), "a fractal in L1 is 32 bytes wide; give the layout its type");
  if constexpr (To::by_columns == From::by_columns) {
    __kiln_copy_gm_to_cbuf_nd2nz<raw_type_of<T>>(dst, src, from.lines,
                                                 bytes_of<T>(from.length) / sizeof(T),
                                                 bytes_of<T>(from.pitch), to.pitch);
  } else {
    static_assert(bits_of<T> >= 8, "4-bit elements cannot be transposed on the way into L1");
    __kiln_copy_gm_to_cbuf_dn2nz<raw_type_of<T>>(dst, src, from.length, from.lines,
                                                 bytes_of<T>(from.pitch), to.pitch);
  }
}

// Fills the whole destination. A transposition works on squares.
template <Space kTo, class T, class To, class From>
KILN_INLINE void load_operand(uint64_t dst, const To& to, uint64_t src, const From& from) {
  constexpr uint32_t kC0 = c0_of<T>();
  static_assert(To::fractal && To::by_columns == (kTo == Space::l0b), "L0A holds NZ, and L0B ZN");
  static_assert(From::fractal && From::c0 == kC0 && To::c0 == kC0,
                "the Cube's operands are fractals 32 bytes wide; give both layouts their type");
  constexpr bool kTransposes = To::by_columns != From::by_columns;
  constexpr uint32_t kSide = kC0 > 16 ? kC0 : 16;
  const uint32_t lines = kTransposes ? AscendC::AlignUp(to.length, kSide) : to.lines;
  const uint32_t length = kTransposes ? AscendC::AlignUp(to.lines, kSide) : to.length;
#define KILN_RECTANGLE \
  dst, src, lines / 16, length / kC0, from.pitch / 16, to.pitch / 16, 0, 0, kTransposes
  if constexpr (kTo == Space::l0a) __kiln_load_cbuf_to_ca_v2<fractal_type_of<T>>(KILN_RECTANGLE);
  if constexpr (kTo == Space::l0b) __kiln_load_cbuf_to_cb_v2<fractal_type_of<T>>(KILN_RECTANGLE);
#undef KILN_RECTANGLE
}

// The table takes 64 bytes at a time.
template <class T, class U, class To, class From>
KILN_INLINE void load_bias(uint64_t dst, const To& to, uint64_t src, const From& from) {
  static_assert(!To::fractal && !To::by_columns && !From::fractal && !From::by_columns,
                "a bias is ND");
  static_assert(type_of<T> == (type_of<U> == Type::i32 ? Type::i32 : Type::f32),
                "the bias table holds int32_t for an int32_t source, and otherwise float");
  const AscendC::DataCopyParams row(1, AscendC::DivCeil(from.length, 16) * sizeof(U) / 2, 0, 0);
  for (uint32_t line = 0; line < from.lines; ++line) {
    copy_to_table<U>(Space::bt, dst + bytes_of<T>(line * to.pitch),
                     src + bytes_of<U>(line * from.pitch), row, 1);
  }
}

template <class T, class U, bool kScaled>
constexpr QuantMode_t quant_mode(bool hybrid) {
  constexpr Type kTo = type_of<T>;
  constexpr bool kToBytes = kTo == Type::i8 || kTo == Type::u8;
  if constexpr (!kScaled) {
    static_assert(std::is_same_v<T, U> ||
                      (type_of<U> == Type::f32 && (kTo == Type::f16 || kTo == Type::bf16)),
                  "this conversion needs a quantisation parameter");
    return kTo == Type::f16 ? F322F16 : kTo == Type::bf16 ? F322BF16 : NoQuant;
  } else if constexpr (type_of<U> == Type::i32) {
    static_assert(kToBytes || kTo == Type::f16 || kTo == Type::bf16,
                  "int32_t is scaled to 8-bit integers, half or bfloat16_t");
    return kToBytes ? REQ8 : kTo == Type::f16 ? DEQF16 : QS322BF16_PRE;
  } else {
    static_assert(
        kToBytes || AscendC::SupportType<T, half, bfloat16_t, float, float8_e4m3_t, hifloat8_t>(),
        "Fixpipe cannot scale float to this type");
    if (kTo == Type::hif8) return hybrid ? QF322HIF8_PRE_HYBRID : QF322HIF8_PRE;
    if (kTo == Type::e4m3) return QF322FP8_PRE;
    if (kTo == Type::f32) return QF322F32_PRE;
    return kToBytes ? QF322B8_PRE : kTo == Type::f16 ? QF322F16_PRE : QF322BF16_PRE;
  }
}

struct NoScale {};

// Moves what both layouts cover. `scale` is NoScale, a packed parameter, or a tensor of them in L1.
template <class Trait, class Dst, class Src, class Scale>
KILN_INLINE void copy_result(const Dst& dst, const Src& src, AscendC::Te::FixpipeParams params,
                             const Scale& scale) {
  using T = typename Dst::elementType;
  using U = typename Src::elementType;
  using To = typename Dst::layoutType;
  using From = typename Src::layoutType;
  static_assert(From::fractal && !From::by_columns && From::c0 == 16,
                "L0C holds NZ with fractals of 16 by 16");
  static_assert(!To::fractal || !To::by_columns, "Fixpipe writes ND, DN or NZ");
  constexpr bool kScaled = !std::is_same_v<Scale, NoScale>;
  constexpr bool kTable = kScaled && !std::is_integral_v<Scale>;
  constexpr auto kTrait = Trait::value;
  constexpr FixLayout kLayout = fix_layout(!To::fractal && !To::by_columns, To::by_columns);
  constexpr QuantMode_t kScalarMode =
      quant_mode<T, U, kScaled>(kTrait.roundMode == AscendC::Te::RoundMode::HYBRID);
  constexpr QuantMode_t kMode = kTable ? per_column(kScalarMode) : kScalarMode;

  const To& to = dst.Layout();
  const From& from = src.Layout();
  if constexpr (kLayout != FixLayout::nz) set_fix_batch(1, 0, 0);
  if constexpr (kLayout == FixLayout::dn) set_channel_para(uint64_t{1} << 48);
  if constexpr (kScaled && !kTable) set_quant_pre(scale);
  for (uint32_t matrix = 0; matrix < from.batch; ++matrix) {
    const FixCall call{Dst::kSpace,
                       dst.address(matrix),
                       src.address(matrix),
                       AscendC::Std::min(to.rows(), from.rows()),
                       AscendC::Std::min(to.cols(), from.cols()),
                       from.pitch,
                       To::fractal ? to.pitch * To::c0 : to.pitch,
                       kLayout,
                       false,
                       kMode,
                       kTrait.enableRelu,
                       params.unitFlag,
                       kTrait.enableChannelSplit,
                       false,
                       fix_target(kTrait.dualDstCtl, params.subBlockId)};
    if constexpr (kTable) {
      static_assert(Scale::kSpace == Space::l1 && sizeof(typename Scale::elementType) == 8,
                    "quantisation parameters are uint64_t in L1");
      issue_with_table<T, U>(call, scale.address(scale.Layout().batch > 1 ? matrix : 0));
    } else {
      issue<U>(call);
    }
  }
}

template <class Dst, class Src>
KILN_INLINE void copy_matrix(const Dst& dst, const Src& src, uint32_t matrix) {
  using T = typename Dst::elementType;
  using U = typename Src::elementType;
  constexpr Space kTo = Dst::kSpace;
  static_assert(kTo == Space::bt || std::is_same_v<T, U>, "the element types differ");
  const auto& to = dst.Layout();
  const auto& from = src.Layout();
  if constexpr (kTo == Space::bt) {
    load_bias<T, U>(dst.address(matrix), to, src.address(matrix), from);
  } else if constexpr (kTo == Space::l0a || kTo == Space::l0b) {
    load_operand<kTo, T>(dst.address(matrix), to, src.address(matrix), from);
  } else if constexpr (Src::kSpace == Space::gm && kTo == Space::l1 && Dst::layoutType::fractal &&
                       !Src::layoutType::fractal) {
    copy_to_fractals<T>(dst.address(matrix), to, src.address(matrix), from);
  } else {
    const uint32_t length =
        kTo == Space::gm ? AscendC::Std::min(to.length, from.length) : from.length;
    copy_bursts<Src::kSpace, kTo>(dst.address(matrix), src.address(matrix),
                                  bursts_between<T>(to, from, length));
  }
}

}  // namespace kiln::te

namespace AscendC::Te {

#define KILN_PATH(Name, from, to)                                      \
  struct Name : kiln::te::Path<kiln::Space::from, kiln::Space::to> {}; \
  struct Name##TraitDefault : kiln::te::DefaultCopyTrait {}
KILN_PATH(CopyGM2L1, gm, l1);
KILN_PATH(CopyGM2UB, gm, ub);
KILN_PATH(CopyUB2GM, ub, gm);
KILN_PATH(CopyUB2UB, ub, ub);
KILN_PATH(CopyUB2L1, ub, l1);
KILN_PATH(CopyL12UB, l1, ub);
KILN_PATH(CopyL12L0A, l1, l0a);
KILN_PATH(CopyL12L0B, l1, l0b);
KILN_PATH(CopyL12BT, l1, bt);
KILN_PATH(CopyL12FB, l1, fb);
KILN_PATH(CopyL0C2GM, l0c, gm);
KILN_PATH(CopyL0C2UB, l0c, ub);
KILN_PATH(CopyL0C2L1, l0c, l1);
#undef KILN_PATH

template <class Operation, class Trait>
struct CopyAtom {
  FixpipeParams params;

  constexpr CopyAtom with(const FixpipeParams& other) const {
    static_assert(Operation::from == kiln::Space::l0c, "only copies out of L0C take parameters");
    return {other};
  }
};

template <class Operation, class Trait = kiln::te::DefaultCopyTrait>
constexpr CopyAtom<Operation, Trait> MakeCopy(const Operation&, const Trait& = {}) {
  return {};
}

template <class Operation, class Trait, class Dst, class Src, class Scale = kiln::te::NoScale>
KILN_INLINE void Copy(const CopyAtom<Operation, Trait>& atom, const Dst& dst, const Src& src,
                      const Scale& scale = {}) {
  using kiln::Space;
  static_assert(KILN_ARCH == 3510 || kiln::kNever<Dst>, "the tensor API needs --chip 351x");
  static_assert(Src::kSpace == Operation::from && Dst::kSpace == Operation::to,
                "the tensors are not in the memories that the copy names");
  static_assert(Operation::from == Space::l0c || std::is_same_v<Scale, kiln::te::NoScale>,
                "only copies out of L0C quantise");
  constexpr bool kOnAiv =
      Operation::from == Space::ub || (Operation::from == Space::gm && Operation::to == Space::ub);
  if constexpr (!(kOnAiv ? kiln::kRunsVector : kiln::kRunsCube)) {
    return;
  } else if constexpr (Operation::from == Space::l0c) {
    kiln::te::copy_result<Trait>(dst, src, atom.params, scale);
  } else {
    constexpr bool kFills = Operation::to == Space::l0a || Operation::to == Space::l0b;
    const uint32_t matrices = kFills ? dst.Layout().batch : src.Layout().batch;
    for (uint32_t matrix = 0; matrix < matrices; ++matrix) kiln::te::copy_matrix(dst, src, matrix);
  }
}

}  // namespace AscendC::Te
