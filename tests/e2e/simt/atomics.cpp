// The same atomic intrinsics serve scalar code and threads.
__aicore__ inline void update(__gm__ int32_t* words, int32_t id) {
  atomicAdd(words, id);
  atomicMin(words + 1, 100 - id);
  atomicMax(words + 2, id);
  atomicExch(words + 3, 7);
  if (atomicCAS(words + 4, 0, 9) == 0) atomicAdd(words + 5, 1);
}

__simt_vf__ void in_thread(__gm__ int32_t* words) { update(words, threadIdx.x); }

extern "C" __global__ __vector__ void atomics(__gm__ int32_t* scalar, __gm__ int32_t* threads) {
  for (int32_t id = 0; id < 40; ++id) update(scalar, id);
  cce::async_invoke<in_thread>(40, threads);
}
