// Typed views of GM and of the on-chip buffers.
#pragma once

#include "ascendc/common.h"

namespace kiln {
// In the GM operand of a transfer.
inline constexpr uint64_t kBypassL2 = uint64_t{1} << 62;
}  // namespace kiln

namespace AscendC {

using TTagType = int32_t;

enum class CacheMode {
  CACHE_MODE_DISABLE = 0,
  CACHE_MODE_NORMAL = 1,
  CACHE_MODE_LAST = 2,
  CACHE_MODE_PERSISTENT = 4,
};
enum class CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <class T>
class GlobalTensor {
 public:
  using PrimType = T;

  KILN_INLINE void SetGlobalBuffer(__gm__ T* buffer, uint64_t size = kNoSize) {
    data_ = buffer;
    size_ = size;
  }
  KILN_INLINE const __gm__ T* GetPhyAddr() const { return data_; }
  KILN_INLINE __gm__ T* GetPhyAddr(uint64_t offset) const {
    return (__gm__ T*)((__gm__ uint8_t*)data_ + kiln::bytes_of<T>(offset));
  }
  KILN_INLINE T GetValue(uint64_t offset) const { return *element(offset); }
  KILN_INLINE __gm__ T& operator()(uint64_t offset) const { return *element(offset); }
  KILN_INLINE void SetValue(uint64_t offset, T value) const { *element(offset) = value; }
  KILN_INLINE uint64_t GetSize() const {
    if (size_ != kNoSize) return size_;
    kiln::rules::report_unknown_size();
    return 0;
  }

  KILN_INLINE GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.data_ = GetPhyAddr(offset);
    if (size_ != kNoSize) rest.size_ = size_ > offset ? size_ - offset : 0;
    return rest;
  }

  template <class U>
  KILN_INLINE GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.SetGlobalBuffer((__gm__ U*)data_);
    if (size_ != kNoSize) other.size_ = size_ * kiln::bits_of<T> / kiln::bits_of<U>;
    other.l2_hint_ = l2_hint_;
    return other;
  }

  template <CacheRwMode kUse = CacheRwMode::RW>
  KILN_INLINE void SetL2CacheHint(CacheMode mode) {
    l2_hint_ = mode == CacheMode::CACHE_MODE_DISABLE ? kiln::kBypassL2 : 0;
  }

  // The GM operand of a transfer: the address with its L2 hint.
  KILN_INLINE uint64_t address() const { return (uint64_t)data_ | l2_hint_; }

 private:
  template <class U>
  friend class GlobalTensor;

  static constexpr uint64_t kNoSize = kiln::rules::kNoSize;

  KILN_INLINE __gm__ T* element(uint64_t offset) const {
    kiln::rules::check_gm_tensor((uint64_t)data_);
    return GetPhyAddr(offset);
  }

  __gm__ T* data_ = nullptr;
  uint64_t size_ = 0;
  uint64_t l2_hint_ = 0;
};

template <class T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  KILN_INLINE LocalTensor(TPosition position, uint32_t address, uint32_t size)
      : address_(address), bytes_(kiln::bytes_of<T>(size)), position_(position) {
    if (space() == kiln::Space::ub ? kiln::kRunsVector : kiln::kRunsCube) {
      __kiln_tensor_at(space(), address_, bytes_);
    }
  }

  KILN_INLINE uint64_t GetPhyAddr() const { return address_; }
  KILN_INLINE uint64_t GetPhyAddr(uint32_t offset) const {
    return address_ + kiln::bytes_of<T>(offset);
  }
  KILN_INLINE int32_t GetPosition() const { return static_cast<int32_t>(position_); }
  KILN_INLINE uint32_t GetSize() const { return bytes_ * 8 / kiln::bits_of<T>; }
  KILN_INLINE void SetSize(uint32_t size) { bytes_ = kiln::bytes_of<T>(size); }
  KILN_INLINE uint32_t GetLength() const { return bytes_; }
  KILN_INLINE void SetBufferLen(uint32_t bytes) { bytes_ = bytes; }
  KILN_INLINE void SetUserTag(TTagType tag) const { *tag_slot() = tag; }
  KILN_INLINE TTagType GetUserTag() const { return *tag_slot(); }

  KILN_INLINE __ubuf__ T& operator()(uint32_t index) const {
    return *(__ubuf__ T*)scalar_address(index);
  }

  KILN_INLINE T GetValue(uint32_t index) const {
    if constexpr (!kiln::kRunsVector) {
      return T(0);
    } else if constexpr (std::is_same_v<T, int4b_t>) {
      return T(*(__ubuf__ uint8_t*)scalar_address(index) >> (index % 2 * 4));
    } else {
      return (*this)(index);
    }
  }

  template <class S>
  KILN_INLINE void SetValue(uint32_t index, S value) const {
    if constexpr (!kiln::kRunsVector) {
      return;
    } else if constexpr (std::is_same_v<T, int4b_t>) {
      __ubuf__ uint8_t& pair = *(__ubuf__ uint8_t*)scalar_address(index);
      const uint32_t shift = index % 2 * 4;
      pair = (pair & (0xf0 >> shift)) | (static_cast<int8_t>(value) & 15) << shift;
    } else if constexpr (std::is_class_v<T>) {
      *(T*)scalar_address(index) = value;
    } else {
      (*this)(index) = static_cast<T>(value);
    }
  }

  KILN_INLINE LocalTensor operator[](uint32_t offset) const {
    const uint32_t skipped = kiln::bytes_of<T>(offset);
    LocalTensor rest = *this;
    rest.address_ += skipped;
    rest.bytes_ -= skipped;
    if (skipped >= bytes_) {
      rest.address_ = __kiln_stray_slice(space(), address_, bytes_, rest.address_);
      rest.bytes_ = 0;
    }
    return rest;
  }

  template <class U>
  KILN_INLINE LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>::in_buffer(position_, address_, bytes_, buffer_);
  }

  template <class S>
  KILN_INLINE void SetAddrWithOffset(const LocalTensor<S>& source, uint32_t offset) {
    *this = source[offset].template ReinterpretCast<T>();
  }

  KILN_INLINE uint64_t address() const { return address_; }
  KILN_INLINE kiln::Space space() const { return kiln::space_of(position_); }
  // Which of the TPipe's buffers this is part of; kNoBuffer for a static tensor.
  KILN_INLINE uint8_t buffer() const { return buffer_; }
  static constexpr uint8_t kNoBuffer = 64;

  // A tensor that the library has placed, not the kernel.
  static KILN_INLINE LocalTensor in_buffer(TPosition position, uint32_t address, uint32_t bytes,
                                           uint8_t buffer = kNoBuffer) {
    LocalTensor tensor;
    tensor.address_ = address;
    tensor.bytes_ = bytes;
    tensor.position_ = position;
    tensor.buffer_ = buffer;
    return tensor;
  }

 private:
  KILN_INLINE uint64_t scalar_address(uint32_t index) const {
    if (space() != kiln::Space::ub) {
      __kiln_report_finding(kiln::Finding::unsupported, kiln::Severity::fatal,
                            "scalar code cannot reach a tensor in L1 or L0",
                            "copy the elements to UB or GM first");
    }
    if (__builtin_expect(index < GetSize(), 1)) return GetPhyAddr(index);
    return __kiln_stray_slice(space(), address_, bytes_, GetPhyAddr(index));
  }

  KILN_INLINE TTagType* tag_slot() const;

  uint32_t address_ = 0;
  uint32_t bytes_ = 0;
  TPosition position_ = TPosition::VECCALC;
  uint8_t buffer_ = kNoBuffer;
};

namespace detail {
// A tag travels with the buffer through its queue.
inline TTagType user_tags[LocalTensor<uint8_t>::kNoBuffer + 1];
}  // namespace detail

template <class T>
KILN_INLINE TTagType* LocalTensor<T>::tag_slot() const {
  return &detail::user_tags[buffer_];
}

// Hands out one memory from its bottom up, and takes nothing back.
template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
 public:
  KILN_INLINE uint32_t GetCurAddr() const { return next_; }

  template <TPosition kPosition, class T>
  KILN_INLINE LocalTensor<T> Alloc(uint32_t size) {
    static_assert(GetPhyType(kPosition) == kMemory, "the position is in another memory");
    const LocalTensor<T> tensor(kPosition, next_, size);
    next_ += AlignUp(kiln::bytes_of<T>(size), ONE_BLK_SIZE);
    return tensor;
  }
  template <TPosition kPosition, class T, uint32_t kSize>
  KILN_INLINE LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kSize);
  }
  template <class T>
  KILN_INLINE LocalTensor<T> Alloc(uint32_t size) {
    return Alloc<kUsualPosition, T>(size);
  }
  template <class T, uint32_t kSize>
  KILN_INLINE LocalTensor<T> Alloc() {
    return Alloc<T>(kSize);
  }

 private:
  static constexpr TPosition kPositions[static_cast<int>(Hardware::MAX)] = {
      TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
      TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM,
  };
  static constexpr TPosition kUsualPosition = kPositions[static_cast<int>(kMemory)];

  uint32_t next_ = 0;
};

}  // namespace AscendC
