// Y = relu(relu(X * W) * W), driven by vector code. Each AIV takes 64 rows: the first product comes
// to UB a tile at a time, and goes on through a TSCM queue to be the second one's A.
#include "lib/matmul_intf.h"

using namespace AscendC;

constexpr int kRows = 64;
constexpr int kWidth = 96;
constexpr int kTileWidth = 32;

using InGm = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using InUb = MatmulType<TPosition::VECIN, CubeFormat::ND, half>;
using InTscm = MatmulType<TPosition::TSCM, CubeFormat::NZ, half>;

__global__ __aicore__ void two_layers(GM_ADDR x, GM_ADDR w, GM_ADDR y,
                                      __kfc_workspace__ GM_ADDR workspace) {
  TCubeTiling tiling;
  tiling.M = tiling.singleCoreM = tiling.baseM = kRows;
  tiling.N = tiling.singleCoreN = tiling.Ka = tiling.Kb = tiling.singleCoreK = kWidth;
  tiling.baseN = tiling.baseK = kTileWidth;
  tiling.depthA1 = tiling.depthB1 = 2;
  tiling.stepM = tiling.stepN = 1;

  TPipe pipe;
  Matmul<InGm, InGm, InUb> first;
  Matmul<InTscm, InGm, InUb> second;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), first, &tiling, second, &tiling);

  GlobalTensor<half> input, weights, output;
  input.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x) + GetBlockIdx() * kRows * kWidth);
  weights.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(w));
  output.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y) + GetBlockIdx() * kRows * kWidth);

  TBuf<TPosition::VECIN> results;
  TQue<TPosition::VECOUT, 1> activated;
  TSCM<TPosition::VECOUT, 1> hidden;
  pipe.InitBuffer(results, kRows * kWidth * sizeof(half));
  pipe.InitBuffer(activated, 1, kRows * kWidth * sizeof(half));
  pipe.InitBuffer(hidden, 1, kRows * kWidth * sizeof(half));
  const auto relu = [&](int count) {
    const LocalTensor<half> values = activated.AllocTensor<half>();
    Relu(values, results.Get<half>(), count);
    activated.EnQue(values);
    return activated.DeQue<half>();
  };

  LocalTensor<half> resident = hidden.AllocTensor<half>();
  first.SetTensorA(input);
  first.SetTensorB(weights);
  for (int col = 0; first.Iterate(); col += kTileWidth) {
    first.GetTensorC(results.Get<half>(), 0, true);
    const LocalTensor<half> tile = relu(kRows * kTileWidth);
    DataCopy(resident[col * kRows], tile,
             Nd2NzParams(1, kRows, kTileWidth, 0, kTileWidth, kRows, 1, 0));
    activated.FreeTensor(tile);
  }
  first.End();
  hidden.EnQue(resident);

  resident = hidden.DeQue<half>();
  second.SetTensorA(resident);
  second.SetTensorB(weights);
  second.IterateAll(results.Get<half>());
  second.End();
  hidden.FreeTensor(resident);

  const LocalTensor<half> all = relu(kRows * kWidth);
  DataCopy(output, all, kRows * kWidth);
  activated.FreeTensor(all);
}
