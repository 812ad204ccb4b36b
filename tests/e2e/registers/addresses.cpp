// Address registers, and a scalar load of what the function itself has stored.
namespace {

// Takes its register by value, as the C API does.
__aicore__ void store(vector_f32 row, __ubuf__ float* base, vector_address offset) {
  vst(row, base, offset, NORM_B32, pset_b32(PAT_ALL));
}

}  // namespace

extern "C" __global__ __vector__ void rows(__gm__ float* x, __gm__ float* y, uint32_t count) {
  const auto in = (__ubuf__ float*)0;
  const auto out = (__ubuf__ float*)2048;
  const auto spare = (__ubuf__ uint32_t*)4096;
  copy_gm_to_ubuf(in, x, 0, 1, 6 * 8, 0, 0);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  set_mask_count();
  set_vector_mask(0, count);
  // Twice, since each function counts its passes from 0.
  for (int call = 0; call < 2; ++call) {
    __VEC_SCOPE__ {
      psts(movp_b16(), spare, 0, PK);
#ifdef FROM_DATA
      vector_u32 word;
      vlds(word, (__ubuf__ uint32_t*)in, 0, NORM);
      vsts(word, spare, 0, ONEPT_B32, pset_b32(PAT_ALL));
#endif
      mem_bar(VST_LD);
      const uint32_t passes = spare[0];  // @load
      const float scale = in[0];
      vector_f32 row;
      for (uint16_t i = 0; i < passes; ++i) {
        vld(row, in, vag_b32(128), NORM);
        vmuls(row, row, scale, pset_b32(PAT_ALL));
        store(row, out, vag_b16(128));
      }
      vld(row, out, kiln::reg::indexed_offset<4>(2, 32, 1, 64), NORM);
      vsts(row, out, 3 * 64, NORM_B32, pset_b32(PAT_ALL));
    }
  }
  set_mask_norm();
  set_vector_mask(-1, -1);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  copy_ubuf_to_gm(y, out, 0, 1, 4 * 8, 0, 0);
}

// SSBuffer and UB each have an address 0, and dci drops a dirty line.
extern "C" __global__ __vector__ void memories(__gm__ uint32_t* y) {
  y[16] = 1;
  dsb(DSB_ALL);
  dci();
  *reinterpret_cast<volatile __ssbuf__ uint32_t*>(0) = 5;
  *(volatile __ubuf__ uint32_t*)0 = 7;
  y[0] = *(volatile __ssbuf__ uint32_t*)0;
  y[1] = *(volatile __ubuf__ uint32_t*)0;
}
