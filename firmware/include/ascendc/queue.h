// Queues and plain buffers.
#pragma once

#include "ascendc/buffers.h"

namespace AscendC {

using TBufHandle = uint8_t*;

// Hints for the vendor's library, as the third template argument of a queue.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition kSource, TPosition kTarget, int32_t kDepth, auto kConfig = 0>
class TQueBind {
  static constexpr detail::Route kRoute = detail::route_of(kSource, kTarget);
  static constexpr bool kHere = detail::lives_here(kiln::space_of(kRoute.home));
  // The AIVs fill it, and the AIC uses it.
  static constexpr bool kCrossesCores =
      GetPhyType(kSource) == Hardware::UB && GetPhyType(kTarget) == Hardware::L1;
  static constexpr bool kInCore = kHere && !kCrossesCores;

 public:
  static constexpr TPosition kPosition = kRoute.home;

  template <class T>
  KILN_INLINE LocalTensor<T> AllocTensor() {
    const uint8_t index = next_idle();
    if (index == detail::kNone) return refuse<T>(true);
    next_ = index + 1 - first_;
    detail::Buffer& buffer = detail::buffers[index];
    buffer.busy = true;
    if (here()) __kiln_queue_alloc(id_, buffer.address);
    if constexpr (kInCore) detail::take(buffer, kRoute.producer);
    if constexpr (kCrossesCores) detail::await_cross_free(buffer);
    return tensor_of<T>(index);
  }
  template <class T>
  KILN_INLINE void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }

  template <class T>
  KILN_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return enqueue(tensor.buffer(), tensor.address(), kRoute);
  }
  template <TPosition kFrom, TPosition kTo, class T>
  KILN_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return enqueue(tensor.buffer(), tensor.address(), detail::route_of(kFrom, kTo));
  }

  template <class T>
  KILN_INLINE LocalTensor<T> DeQue() {
    return dequeue<T>(kRoute.consumer);
  }
  template <TPosition kFrom, TPosition kTo, class T>
  KILN_INLINE LocalTensor<T> DeQue() {
    return dequeue<T>(detail::route_of(kFrom, kTo).consumer);
  }
  template <class T>
  KILN_INLINE void DeQue(LocalTensor<T>& tensor) {
    if constexpr (kDepth == 0) {
      if (owns(tensor.buffer())) receive(detail::buffers[tensor.buffer()], kRoute.consumer);
    } else {
      tensor = DeQue<T>();
    }
  }

  template <class T>
  KILN_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    if (here()) __kiln_queue_free(id_, start_of(tensor.buffer(), tensor.address()));
    if (!owns(tensor.buffer())) return;
    detail::Buffer& buffer = detail::buffers[tensor.buffer()];
    buffer.busy = false;
    if constexpr (kInCore) detail::give(buffer, kRoute.consumer, kRoute.producer);
    if constexpr (kCrossesCores) {
      if ASCEND_IS_AIC
        detail::cross_flag(true, PIPE_MTE1, buffer.cross_id);
      buffer.cross_freed = true;
    }
  }

  KILN_INLINE bool VacantInQue() const { return answer("VacantInQue", waiting_ < kDepth); }
  KILN_INLINE bool HasTensorInQue() const { return answer("HasTensorInQue", waiting_ != 0); }
  KILN_INLINE int32_t GetTensorCountInQue() const {
    return answer("GetTensorCountInQue", waiting_);
  }
  KILN_INLINE bool HasIdleBuffer() const {
    return answer("HasIdleBuffer", next_idle() != detail::kNone);
  }
  KILN_INLINE void FreeAllEvent() {
    for (uint8_t i = 0; i < count_; ++i) detail::await_event(detail::buffers[first_ + i]);
  }

  // How TPipe and pools, the user's own too, give it its buffers: first their number, then each.
  KILN_INLINE void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t) {
    constexpr const char* kName = detail::name_of(kPosition);
    id_ = ++detail::queue_count;
    first_ = detail::claim_entries(count);
    count_ = count;
    next_ = oldest_ = waiting_ = 0;
    if (here()) __kiln_queue_create(id_, kName, kCheckedDepth);
  }
  KILN_INLINE void InitBufHandle(const void* pool, uint32_t index, TBufHandle, uint32_t address,
                                 uint32_t bytes) {
    constexpr kiln::Space kSpace = kiln::space_of(kPosition);
    detail::Buffer& buffer = detail::buffers[first_ + index];
    buffer = detail::new_buffer(pool, id_, kSpace, address, bytes);
    if (KILN_ARCH != 2201 && kInCore && sff0(detail::mutex_ids) < detail::kUserMutexIds) {
      buffer.mutex = AllocMutexID();
    }
    if constexpr (kCrossesCores) buffer.cross_id = claim_cross_id();
    if (here()) __kiln_queue_buffer(id_, kSpace, address, bytes, kiln::buffer_name);
    if constexpr (kSpace == kiln::Space::l1 && !kHere) {
      detail::origins[first_ + index] = {kiln::buffer_name, kPosition, kCheckedDepth};
    }
  }

 private:
  static constexpr int32_t kSlots = kDepth > 0 ? kDepth : 1;
  static constexpr uint8_t kCheckedDepth = kDepth < 64 ? kDepth : 64;

  template <class T>
  static KILN_INLINE T answer(const char* call, T value) {
    if constexpr (kPosition == TPosition::TSCM) kiln::rules::report_tscm_query(call);
    return value;
  }

  static KILN_INLINE bool here() { return detail::kept_here(kiln::space_of(kPosition)); }

  // From 11 downwards.
  static KILN_INLINE uint8_t claim_cross_id() {
    if (++detail::cross_buffer_count + detail::served_objects > 10) {
      __kiln_report_finding(kiln::Finding::queue, kiln::Severity::fatal,
                            "there are more than 10 Matmul objects and TSCM buffers that are "
                            "filled from UB",
                            "merge buffers, or fill some from GM");
    }
    const uint8_t id = 12 - detail::cross_buffer_count;
    __kiln_claim_cross(id, "TSCM");
    return id;
  }

  KILN_INLINE bool owns(uint8_t index) const { return uint8_t(index - first_) < count_; }
  KILN_INLINE uint64_t start_of(uint8_t index, uint64_t address) const {
    return index < detail::kMaxBuffers ? detail::buffers[index].address : address;
  }

  KILN_INLINE uint8_t next_idle() const {
    for (uint8_t tried = 0, at = next_; tried < count_; ++tried, ++at) {
      if (at >= count_) at = 0;
      if (!detail::buffers[first_ + at].busy) return first_ + at;
    }
    return detail::kNone;
  }

  template <class T>
  KILN_INLINE LocalTensor<T> tensor_of(uint8_t index) const {
    const detail::Buffer& buffer = detail::buffers[index];
    return LocalTensor<T>::in_buffer(kPosition, buffer.address, buffer.bytes, index);
  }

  // The checker words the finding. The kernel goes on with the queue's first buffer.
  template <class T>
  KILN_INLINE LocalTensor<T> refuse(bool allocating) const {
    if (count_ == 0) {
      __kiln_report_finding(kiln::Finding::queue, kiln::Severity::fatal, "the queue has no buffers",
                            "call InitBuffer on it first");
    }
    if (here() && allocating) __kiln_queue_alloc(id_, -1);
    if (here() && !allocating) __kiln_queue_dequeue(id_, -1);
    return tensor_of<T>(first_);
  }

  KILN_INLINE bool enqueue(uint8_t index, uint64_t address, detail::Route route) {
    if (here()) __kiln_queue_enqueue(id_, start_of(index, address));
    if (!owns(index)) return false;
    if constexpr (kDepth > 0) {
      if (waiting_ == kDepth) return false;
      order_[(oldest_ + waiting_++) % kSlots] = index;
    }
    detail::Buffer& buffer = detail::buffers[index];
    if constexpr (kInCore) detail::give(buffer, route.producer, route.consumer);
    if constexpr (kCrossesCores && !kiln::kIsAic)
      detail::cross_flag(true, PIPE_MTE3, buffer.cross_id);
    return true;
  }

  KILN_INLINE void receive(detail::Buffer& buffer, pipe_t consumer) {
    if (here()) __kiln_queue_dequeue(id_, buffer.address);
    if constexpr (kInCore) detail::take(buffer, consumer);
    if constexpr (kCrossesCores && kiln::kIsAic)
      detail::cross_flag(false, PIPE_MTE1, buffer.cross_id);
  }

  template <class T>
  KILN_INLINE LocalTensor<T> dequeue(pipe_t consumer) {
    if (waiting_ == 0) return refuse<T>(false);
    const uint8_t index = order_[oldest_];
    oldest_ = (oldest_ + 1) % kSlots;
    --waiting_;
    receive(detail::buffers[index], consumer);
    return tensor_of<T>(index);
  }

  uint16_t id_ = 0;
  uint8_t first_ = 0;  // in detail::buffers
  uint8_t count_ = 0;
  uint8_t next_ = 0;  // AllocTensor takes the buffers in turn
  uint8_t oldest_ = 0;
  uint8_t waiting_ = 0;
  uint8_t order_[kSlots] = {};
};

template <TPosition kWhere, int32_t kDepth, auto kConfig = 0>
class TQue
    : public TQueBind<detail::queue_source(kWhere), detail::queue_target(kWhere), kDepth, kConfig> {
};

template <TPosition kSource, int32_t kDepth = 1, auto kConfig = 0>
using TSCM = TQueBind<kSource, TPosition::TSCM, kDepth, kConfig>;

// One buffer, with no synchronisation.
template <TPosition kWhere = TPosition::VECCALC>
class TBuf {
 public:
  static constexpr TPosition kPosition = kWhere;

  template <class T>
  KILN_INLINE LocalTensor<T> Get() const {
    return whole().template ReinterpretCast<T>();
  }
  template <class T>
  KILN_INLINE LocalTensor<T> Get(uint32_t size) const {
    return GetWithOffset<T>(size, 0);
  }
  template <class T>
  KILN_INLINE LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byte_offset) const {
    kiln::rules::check_buffer_view(byte_offset, kiln::bytes_of<T>(size), whole().GetLength());
    LocalTensor<T> tensor = whole()[byte_offset].template ReinterpretCast<T>();
    tensor.SetSize(size);
    return tensor;
  }
  template <class T>
  KILN_INLINE LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <class T>
  KILN_INLINE void FreeTensor(const LocalTensor<T>&) const {}  // a TBuf is never handed back

  KILN_INLINE void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {
    entry_ = detail::claim_entries(1);
  }
  KILN_INLINE void InitBufHandle(const void* pool, uint32_t, TBufHandle, uint32_t address,
                                 uint32_t bytes) {
    constexpr kiln::Space kSpace = kiln::space_of(kWhere);
    whole_ = LocalTensor<uint8_t>::in_buffer(kWhere, address, bytes, entry_);
    detail::buffers[entry_] = detail::new_buffer(pool, 0, kSpace, address, bytes);
    if (detail::kept_here(kSpace) && bytes != 0) {
      __kiln_region_begin(kSpace, address, bytes, kiln::buffer_name);
    }
    if constexpr (kSpace == kiln::Space::l1 && !kiln::kRunsCube) {
      detail::origins[entry_] = {kiln::buffer_name, kWhere, 0};
    }
  }

 private:
  // TPipe may have moved a buffer in TSCM.
  KILN_INLINE LocalTensor<uint8_t> whole() const {
    if (kWhere != TPosition::TSCM || whole_.buffer() == whole_.kNoBuffer) return whole_;
    return LocalTensor<uint8_t>::in_buffer(kWhere, detail::buffers[entry_].address,
                                           whole_.GetLength(), entry_);
  }

  LocalTensor<uint8_t> whole_ = LocalTensor<uint8_t>::in_buffer(kWhere, 0, 0);
  uint8_t entry_ = 0;  // in detail::buffers
};

}  // namespace AscendC
