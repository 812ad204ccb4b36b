// firmware/matmul/tscm.s in Ascend C: C = A * B + bias. A is fp16 in NZ, B is row-major fp16, and
// the bias and C are fp32. Blocks split M first, in whole fractals, and N if blocks are left. Each
// keeps its whole share of A in a TSCM queue, and the Matmul object streams B past it.
#define ASCENDC_CUBE_ONLY
#include "helpers.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

constexpr uint32_t kTscmBytes = 444 * 1024;  // what L1 has left beside B and the bias

struct Share {
  uint32_t first;
  uint32_t size;
};

__aicore__ inline Share share_of(uint32_t size, uint32_t part, uint32_t parts) {
  const uint32_t fractals = DivCeil(size, 16);
  const uint32_t first = fractals * part / parts * 16;
  return {first, Std::min(fractals * (part + 1) / parts * 16, size) - first};
}

__global__ __cube__ void tscm(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c, uint64_t M, uint64_t N,
                              uint64_t K) {
  const uint32_t parts_m = Std::min(GetBlockNum(), DivCeil(M, 16));
  const uint32_t parts_n = Std::min(GetBlockNum() / parts_m, DivCeil(N, 16));
  if (GetBlockIdx() >= parts_m * parts_n) return;
  const Share rows = share_of(M, GetBlockIdx() % parts_m, parts_m);
  const Share cols = share_of(N, GetBlockIdx() / parts_m, parts_n);
  const uint32_t height = AlignUp(rows.size, 16);
  const uint64_t bytes = uint64_t{height} * AlignUp(K, 16) * sizeof(half);
  ascendc_assert(bytes <= kTscmBytes,
                 "this block's share of A needs %lu bytes, but TSCM has %u: use more blocks", bytes,
                 kTscmBytes);

  TCubeTiling tiling;
  tiling.M = M;
  tiling.N = N;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = K;
  tiling.singleCoreM = rows.size;
  tiling.singleCoreN = cols.size;
  tiling.baseM = 128;
  tiling.baseN = 256;
  tiling.baseK = 64;
  tiling.depthA1 = tiling.depthB1 = 2;
  tiling.stepM = tiling.stepN = 1;
  tiling.isBias = 1;

  TPipe pipe;
  Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>,
         MatmulType<TPosition::GM, CubeFormat::ND, half>,
         MatmulType<TPosition::GM, CubeFormat::ND, float>>
      product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);

  TSCM<TPosition::GM, 1> queue;
  pipe.InitBuffer(queue, 1, bytes);
  LocalTensor<half> resident = queue.AllocTensor<half>();
  DataCopy(resident, tensor_at<half>(a)[rows.first * 16],
           DataCopyParams(DivCeil(K, 16), height, AlignUp(M, 16) - height, 0));
  queue.EnQue(resident);
  resident = queue.DeQue<half>();

  product.SetTensorA(resident);
  product.SetTensorB(tensor_at<half>(b)[cols.first]);
  product.SetBias(tensor_at<float>(bias)[cols.first]);
  product.IterateAll(tensor_at<float>(c)[rows.first * N + cols.first]);
  product.End();
  queue.FreeTensor(resident);
}
