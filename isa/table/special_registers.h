// A core's sticky modes. They outlive a kernel. Images store the positions: append only.
#pragma once

#include <cstdint>
#include <string_view>

namespace kiln::isa {

// X(name, value after reset). The units that read a register define its bits.
// clang-format off
#define KILN_SPECIAL_REGISTERS(X) \
  X(ctrl, uint64_t{1} << 60) X(mask_low, ~uint64_t{0}) X(mask_high, ~uint64_t{0}) \
  X(mask_mode, 0) X(atomic_op, 0) X(atomic_type, 0) X(pad_value, 0) X(deq_scale, 0) \
  X(leaky_alpha, 0) X(fmatrix, 0) X(fmatrix_b, 0) X(load3d_padding, 0) X(load3d_repeat, 0) \
  X(load3d_padding_b, 0) X(load3d_repeat_b, 0) X(l1_boundary, 0) X(fix_nd, 0) X(fix_quant, 0) \
  X(fix_config, 0) X(fix_clip, 0) X(fix_channel, 0) X(nd2nz, 0) X(loop_in_size, 0) \
  X(loop_in_stride1, 0) X(loop_in_stride2, 0) X(loop_out_size, 0) X(loop_out_stride1, 0) \
  X(loop_out_stride2, 0) X(loop_l1_size, 0) X(loop_l1_stride1, 0) X(loop_l1_stride2, 0) \
  X(pad_value_l1, 0) X(load2d_source, 0) X(store_atomic, 0) X(ffts_base, 0) X(condition, 0)
// clang-format on

enum class SpecialRegister : uint8_t {
#define KILN_ENUMERATOR(name, reset) name,
  KILN_SPECIAL_REGISTERS(KILN_ENUMERATOR)
#undef KILN_ENUMERATOR
};

inline constexpr uint64_t kSpecialRegisterResets[] = {
#define KILN_RESET(name, reset) reset,
    KILN_SPECIAL_REGISTERS(KILN_RESET)
#undef KILN_RESET
};

#define KILN_NAME(name, reset) " " #name
inline constexpr std::string_view kSpecialRegisterNames =
    std::string_view(KILN_SPECIAL_REGISTERS(KILN_NAME)).substr(1);
#undef KILN_NAME

// Values of `atomic_op`; `atomic_type` holds a kiln::Type.
enum class AtomicOp : uint8_t { none, add, max, min };

// Values of `mask_mode`. In counter mode `mask_low` is the number of elements.
enum class MaskMode : uint8_t { normal, counter };

}  // namespace kiln::isa
