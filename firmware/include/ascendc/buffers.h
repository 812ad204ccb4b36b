// The buffers that TPipe hands out, and how one passes from pipe to pipe: by event flags on 220x,
// by a mutex on 351x, and by cross-core flags from the AIVs to their AIC.
#pragma once

#include "ascendc/sync.h"

namespace AscendC::detail {

inline constexpr uint8_t kMaxBuffers = LocalTensor<uint8_t>::kNoBuffer;
inline constexpr uint8_t kNone = 0xff;

struct Buffer {
  uint32_t address;
  uint32_t bytes;
  const void* pool;  // the TPipe or TBufPool that made it
  uint16_t queue;    // 0 for a TBuf
  kiln::Space space;
  bool busy;         // from AllocTensor to FreeTensor
  HardEvent event;   // set, and not yet waited for
  uint8_t event_id;  // kNone without such an event
  uint8_t mutex;     // kNone if it uses flags
  uint8_t holder;    // the pipe that has locked the mutex, or kNone
  uint8_t cross_id;  // kNone unless AIVs fill it for the AIC
  bool cross_freed;  // the AIC signals that it is free, and the AIVs have yet to wait for that
};

constexpr Buffer new_buffer(const void* pool, uint16_t queue, kiln::Space space, uint32_t address,
                            uint32_t bytes) {
  return {address,        bytes, pool,  queue, space, false,
          HardEvent::MAX, kNone, kNone, kNone, kNone, false};
}

inline Buffer buffers[kMaxBuffers];
inline uint64_t used_buffers;
inline uint16_t queue_count;
inline uint8_t cross_buffer_count;

constexpr bool lives_here(kiln::Space space) {
  return space == kiln::Space::ub ? kiln::kRunsVector : kiln::kRunsCube;
}

// The Matmul objects whose AIC works for this AIV. That AIC runs no queue code, and each request to
// it is complete before the next, so the AIV keeps the queues in L1 itself and needs no flags.
inline uint8_t served_objects;

KILN_INLINE bool kept_here(kiln::Space space) {
  return lives_here(space) || (space == kiln::Space::l1 && served_objects != 0);
}

// What an AIV notes of a buffer in L1 that it does not keep yet.
struct Origin {
  const char* name;
  TPosition position;
  uint8_t depth;
};
inline Origin origins[kMaxBuffers];

KILN_INLINE void await_event(Buffer& buffer) {
  if (buffer.event_id == kNone) return;
  wait_flag(source_of(buffer.event), target_of(buffer.event), buffer.event_id);
  ids_of(buffer.event) &= ~(1 << buffer.event_id);
  buffer.event_id = kNone;
}

KILN_INLINE void unlock(Buffer& buffer) {
  if (buffer.holder != kNone) rls_buf(pipe_t(buffer.holder), buffer.mutex);
  buffer.holder = kNone;
}

// `pipe` waits until the buffer has been handed to it.
KILN_INLINE void take(Buffer& buffer, pipe_t pipe) {
  if (KILN_ARCH == 2201 || buffer.mutex == kNone) return await_event(buffer);
  if (buffer.holder == pipe) return;
  unlock(buffer);
  get_buf(pipe, buffer.mutex);
  buffer.holder = pipe;
}

// Hands the buffer on, once the work of `from` so far is done.
KILN_INLINE void give(Buffer& buffer, pipe_t from, pipe_t to) {
  take(buffer, from);
  if (KILN_ARCH != 2201 && buffer.mutex != kNone) return unlock(buffer);
  if (from == to) return pipe_barrier(from);
  constexpr int kLastUserId = 5;
  buffer.event = event_of(from, to);
  buffer.event_id = sff0(ids_of(buffer.event));
  ids_of(buffer.event) |= 1 << buffer.event_id;
  set_flag(from, to, buffer.event_id);
  // Waiting at once costs overlap, but keeps an id free however many buffers there are.
  if (buffer.event_id >= kLastUserId) await_event(buffer);
}

// 220x signals both AIVs at once. On 351x the AIC has an id for each.
KILN_INLINE void cross_flag(bool set, pipe_t pipe, int id) {
  if (served_objects != 0) return;
  const int mode = KILN_ARCH == 2201 ? 2 : 4;
  const int peers = kiln::kIsAic && mode == 4 ? kiln::aivs_per_block : 1;
  for (int peer = 0; peer < peers; ++peer) {
    if (set) {
      library_set(pipe, mode, id + 16 * peer);
    } else {
      library_wait(pipe, mode, id + 16 * peer);
    }
  }
}

KILN_INLINE void await_cross_free(Buffer& buffer) {
  if (!kiln::kIsAic && buffer.cross_freed) cross_flag(false, PIPE_MTE3, buffer.cross_id);
  buffer.cross_freed = false;
}

// Gives the first of `count` table entries in a row.
KILN_INLINE uint8_t claim_entries(uint8_t count) {
  const uint64_t run = count >= kMaxBuffers ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
  for (uint8_t first = 0; first + count <= kMaxBuffers; ++first) {
    if ((used_buffers >> first & run) != 0) continue;
    used_buffers |= run << first;
    return first;
  }
  __kiln_report_finding(kiln::Finding::queue, kiln::Severity::fatal,
                        "a kernel can have at most 64 buffers, and this call needs %d more than "
                        "the %d in use",
                        "merge buffers, or use a TBufPool and Reset it", count,
                        bcnt1(used_buffers));
  return 0;
}

// Drains and forgets the buffers of one pool, or of all if `pool` is null.
KILN_INLINE void release_buffers(const void* pool) {
  uint16_t destroyed = 0;
  for (uint64_t left = used_buffers; left != 0; left &= left - 1) {
    Buffer& buffer = buffers[sff1(left)];
    if (pool != nullptr && buffer.pool != pool) continue;
    used_buffers &= ~(left & -left);
    await_cross_free(buffer);
    await_event(buffer);
    unlock(buffer);
    if (buffer.mutex != kNone) ReleaseMutexID(buffer.mutex);
    if (!kept_here(buffer.space)) continue;
    if (buffer.queue == 0 && buffer.bytes != 0) __kiln_region_end(buffer.space, buffer.address);
    if (buffer.queue != 0 && buffer.queue != destroyed) __kiln_queue_destroy(buffer.queue);
    destroyed = buffer.queue;
  }
}

constexpr const char* name_of(TPosition position) {
  constexpr const char* kNames[] = {"GM",  "A1",   "A2",        "B1",          "B2",     "C1",
                                    "C2",  "CO1",  "CO2",       "VECIN",       "VECOUT", "VECCALC",
                                    "SPM", "TSCM", "C2PIPE2GM", "C2PIPE2LOCAL"};
  return kNames[static_cast<int>(position)];
}

// Where a queue's buffers are, and the pipes that fill and use them.
struct Route {
  TPosition home;
  pipe_t producer;
  pipe_t consumer;
};

constexpr Route route_of(TPosition source, TPosition target) {
  const Hardware from = GetPhyType(source);
  const Hardware to = GetPhyType(target);
  if (from == Hardware::L0C) return {source, PIPE_M, PIPE_FIX};
  switch (to) {
    case Hardware::GM:
      return from == Hardware::L1 ? Route{source, PIPE_MTE2, PIPE_MTE3}
                                  : Route{source, PIPE_V, PIPE_MTE3};
    case Hardware::UB:
      if (from == Hardware::UB) return {source, PIPE_MTE2, PIPE_MTE3};
      return {target, from == Hardware::L1 ? PIPE_MTE1 : PIPE_MTE2, PIPE_V};
    case Hardware::L1:
      return {target, from == Hardware::UB ? PIPE_MTE3 : PIPE_MTE2, PIPE_MTE1};
    case Hardware::FIXBUF:
      return {target, PIPE_FIX, PIPE_FIX};
    case Hardware::L0C:
      return {target, PIPE_M, PIPE_FIX};
    default:
      return {target, from == Hardware::GM ? PIPE_MTE2 : PIPE_MTE1, PIPE_M};
  }
}

// The two ends of a TQue at this position.
constexpr TPosition queue_source(TPosition position) {
  switch (position) {
    case TPosition::A2:
    case TPosition::B2:
    case TPosition::C2:
    case TPosition::C2PIPE2GM:
      return TPosition::A1;
    case TPosition::CO1:
    case TPosition::VECOUT:
    case TPosition::VECCALC:
      return position;
    default:
      return TPosition::GM;
  }
}

constexpr TPosition queue_target(TPosition position) {
  return position == TPosition::CO1 || position == TPosition::VECOUT ? TPosition::GM : position;
}

}  // namespace AscendC::detail
