// TPipe and the pools, which divide the on-chip memories among queues and plain buffers.
#pragma once

#include "ascendc/queue.h"

namespace AscendC {

namespace detail {

// A range of one memory that is handed out from both ends.
struct Arena {
  uint32_t bottom = 0;
  uint32_t top = 0;
  uint32_t reserved = 0;  // bytes above the top that exist, but that the compiler may use

  KILN_INLINE uint32_t take(uint64_t bytes, TPosition position) {
    // AIVs that drive a Matmul object each have their own TSCM buffers in the L1 that they share.
    const bool shared = position == TPosition::TSCM && served_objects != 0;
    const uint64_t others = shared ? bytes * get_subblockid() : 0;
    if (shared) bytes *= get_subblockdim();
    if (bytes > top - bottom && bytes <= top - bottom + reserved) {
      if constexpr (kiln::kRunsVector) kiln::rules::report_reserved_ub(bottom + bytes, top);
      top += reserved;
      reserved = 0;
    }
    if (bytes > top - bottom) {
      __kiln_report_finding(kiln::Finding::queue, kiln::Severity::fatal,
                            "%d bytes are asked for at position %s, and only %d are left",
                            "use smaller or fewer buffers", bytes, name_of(position), top - bottom);
    }
    if (position == TPosition::TSCM) return (top -= bytes) + others;
    return (bottom += bytes) - bytes;
  }
};

// What TPipe and TBufPool share. `Pool::arena(position)` says where buffers come from.
template <class Pool>
class Divider {
 public:
  template <class Queue>
  KILN_INLINE bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    bytes = AlignUp(bytes, ONE_BLK_SIZE);
    const uint32_t address = take(uint64_t{count} * bytes, Queue::kPosition);
    static_cast<Pool*>(this)->count_buffers(count);
    queue.InitStartBufHandle(nullptr, count, bytes);
    for (uint8_t i = 0; i < count; ++i)
      queue.InitBufHandle(this, i, nullptr, address + i * bytes, bytes);
    return true;
  }
  template <TPosition kWhere>
  KILN_INLINE bool InitBuffer(TBuf<kWhere>& buffer, uint32_t bytes) {
    return InitBuffer(buffer, 1, bytes);
  }

  template <class Part>
  KILN_INLINE bool InitBufPool(Part& part, uint32_t bytes) {
    bytes = AlignUp(bytes, ONE_BLK_SIZE);
    part.cover(take(bytes, Part::poolPos), bytes);
    return true;
  }
  template <class Part, class Other>
  KILN_INLINE bool InitBufPool(Part& part, uint32_t bytes, Other& shared_with) {
    Arena whole = shared_with.extent();
    bytes = AlignUp(bytes, ONE_BLK_SIZE);
    part.cover(whole.take(bytes, Part::poolPos), bytes);
    return true;
  }

 private:
  KILN_INLINE uint32_t take(uint64_t bytes, TPosition position) {
    return static_cast<Pool*>(this)->arena(position).take(bytes, position);
  }
};

}  // namespace detail

template <TPosition kWhere, uint32_t kMaxBuffers = 4>
class TBufPool : public detail::Divider<TBufPool<kWhere, kMaxBuffers>> {
 public:
  static constexpr TPosition poolPos = kWhere;

  KILN_INLINE ~TBufPool() { detail::release_buffers(this); }

  // Its buffers are gone, and the next ones may reuse their memory at once.
  KILN_INLINE void Reset() {
    detail::release_buffers(this);
    if constexpr (KILN_ARCH != 2201) pipe_barrier(PIPE_ALL);
    free_ = extent_;
    buffers_ = 0;
  }

  KILN_INLINE void cover(uint32_t address, uint32_t bytes) {
    free_ = extent_ = {address, address + bytes};
  }
  KILN_INLINE void count_buffers(uint32_t more) {
    kiln::rules::check_pool_buffers(buffers_ += more, kMaxBuffers);
  }
  KILN_INLINE detail::Arena extent() const { return extent_; }
  KILN_INLINE detail::Arena& arena(TPosition) { return free_; }

 private:
  detail::Arena extent_;
  detail::Arena free_;
  uint32_t buffers_ = 0;
};

class TPipe;
namespace detail {
inline TPipe* current_pipe;
}

class TPipe : public detail::Divider<TPipe> {
 public:
  KILN_INLINE TPipe() {
    if (detail::current_pipe != nullptr) kiln::rules::report_second_pipe();
    InitSocState();
    Init();
  }
  TPipe(const TPipe&) = delete;
  KILN_INLINE ~TPipe() {
    if (detail::current_pipe == this) Destroy();
  }

  KILN_INLINE void Init() {
    const bool first = detail::current_pipe == nullptr;
    detail::current_pipe = this;
    empty_arenas();
    if (kHoldsL0Flags && first) {
      for (int id = 0; id < kL0Flags; ++id) set_flag(PIPE_M, PIPE_MTE1, id);
      detail::ids_of(HardEvent::M_MTE1) |= (1 << kL0Flags) - 1;
    }
  }
  KILN_INLINE void Reset() {
    detail::release_buffers(nullptr);
    if constexpr (KILN_ARCH != 2201) pipe_barrier(PIPE_ALL);
    InitSocState();
    empty_arenas();
  }
  KILN_INLINE void Destroy() {
    pipe_barrier(PIPE_ALL);  // first, so that findings on the last commands can name buffers
    detail::release_buffers(nullptr);
    if (kHoldsL0Flags && detail::current_pipe != nullptr) {
      for (int id = 0; id < kL0Flags; ++id) wait_flag(PIPE_M, PIPE_MTE1, id);
      detail::ids_of(HardEvent::M_MTE1) &= ~((1 << kL0Flags) - 1);
    }
    detail::current_pipe = nullptr;
  }

  // An id that nothing has allocated, for a flag that is waited for at once.
  static KILN_INLINE TEventID FetchEventID(HardEvent event) { return sff0(detail::ids_of(event)); }
  template <HardEvent kEvent>
  static KILN_INLINE TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }
  template <HardEvent kEvent>
  static KILN_INLINE TEventID AllocEventID() {
    const TEventID id = FetchEventID(kEvent);
    if (id > EVENT_ID7) {
      __kiln_report_finding(kiln::Finding::flag, kiln::Severity::fatal,
                            "all 8 ids of this event are in use",
                            "call ReleaseEventID on one first");
    }
    detail::ids_of(kEvent) |= 1 << id;
    return id;
  }
  template <HardEvent kEvent>
  static KILN_INLINE void ReleaseEventID(TEventID id) {
    detail::ids_of(kEvent) &= ~(1 << id);
  }

  KILN_INLINE detail::Arena& arena(TPosition position) {
    return arenas_[static_cast<int>(GetPhyType(position))];
  }
  KILN_INLINE void count_buffers(uint32_t) {}

  // An AIV has just come to drive Matmul objects, so it keeps the buffers in L1 from now on. Those
  // that it made before get a place of their own in TSCM, and become known to the checker.
  KILN_INLINE void adopt_l1_buffers() {
    detail::Arena& l1 = arena(TPosition::TSCM);
    l1.top = TOTAL_L1_SIZE;
    uint16_t queue = 0;
    for (uint64_t left = detail::used_buffers; left != 0; left &= left - 1) {
      detail::Buffer& buffer = detail::buffers[sff1(left)];
      if (buffer.space != kiln::Space::l1) continue;
      const detail::Origin& origin = detail::origins[sff1(left)];
      if (origin.position == TPosition::TSCM)
        buffer.address = l1.take(buffer.bytes, origin.position);
      if (buffer.queue == 0) {
        __kiln_region_begin(buffer.space, buffer.address, buffer.bytes, origin.name);
        continue;
      }
      if (buffer.queue != queue) {
        __kiln_queue_create(buffer.queue, detail::name_of(origin.position), origin.depth);
      }
      queue = buffer.queue;
      __kiln_queue_buffer(queue, buffer.space, buffer.address, buffer.bytes, origin.name);
    }
  }

 private:
  // On the AIC of 220x, the vendor's TPipe keeps the first M_MTE1 flags set for its Matmul.
  static constexpr bool kHoldsL0Flags = KILN_ARCH == 2201 && kiln::kIsAic;
  static constexpr int kL0Flags = 3;

  KILN_INLINE void empty_arenas() {
    const uint32_t scale = KILN_ARCH == 2201 ? 1 : 4;
    arena(TPosition::VECCALC) = {0, TOTAL_UB_SIZE, KILN_ARCH == 2201 ? 0 : TMP_UB_SIZE};
    arena(TPosition::A1) = {0, TOTAL_L1_SIZE};
    arena(TPosition::A2) = {0, TOTAL_L0A_SIZE};
    arena(TPosition::B2) = {0, TOTAL_L0B_SIZE};
    arena(TPosition::CO1) = {0, TOTAL_L0C_SIZE};
    arena(TPosition::C2) = {0, 1024 * scale};
    arena(TPosition::C2PIPE2GM) = {0, KILN_ARCH == 2201 ? 2048U : 4096U};
    detail::cross_buffer_count = 0;
  }

  detail::Arena arenas_[static_cast<int>(Hardware::MAX)];
};

}  // namespace AscendC

KILN_INLINE AscendC::TPipe* GetTPipePtr() { return AscendC::detail::current_pipe; }

namespace AscendC {

using ::GetTPipePtr;

// The part of a memory that TPipe has not handed out.
template <class T, TPosition kWhere>
KILN_INLINE bool PopStackBuffer(LocalTensor<T>& tensor) {
  if (GetTPipePtr() == nullptr) {
    __kiln_report_finding(kiln::Finding::state, kiln::Severity::fatal,
                          "this call takes its temporary space from the TPipe, and there is none",
                          "make a TPipe first, or pass the call a buffer");
  }
  const detail::Arena rest = GetTPipePtr()->arena(kWhere);
  tensor = LocalTensor<T>::in_buffer(kWhere, rest.bottom, rest.top - rest.bottom);
  return true;
}

}  // namespace AscendC

// The members of a user's own pool, whose InitBuffer places each buffer itself.
#define EXTERN_IMPL_BUFPOOL(Pool, position, max_buffers)                            \
 public:                                                                            \
  static constexpr ::AscendC::TPosition poolPos = position;                         \
  KILN_INLINE ~Pool() { ::AscendC::detail::release_buffers(this); }                 \
  KILN_INLINE void Init() { cover(0, 0); }                                          \
  KILN_INLINE void Reset() {                                                        \
    ::AscendC::detail::release_buffers(this);                                       \
    if constexpr (KILN_ARCH != 2201) pipe_barrier(PIPE_ALL);                        \
    cover(extent_.bottom, extent_.top - extent_.bottom);                            \
  }                                                                                 \
  KILN_INLINE ::AscendC::TBufHandle GetBufHandle(uint8_t) const { return nullptr; } \
  KILN_INLINE uint32_t GetCurAddr() const { return next_address_; }                 \
  KILN_INLINE void SetCurAddr(uint32_t address) { next_address_ = address; }        \
  KILN_INLINE uint8_t GetCurBufSize() const { return buffer_count_; }               \
  KILN_INLINE void SetCurBufSize(uint8_t count) { buffer_count_ = count; }          \
  KILN_INLINE ::AscendC::detail::Arena extent() const { return extent_; }           \
  KILN_INLINE void cover(uint32_t address, uint32_t bytes) {                        \
    extent_ = {address, address + bytes};                                           \
    next_address_ = address;                                                        \
    buffer_count_ = 0;                                                              \
  }                                                                                 \
                                                                                    \
 private:                                                                           \
  ::AscendC::detail::Arena extent_;                                                 \
  uint32_t next_address_;                                                           \
  uint8_t buffer_count_
