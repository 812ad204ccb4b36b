// C = A * B + bias with the Matmul object. Each core takes an equal band of rows.
// Types, formats and transpositions come from the defines of matmul.toml.
#include "helpers.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

using AType = MatmulType<TPosition::GM, CubeFormat::A_FORMAT, INPUT, TRANSPOSE_A>;
using BType = MatmulType<TPosition::GM, CubeFormat::B_FORMAT, INPUT, TRANSPOSE_B>;
using CType = MatmulType<TPosition::GM, CubeFormat::ND, OUTPUT>;
using BiasType = MatmulType<TPosition::GM, CubeFormat::ND, ADDEND>;

__global__ CORES void multiply(GM_ADDR a, GM_ADDR b, GM_ADDR bias, GM_ADDR c,
                               __kfc_workspace__ GM_ADDR workspace, int M, int N, int K) {
  TCubeTiling tiling;
  tiling.M = M;
  tiling.N = tiling.singleCoreN = N;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = K;
  tiling.baseM = tiling.baseN = tiling.baseK = 64;
  tiling.depthA1 = tiling.depthB1 = 2;
  tiling.stepM = tiling.stepN = 1;
  tiling.isBias = 1;

  TPipe pipe;
  Matmul<AType, BType, CType, BiasType> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);

  const int band = AlignUp(DivCeil(M, GetBlockNum() * GetTaskRatio()), 64);
  const int row = GetBlockIdx() * band;
  if (row >= M) return;
  constexpr int kC0 = 256 / kiln::bits_of<INPUT>;
  const int row_step = AType::format == CubeFormat::NZ ? (TRANSPOSE_A ? AlignUp(K, 16) : kC0)
                                                       : (TRANSPOSE_A ? 1 : K);
  product.SetTail(Std::min(band, M - row));
  product.SetTensorA(tensor_at<INPUT>(a)[row * row_step], TRANSPOSE_A);
  product.SetTensorB(tensor_at<INPUT>(b), TRANSPOSE_B);
  product.SetBias(tensor_at<ADDEND>(bias));
  product.IterateAll(tensor_at<OUTPUT>(c)[row * N]);
  product.End();
}
