// A 32 x 32 x 32 product with A in TSCM, and one mistake chosen by `mistake`; 0 is none.
#include "lib/matmul_intf.h"

using namespace AscendC;

enum Mistake { none, transposition, position, tiling_format, too_small, taken_id, too_many };
constexpr int kSide = 32;

__global__ __mix__(1, 1) void mistaken(GM_ADDR a, GM_ADDR b, GM_ADDR c,
                                       __kfc_workspace__ GM_ADDR workspace, int mistake) {
  TCubeTiling tiling;
  tiling.M = tiling.N = tiling.Ka = tiling.Kb = kSide;
  tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK = kSide;
  tiling.baseM = tiling.baseN = tiling.baseK = kSide;
  if (mistake == tiling_format) {
    // What the host's generator notes for an A in TSCM as ND.
    using kiln::matmul::Declared;
    tiling.depthBL1CacheUB =
        Declared::kVersion << 3 * Declared::kBits | Declared{Declared::l1}.bits();
  }

  TPipe pipe;
  Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>,
         MatmulType<TPosition::GM, CubeFormat::ND, half>,
         MatmulType<TPosition::GM, CubeFormat::ND, float>>
      product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);  // @register

  GlobalTensor<half> left, right;
  GlobalTensor<float> result;
  left.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(a));
  right.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(b));
  result.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(c));

  if (mistake == too_many) {
    TSCM<TPosition::VECOUT, 1> one, other;
    pipe.InitBuffer(one, 5, 512);
    pipe.InitBuffer(other, 5, 512);  // @many
  }
  if (mistake == taken_id) CrossCoreSetFlag<2, PIPE_MTE3>(1);  // @signal

  TSCM<TPosition::GM, 1> above, queue;
  const int count = mistake == too_small ? kSide * kSide / 2 : kSide * kSide;
  pipe.InitBuffer(above, 1, kSide * kSide * sizeof(half));
  pipe.InitBuffer(queue, 1, count * sizeof(half));
  LocalTensor<half> resident = queue.AllocTensor<half>();
  DataCopy(resident, left, count);
  queue.EnQue(resident);
  resident = queue.DeQue<half>();

  if (mistake == position) {
    product.SetTensorA(left);  // @in_gm
  } else {
    product.SetTensorA(resident, mistake == transposition);  // @in_tscm
  }
  product.SetTensorB(right);
  product.IterateAll(result);  // @multiply
  product.End();
  queue.FreeTensor(resident);
}
