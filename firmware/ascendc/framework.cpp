// One small kernel for each part of the framework: queues, pools, and ways for cores to meet.
#include "kernel_operator.h"

using namespace AscendC;

constexpr uint32_t kBlock = 8;  // int32_t in 32 bytes

__aicore__ inline GlobalTensor<int32_t> view(__gm__ int32_t* address) {
  GlobalTensor<int32_t> tensor;
  tensor.SetGlobalBuffer(address);
  return tensor;
}

template <class Queue>
__aicore__ inline void send(Queue& queue, int32_t value) {
  const LocalTensor<int32_t> tensor = queue.template AllocTensor<int32_t>();  // @alloc
  Duplicate(tensor, value, kBlock);
  queue.EnQue(tensor);
}

template <class Queue>
__aicore__ inline void store(Queue& queue, __gm__ int32_t* out) {
  LocalTensor<int32_t> tensor = queue.template DeQue<int32_t>();
  DataCopy(view(out), tensor, kBlock);
  queue.FreeTensor(tensor);
}

// More buffers are in flight than there are event ids.
extern "C" __global__ __vector__ void deep_queue(__gm__ int32_t* out, __gm__ int32_t*) {
  TPipe pipe;
  TQue<TPosition::VECOUT, 8> queue;
  pipe.InitBuffer(queue, 8, kBlock * sizeof(int32_t));
  for (int32_t first = 0; first < 16; first += 8) {
    for (int32_t i = 0; queue.VacantInQue(); ++i) send(queue, first + i);
    for (int32_t i = 0; queue.HasTensorInQue(); ++i) store(queue, out + (first + i) * kBlock);
  }
}

extern "C" __global__ __vector__ void no_free_buffer(__gm__ int32_t* out, __gm__ int32_t*) {
  TPipe pipe;
  TQue<TPosition::VECOUT, 2> queue;
  pipe.InitBuffer(queue, 1, kBlock * sizeof(int32_t));
  send(queue, 0);
  send(queue, 1);
  store(queue, out);
}

extern "C" __global__ __vector__ void too_large(__gm__ int32_t*, __gm__ int32_t*) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 300 * 1024);  // @large
}

// Two pools take turns in the same memory.
extern "C" __global__ __vector__ void pools(__gm__ int32_t* out, __gm__ int32_t*) {
  TPipe pipe;
  TBufPool<TPosition::VECCALC> pools[2];
  pipe.InitBufPool(pools[0], 64);
  pipe.InitBufPool(pools[1], 64, pools[0]);
  for (int32_t i = 0; i < 16; ++i) {
    TQue<TPosition::VECOUT, 1> queue;
    pools[i % 2].InitBuffer(queue, 2, kBlock * sizeof(int32_t));
    send(queue, i);
    store(queue, out + i * kBlock);
    pools[i % 2].Reset();
  }
}

// Each core writes the value that its neighbour wants, and fetches its own after `meet`.
template <class Meet>
__aicore__ inline void exchange(__gm__ int32_t* out, __gm__ int32_t* workspace, Meet meet) {
  const LocalTensor<int32_t> value(TPosition::VECCALC, 0, kBlock);
  const int32_t core = GetBlockIdx();
  const int32_t next = (core + 1) % 16;
  __gm__ int32_t* mailboxes = workspace + 4096;
  Duplicate(value, next, kBlock);
  PipeBarrier<PIPE_ALL>();
  DataCopy(view(mailboxes + next * kBlock), value, kBlock);
  LocalTensor<int32_t> polled(TPosition::VECCALC, 1024, 17 * kBlock);
  meet(core, polled);
  DataCopy(value, view(mailboxes + core * kBlock), kBlock);
  PipeBarrier<PIPE_ALL>();
  DataCopy(view(out + core * kBlock), value, kBlock);
}

extern "C" __global__ __vector__ void hard_sync(__gm__ int32_t* out, __gm__ int32_t* workspace) {
  exchange(out, workspace, [](int32_t, auto&) { SyncAll(); });
}

extern "C" __global__ __mix__(1, 2) void mixed_sync(__gm__ int32_t* out,
                                                    __gm__ int32_t* workspace) {
  exchange(out, workspace, [](int32_t, auto&) { SyncAll<false>(); });
}

extern "C" __global__ __vector__ void soft_sync(__gm__ int32_t* out, __gm__ int32_t* workspace) {
  exchange(out, workspace, [&](int32_t, auto& ub) { SyncAll(view(workspace), ub); });
}

extern "C" __global__ __vector__ void pair_sync(__gm__ int32_t* out, __gm__ int32_t* workspace) {
  exchange(out, workspace, [&](int32_t core, auto& ub) {
    IBSet(view(workspace), ub, core, 0);
    IBWait(view(workspace), ub, (core + 15) % 16, 0);
  });
}

extern "C" __global__ __vector__ void group_sync(__gm__ int32_t* out, __gm__ int32_t* workspace) {
  exchange(out, workspace, [&](int32_t core, auto&) {
    GroupBarrier<PipeMode::MTE3_MODE> barrier((GM_ADDR)workspace, 16, 16);
    barrier.Arrive(core);
    barrier.Wait(core);
  });
}

extern "C" __global__ __vector__ void no_sync(__gm__ int32_t* out, __gm__ int32_t* workspace) {
  exchange(out, workspace, [](int32_t, auto&) { PipeBarrier<PIPE_ALL>(); });
}

extern "C" __global__ __vector__ void scalar_unit(__gm__ int32_t* out, __gm__ int32_t*) {
  WriteGmByPassDCache(out, -5);
  set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM);
  st_atomic<int32_t>(12, out);
  set_st_atomic_cfg(ATOMIC_NONE, ATOMIC_SUM);
  const uint64_t bits = ReadGmByPassDCache(out) << 4;
  printf("%ld %ld %ld %ld %ld %ld\n", GetBitCount<1>(bits), GetBitCount<0>(bits),
         GetSFFValue<1>(bits), CountLeadingZero(bits), CountBitsCntSameAsSignBit(~bits),
         GetSFFValue<0>(~uint64_t{0}));
  SetCtrlSpr<6, 10>(4 | 1 << 3);
  SetCtrlSpr<48, 48>(1);
  printf("%lx %.2f\n", get_ctrl(), half(1.25));
  ResetCtrlSpr<6, 10>();
  ResetCtrlSpr<48, 48>();
}

extern "C" __global__ __vector__ void watched_ub(__gm__ int32_t*, __gm__ int32_t*) {
  const LocalTensor<int32_t> tensor(TPosition::VECCALC, 0, 3 * kBlock);
  CheckLocalMemoryIA({0, 2, 2, false, false, false, true, false, false, true});
  Duplicate(tensor, 3, 2 * kBlock);
  DumpTensor(tensor, 9, 2);
  Duplicate(tensor, 3, 3 * kBlock);  // @watched
}
