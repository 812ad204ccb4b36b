// C = A * B in four tiles, with A copied into L1 by the AIVs. Each AIV multiplies matrices of its
// own. `how` chooses a way to do that, or a mistake.
#include "helpers.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

enum How { plain, early_tscm, late_a1, query, no_depth, unasked_wait, long_rows };
constexpr int kSide = 32;
constexpr int kCount = kSide * kSide;

template <class Queue, class Product>
__aicore__ inline void multiply(Queue& queue, Product& product, GM_ADDR a, GM_ADDR b, GM_ADDR c,
                                How how) {
  const int own = GetSubBlockIdx() * kCount;
  LocalTensor<half> resident = queue.template AllocTensor<half>();
  DataCopy(resident, tensor_at<half>(a)[own], kCount);  // @fill
  queue.EnQue(resident);
  if (how == query) queue.HasTensorInQue();  // @query
  resident = queue.template DeQue<half>();
  product.SetTensorA(resident);
  product.SetTensorB(tensor_at<half>(b));
  if (how == long_rows) product.SetSingleShape(kSide, 65535, kSide);
  const GlobalTensor<float> result = tensor_at<float>(c)[own];
  product.template IterateAll<false>(result, 0, false, how != unasked_wait);  // @multiply
  product.WaitIterateAll();                                                   // @wait
  product.End();
  queue.FreeTensor(resident);
}

__global__ __mix__(1, 2) void served(GM_ADDR a, GM_ADDR b, GM_ADDR c,
                                     __kfc_workspace__ GM_ADDR workspace, How how) {
  TCubeTiling tiling;
  tiling.M = tiling.N = tiling.Ka = tiling.Kb = kSide;
  tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK = tiling.baseK = kSide;
  tiling.baseM = tiling.baseN = kSide / 2;
  tiling.depthA1 = tiling.stepM = tiling.stepN = 1;
  tiling.depthB1 = how == no_depth ? 0 : 1;

  TPipe pipe;
  TSCM<TPosition::GM, 1> tscm;
  TQue<TPosition::A1, 1> a1;
  if (how == early_tscm) pipe.InitBuffer(tscm, 1, kCount * sizeof(half));
  Matmul<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>,
         MatmulType<TPosition::GM, CubeFormat::ND, half>,
         MatmulType<TPosition::GM, CubeFormat::ND, float>>
      product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);  // @register
  if (how == late_a1) {
    pipe.InitBuffer(a1, 1, kCount * sizeof(half));
    return multiply(a1, product, a, b, c, how);
  }
  if (how != early_tscm) pipe.InitBuffer(tscm, 1, kCount * sizeof(half));
  multiply(tscm, product, a, b, c, how);
}
