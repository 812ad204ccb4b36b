// Synchronisation between the pipes of a core, and between cores.
#pragma once

#include "ascendc/system.h"

namespace AscendC {

using TEventID = int8_t;
using MutexID = uint8_t;

// An event is its two pipes, as two octal digits.
// clang-format off
enum class HardEvent : uint8_t {
  S_V = 001, S_MTE2 = 004, S_MTE3 = 005,
  V_S = 010, V_V = 011, V_M = 012, V_MTE1 = 013, V_MTE2 = 014, V_MTE3 = 015,
  M_S = 020, M_V = 021, M_MTE1 = 023, M_MTE2 = 024, M_FIX = 026,
  MTE1_V = 031, MTE1_M = 032, MTE1_MTE2 = 034, MTE1_MTE3 = 035, MTE1_FIX = 036,
  MTE2_S = 040, MTE2_V = 041, MTE2_M = 042, MTE2_MTE1 = 043, MTE2_MTE3 = 045, MTE2_FIX = 046,
  MTE3_S = 050, MTE3_V = 051, MTE3_MTE1 = 053, MTE3_MTE2 = 054,
  FIX_S = 060, FIX_M = 062, FIX_MTE1 = 063, FIX_MTE2 = 064, FIX_MTE3 = 065, FIX_FIX = 066,
  MAX = 070,
};
// clang-format on

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

namespace detail {

constexpr pipe_t source_of(HardEvent event) { return pipe_t(static_cast<int>(event) >> 3); }
constexpr pipe_t target_of(HardEvent event) { return pipe_t(static_cast<int>(event) & 7); }
constexpr HardEvent event_of(pipe_t from, pipe_t to) { return HardEvent(from << 3 | to); }

// False for a pipe of the other kind of core in a mixed kernel.
constexpr bool runs(pipe_t pipe) {
  if (pipe == PIPE_V || (pipe == PIPE_MTE3 && KILN_ARCH == 3510)) return kiln::kRunsVector;
  return pipe == PIPE_M || pipe == PIPE_MTE1 || pipe == PIPE_FIX ? kiln::kRunsCube : true;
}

// Masks of the ids in use.
inline uint8_t event_ids[static_cast<int>(HardEvent::MAX)];
inline uint32_t mutex_ids;
inline constexpr int kUserMutexIds = 28;

KILN_INLINE void flag(bool set, pipe_t from, pipe_t to, int32_t id) {
  if (!runs(from) || !runs(to)) return;
  if (from == to) {
    if (!set) pipe_barrier(to);
  } else if (set) {
    set_flag(from, to, id);
  } else {
    wait_flag(from, to, id);
  }
}

KILN_INLINE uint8_t& ids_of(HardEvent event) { return event_ids[static_cast<int>(event)]; }

// `to` waits for all that `from` has been given so far.
KILN_INLINE void hand_over_to(pipe_t from, pipe_t to) {
  const int32_t id = sff0(ids_of(event_of(from, to)));
  set_flag(from, to, id);
  wait_flag(from, to, id);
}

KILN_INLINE void library_set(pipe_t pipe, int mode, int id) {
  __kiln_own_cross();
  __kiln_cross_set(pipe, mode, id);
}
KILN_INLINE void library_wait(pipe_t pipe, int mode, int id) {
  __kiln_own_cross();
  __kiln_cross_wait(id, pipe, mode);
}

}  // namespace detail

template <HardEvent kEvent>
KILN_INLINE void SetFlag(int32_t id) {
  detail::flag(true, detail::source_of(kEvent), detail::target_of(kEvent), id);
}
template <HardEvent kEvent>
KILN_INLINE void WaitFlag(int32_t id) {
  detail::flag(false, detail::source_of(kEvent), detail::target_of(kEvent), id);
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
  KILN_INLINE void SetFlag(TEventID id) { detail::flag(true, kFrom, kTo, id); }
  KILN_INLINE void WaitFlag(TEventID id) { detail::flag(false, kFrom, kTo, id); }
};

template <pipe_t kPipe>
KILN_INLINE void PipeBarrier() {
  if constexpr (detail::runs(kPipe)) pipe_barrier(kPipe);
}

template <MemDsbT kScope>
KILN_INLINE void DataSyncBarrier() {
  __kiln_dsb(kScope);
}

struct Mutex {
  template <pipe_t kPipe>
  static KILN_INLINE void Lock(MutexID id) {
    if constexpr (detail::runs(kPipe)) get_buf(kPipe, id);
  }
  template <pipe_t kPipe>
  static KILN_INLINE void Unlock(MutexID id) {
    if constexpr (detail::runs(kPipe)) rls_buf(kPipe, id);
  }
};

KILN_INLINE MutexID AllocMutexID() {
  const int64_t id = sff0(detail::mutex_ids);
  if (id >= detail::kUserMutexIds) {
    __kiln_report_finding(kiln::Finding::flag, kiln::Severity::fatal, "all 28 mutex ids are in use",
                          "call ReleaseMutexID on one first");
  }
  detail::mutex_ids |= 1U << id;
  return id;
}
KILN_INLINE void ReleaseMutexID(MutexID id) { detail::mutex_ids &= ~(1U << id); }

template <uint8_t kMode, pipe_t kPipe>
KILN_INLINE void CrossCoreSetFlag(uint16_t id) {
  __kiln_cross_set(kPipe, kMode, id);
}
template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
KILN_INLINE void CrossCoreWaitFlag(uint16_t id) {
  __kiln_cross_wait(id, kPipe, kMode);
}

template <bool kAivOnly = true>
KILN_INLINE void SyncAll() {
  constexpr int kAics = 11, kAivsArrived = 12, kAicReleases = 13, kAivs = 14;
  pipe_barrier(PIPE_ALL);
  for (int id = kAivOnly ? kAivs : kAics; id <= (kAivOnly ? kAivs : kAicReleases); ++id) {
    __kiln_claim_cross(id, "SyncAll");
  }
  if constexpr (kAivOnly) {
    if constexpr (kiln::kRunsVector) {
      detail::library_set(PIPE_MTE3, 0, kAivs);
      detail::library_wait(PIPE_S, 0, kAivs);
    }
  } else if ASCEND_IS_AIC {
    detail::library_wait(PIPE_S, 2, kAivsArrived);
    detail::library_set(PIPE_FIX, 0, kAics);
    detail::library_wait(PIPE_S, 0, kAics);
    detail::library_set(PIPE_FIX, 2, kAicReleases);
  } else {
    detail::library_set(PIPE_MTE3, 2, kAivsArrived);
    detail::library_wait(PIPE_S, 2, kAicReleases);
  }
}

// The rest signal through words of a zeroed GM workspace, one to a 32-byte block.
namespace detail {

KILN_INLINE __gm__ int32_t* signal_word(const GlobalTensor<int32_t>& workspace, int64_t index) {
  return workspace.GetPhyAddr(index * (ONE_BLK_SIZE / sizeof(int32_t)));
}

KILN_INLINE void publish(__gm__ int32_t* word, int32_t value) {
  pipe_barrier(PIPE_ALL);
  dsb(DSB_DDR);
  st_dev(value, word, 0);
  dsb(DSB_DDR);
}

// Waits for the word to be `from`, and makes it `to`.
KILN_INLINE void hand_over(__gm__ int32_t* word, int32_t from, int32_t to) {
  if constexpr (!kiln::kRunsVector) return;
  pipe_barrier(PIPE_ALL);
  while (ld_dev(word, 0) != from) {
  }
  publish(word, to);
}

// The vendor's calls poll through a copy of the words in UB, which leaves `blocks` blocks of their
// workspace overwritten.
KILN_INLINE void overwrite_copy(const char* call, const LocalTensor<int32_t>& copy, int64_t blocks,
                                int32_t value) {
  if constexpr (!kiln::kRunsVector) return;
  constexpr uint32_t kWords = ONE_BLK_SIZE / sizeof(int32_t);
  kiln::rules::check_sync_workspace(call, copy.GetLength(), blocks * ONE_BLK_SIZE);
  const uint32_t words = Std::min(blocks * kWords, copy.GetLength() / sizeof(int32_t));
  for (uint32_t i = 0; i < words; ++i) copy.SetValue(i, i % kWords == 0 ? value : 0);
  pipe_barrier(PIPE_ALL);
}

KILN_INLINE int64_t vector_cores(bool aiv_only) { return GetBlockNum() * (aiv_only ? 1 : 2); }

}  // namespace detail

template <bool kAivOnly = true>
KILN_INLINE void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& copy,
                         int32_t cores = 0) {
  if constexpr (!kiln::kRunsVector) return;
  if (cores == 0) cores = GetBlockNum() * (kAivOnly ? 1 : GetTaskRatio());
  pipe_barrier(PIPE_ALL);
  __gm__ int32_t* own = detail::signal_word(workspace, GetBlockIdx());
  const int32_t round = ld_dev(own, 0) + 1;
  detail::publish(own, round);
  for (int32_t core = 0; core < cores; ++core) {
    while (ld_dev(detail::signal_word(workspace, core), 0) < round) {
    }
  }
  detail::overwrite_copy("SyncAll", copy, cores, round);
}

template <bool kAivOnly = true>
KILN_INLINE void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& copy,
                       int32_t block, int32_t id) {
  detail::hand_over(detail::signal_word(workspace, detail::vector_cores(kAivOnly) * id + block), 0,
                    1);
  detail::overwrite_copy("IBSet", copy, 1, 1);
}
template <bool kAivOnly = true>
KILN_INLINE void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& copy,
                        int32_t block, int32_t id) {
  detail::hand_over(detail::signal_word(workspace, detail::vector_cores(kAivOnly) * id + block), 1,
                    0);
  detail::overwrite_copy("IBWait", copy, 1, 0);
}

// One turn goes round the AIVs in order. Each has a word, which is 1 when the turn is its own.
KILN_INLINE void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& workspace,
                                               LocalTensor<int32_t>& copy) {
  if constexpr (!kiln::kRunsVector) return;
  detail::publish(detail::signal_word(workspace, GetBlockIdx()), GetBlockIdx() == 0);
  SyncAll();
  detail::overwrite_copy("InitDetermineComputeWorkspace", copy, GetBlockNum(), 0);
}
KILN_INLINE void WaitPreBlock(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>& copy) {
  detail::hand_over(detail::signal_word(workspace, GetBlockIdx()), 1, 0);
  detail::overwrite_copy("WaitPreBlock", copy, GetBlockNum(), 0);
}
KILN_INLINE void NotifyNextBlock(GlobalTensor<int32_t>& workspace, LocalTensor<int32_t>&) {
  if constexpr (!kiln::kRunsVector) return;
  const int64_t next = (GetBlockIdx() + 1) % (GetBlockNum() * GetTaskRatio());
  detail::publish(detail::signal_word(workspace, next), 1);
}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

// One group of AIVs waits until each of another group has arrived.
template <PipeMode kMode>
class GroupBarrier {
 public:
  KILN_INLINE GroupBarrier(GM_ADDR workspace, uint32_t arriving, uint32_t waiting)
      : workspace_(workspace), arriving_(arriving), waiting_(waiting) {}

  KILN_INLINE void Arrive(uint32_t index) {
    if constexpr (kiln::kRunsVector) detail::publish(word(index), ++arrivals_);
  }
  KILN_INLINE void Wait(uint32_t) {
    if constexpr (!kiln::kRunsVector) return;
    ++waits_;
    for (uint32_t index = 0; index < arriving_; ++index) {
      while (ld_dev(word(index), 0) < waits_) {
      }
    }
  }
  KILN_INLINE uint64_t GetWorkspaceLen() const { return Std::max(arriving_, waiting_) * kStride; }

 private:
  static constexpr uint64_t kStride = 512;

  KILN_INLINE __gm__ int32_t* word(uint32_t index) const {
    return (__gm__ int32_t*)(workspace_ + index * kStride);
  }

  GM_ADDR workspace_;
  uint32_t arriving_;
  uint32_t waiting_;
  int32_t arrivals_ = 0;
  int32_t waits_ = 0;
};

// These let fused kernels overlap. Kiln runs the kernels of a stream one after another, which
// keeps every order that they could ask for.
template <pipe_t kAivPipe = PIPE_MTE3, pipe_t kAicPipe = PIPE_FIX, bool kForce = false>
KILN_INLINE void SetNextTaskStart() {}
template <bool kForce = false>
KILN_INLINE void WaitPreTaskEnd() {}

}  // namespace AscendC
