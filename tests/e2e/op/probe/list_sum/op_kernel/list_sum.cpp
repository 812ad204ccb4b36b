#include "../inc/flush.h"  // as if the build had flattened the folders
#include "kernel_operator_list_tensor_intf.h"
#include "list_sum_key.h"

#if ORIG_DTYPE_X == DT_FLOAT
constexpr int kTypeMark = 100;
#else
constexpr int kTypeMark = INTEGER_MARK;  // from CMakeLists.txt
#endif

// y[i] = the weighted sum of x[...][i], times STEP, plus a mark of its type. It passes through the
// workspace, and `calls` counts up in place. `positive` lists the places of the sums above 0.
template <class T, int STEP, bool NEGATE>
__global__ __aicore__ void list_sum(GM_ADDR x, GM_ADDR calls, GM_ADDR length, GM_ADDR y,
                                    GM_ADDR callsOut, GM_ADDR positive, GM_ADDR spare,
                                    GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GET_TILING_DATA_MEMBER(ListSumTiling, terms, terms, tiling);
  AscendC::ListTensorDesc list(x);
  __gm__ DTYPE_Y* sums = (__gm__ T*)AscendC::GetUserWorkspace(workspace);
  AscendC::GlobalTensor<T> result;
  result.SetGlobalBuffer((__gm__ T*)y);
  for (uint32_t i = 0; i < data.length; ++i) {
    sums[i] = 0;
    for (uint32_t k = 0; k < terms.count; ++k)
      sums[i] += list.GetDataPtr<T>(k)[i] * terms.weights[k];
    result.SetValue(i, (NEGATE ? -sums[i] : sums[i]) * STEP + kTypeMark);
  }
  if (callsOut != nullptr) *(__gm__ int32_t*)callsOut = *(__gm__ int32_t*)calls + 1;
  uint64_t found = 0;
  for (uint32_t i = 0; positive != nullptr && i < data.length; ++i) {
    if (sums[i] > 0) ((__gm__ int32_t*)positive)[found++] = i;
  }
  ((__gm__ uint64_t*)shapes)[0] = 1;
  ((__gm__ uint64_t*)shapes)[1] = found;
  Flush(result);
}
