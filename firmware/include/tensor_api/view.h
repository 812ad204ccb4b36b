// Pointers that know their memory, and the tensors that give them a layout.
#pragma once

#include "ascendc/tensor.h"
#include "tensor_api/layout.h"

namespace AscendC::Te {

enum class CacheMode : uint8_t {
  CACHE_MODE_NORMAL = 0,
  CACHE_MODE_DISABLE = 4,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT,
};

namespace Location {
using GM = Std::integral_constant<kiln::Space, kiln::Space::gm>;
using UB = Std::integral_constant<kiln::Space, kiln::Space::ub>;
using L1 = Std::integral_constant<kiln::Space, kiln::Space::l1>;
using L0A = Std::integral_constant<kiln::Space, kiln::Space::l0a>;
using L0B = Std::integral_constant<kiln::Space, kiln::Space::l0b>;
using L0C = Std::integral_constant<kiln::Space, kiln::Space::l0c>;
using BIAS = Std::integral_constant<kiln::Space, kiln::Space::bt>;
using FIXBUF = Std::integral_constant<kiln::Space, kiln::Space::fb>;
}  // namespace Location

template <class Where, class T>
struct HardwareMemPtr {
  uint64_t address;

  constexpr HardwareMemPtr operator+(uint64_t elements) const {
    return {address + kiln::bytes_of<T>(elements)};
  }
};

template <class Where, class T>
constexpr HardwareMemPtr<Where, T> MakeMemPtr(uint64_t address) {
  return {address};
}
template <class Where, class T>
constexpr HardwareMemPtr<Where, T> MakeMemPtr(HardwareMemPtr<Where, T> pointer) {
  return pointer;
}
template <class Where = void, class T>
KILN_INLINE auto MakeMemPtr(T* pointer) {
  using Own = Std::integral_constant<kiln::Space, kiln::memory_of<T>>;
  static_assert(std::is_void_v<Where> || std::is_same_v<Where, Own>,
                "the pointer is to another memory");
  return HardwareMemPtr<Own, kiln::plain_t<T>>{(uint64_t)pointer};
}

template <class Where, class T, class Arrangement>
class TensorView {
 public:
  using elementType = T;
  using layoutType = Arrangement;
  using Point = typename Arrangement::Point;
  static constexpr kiln::Space kSpace = Where::value;

  TensorView() = default;
  constexpr TensorView(HardwareMemPtr<Where, T> data, const Arrangement& layout,
                       uint64_t l2_hint = 0)
      : data_(data), layout_(layout), l2_hint_(l2_hint) {}

  constexpr HardwareMemPtr<Where, T> Data() const { return data_; }
  constexpr const Arrangement& Layout() const { return layout_; }
  constexpr uint64_t Size() const { return layout_.Size(); }

  constexpr TensorView Slice(Point start, Point shape) const {
    return {data_ + layout_(start), layout_.slice(start, kiln::te::stack_of(shape, 1)), l2_hint_};
  }
  constexpr TensorView operator()(Point start) const {
    return {data_ + layout_(start), layout_.slice(start, {~0U, {~0U, ~0U}}), l2_hint_};
  }
  constexpr TensorView operator()(uint32_t row, uint32_t col) const {
    return (*this)(MakeCoord(row, col));
  }

  KILN_INLINE auto& operator[](Point at) const {
    static_assert(kSpace == kiln::Space::gm || kSpace == kiln::Space::ub,
                  "scalar code cannot reach a tensor in L1 or L0");
    return *(std::conditional_t < kSpace == kiln::Space::ub, __ubuf__ T, T > *)(data_ + layout_(at))
                .address;
  }

  constexpr void SetL2CacheHint(CacheMode mode) {
    static_assert(kSpace == kiln::Space::gm, "only a tensor in GM passes through L2");
    l2_hint_ = mode == CacheMode::CACHE_MODE_DISABLE ? kiln::kBypassL2 : 0;
  }

  // The operand of a transfer, for one matrix of the batch.
  constexpr uint64_t address(uint32_t matrix = 0) const {
    return (data_ + matrix * layout_.matrix_stride).address | l2_hint_;
  }

 private:
  HardwareMemPtr<Where, T> data_ = {};
  Arrangement layout_ = {};
  uint64_t l2_hint_ = 0;
};

template <class Where, class T, class Arrangement>
constexpr TensorView<Where, T, Arrangement> MakeTensor(HardwareMemPtr<Where, T> data,
                                                       const Arrangement& layout) {
  return {data, layout};
}

template <class Tensor>
constexpr Tensor Slice(const Tensor& tensor, typename Tensor::Point start,
                       typename Tensor::Point shape) {
  return tensor.Slice(start, shape);
}

}  // namespace AscendC::Te
