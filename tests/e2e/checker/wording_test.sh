# A finding lands on the user's line, and its fix is in the API that the user wrote.
cat >ascend.cpp <<'END'
#include "kernel_operator.h"
using namespace AscendC;
__aicore__ inline void copy_out(GlobalTensor<float>& to, LocalTensor<float>& from) {
  DataCopy(to, from, 64);
}
extern "C" __global__ __vector__ void k(GM_ADDR out) {
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)out);
  LocalTensor<float> local(TPosition::VECCALC, 0, 64);
  Duplicate(local, 1.0f, 64);
  copy_out(global, local);
}
END
"$KILN" run ascend.cpp --arg scratch:256 >out 2>err && exit 1
grep -q 'ascend.cpp:4: error: nothing orders' err
grep -q 'called from .*ascend.cpp:11' err
grep -q 'SetFlag<HardEvent::V_MTE3>(EVENT_ID0);` after .*ascend.cpp:10' err

cat >cce.cpp <<'END'
extern "C" __global__ __vector__ void k(__gm__ float* out) {
  vector_dup((__ubuf__ float*)0, 1.0f, 1, 1, 1, 8, 8);
  copy_ubuf_to_gm(out, (__ubuf__ float*)0, 0, 1, 8, 0, 0);
}
END
"$KILN" run cce.cpp --arg scratch:256 >out 2>err && exit 1
grep -q 'wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);` before .*cce.cpp:3' err

# Start-up code calls a kernel that takes such a struct, and the kernel still ends at its own line.
cat >unpacked.cpp <<'END'
struct Scale { float factor; };
extern "C" __global__ __vector__ void k(Scale) {
  set_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);
}
END
head -c 4 /dev/zero >scale.bin
"$KILN" run unpacked.cpp --arg struct:scale.bin >out 2>err && exit 1
grep -q 'wait_flag(PIPE_V, PIPE_MTE2, EVENT_ID0);` before .*unpacked.cpp:4' err
