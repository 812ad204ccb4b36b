// A register variable behaves as a value, whatever the C++ around it does.
namespace {

template <class T>
struct Wrapped {
  using RegType = kiln::reg::Vector<T>;
  RegType reg;
};

__aicore__ __attribute__((noinline)) vector_f32 doubled(vector_f32 x, vector_bool mask) {
  vadd(x, x, x, mask, MODE_ZEROING);
  return x;
}

}  // namespace

extern "C" __global__ __vector__ void rows(__gm__ float* x, __gm__ float* y) {
  const auto in = (__ubuf__ float*)0;
  auto out = (__ubuf__ float*)1024;
  copy_gm_to_ubuf(in, x, 0, 1, 16, 0, 0);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  __VEC_SCOPE__ {
    const vector_bool all = pset_b32(PAT_ALL);
    const auto put = [&](const auto& row) { vsts(row, out, 64, NORM_B32, all, POST_UPDATE); };
    vector_f32 even, odd;
    vlds(even, odd, in, 0, DINTLV_B32);
    put(doubled(even, all));
    put(even);

    vector_f32 copy = odd;
    vmuls(odd, odd, -1, all);
    put(copy);
    copy = odd;
    vand((vector_u32&)odd, (vector_u32&)odd, vector_u32(even), pset_b32(PAT_ALLF));
    put(copy);
    put(odd);

    uint32_t left = 70;
    vector_bool first = plt_b32(left, POST_UPDATE);
    const vector_bool kept = first;
    first = plt_b32(left, POST_UPDATE);
    Wrapped<float> marks;
    vdup(marks, 1, kept, MODE_ZEROING);
    vdup(marks, 2 + left, first, MODE_MERGING);
    put(marks);

    vector_f16 narrow;
    vcvt(narrow, even, all, PART_ODD, RS_ENABLE, ROUND_F);
    vcvt(copy, narrow, pset_b16(PAT_ALL), PART_ODD);
    put(copy);
  }
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  copy_ubuf_to_gm(y, (__ubuf__ float*)1024, 0, 1, 7 * 8, 0, 0);
}
