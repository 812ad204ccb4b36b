#include <cstdint>

struct Step {
  float scale;
  float shift;
};

template <class T, int kCount>
__global__ __aicore__ void apply(__gm__ T* values, Step step) {
  for (int i = 0; i < kCount; ++i) {
    st_dev(__builtin_bit_cast(uint32_t, T(ld_dev(values + i, 0) * step.scale + step.shift)),
           (__gm__ uint32_t*)values + i, 0);
  }
}

template <class T>
void launch_apply(T* values, float scale, float shift, void* stream) {
  apply<T, 4><<<1, nullptr, stream>>>(values, Step{scale, shift});
}
template void launch_apply(float*, float, float, void*);
template void launch_apply(int32_t*, float, float, void*);

extern "C" __global__ __vector__ void fill(__gm__ int32_t* out, int32_t value) {
  __ubuf__ int32_t* ub = nullptr;
  for (int i = 0; i < 8; ++i) ub[i] = value;
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm(out, ub, 0, 1, 1, 0, 0);
}

void launch_fill(int32_t* out, int32_t value, void* stream) {
  fill<<<1, nullptr, stream>>>(out, value);
}

// Each block fills its 64 KB with the number of rounds, that many times.
extern "C" __global__ __vector__ void stripes(__gm__ int32_t* out, uint32_t rounds) {
  __ubuf__ int32_t* ub = nullptr;
  vector_dup(ub, int32_t(rounds), 16, 1, 1, 8, 8);
  for (uint32_t piece = 0; piece < 16 * rounds; ++piece) {
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm(out + (get_block_idx() * 16 + piece % 16) * 1024, ub, 0, 1, 128, 0, 0);
  }
}

void launch_stripes(int32_t* out, uint32_t blocks, uint32_t rounds, void* stream) {
  stripes<<<blocks, nullptr, stream>>>(out, rounds);
}
