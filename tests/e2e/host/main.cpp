// Plain C++. The argument chooses what it does right or wrong.
#include <stdio.h>
#include <string.h>

#include "acl/acl.h"
#include "tiling/platform/platform_ascendc.h"

template <class T>
void launch_apply(T* values, float scale, float shift, void* stream);
void launch_fill(int32_t* out, int32_t value, void* stream);
int run_calls(const char* part);

namespace {

aclrtStream first, second;
int32_t* device;
int32_t* host;

aclError read_back() { return aclrtMemcpy(host, 16, device, 16, ACL_MEMCPY_DEVICE_TO_HOST); }

void two_streams() {
  aclrtEvent start, done;
  aclrtCreateEvent(&start);
  aclrtCreateEvent(&done);
  aclrtRecordEvent(start, first);
  aclrtMemcpyAsync(device, 16, host, 16, ACL_MEMCPY_HOST_TO_DEVICE, first);
  launch_apply(device, 2, 1, first);
  aclrtRecordEvent(done, first);
  aclrtStreamWaitEvent(second, done);
  launch_apply(device, 10, 0, second);
  aclrtMemcpyAsync(host, 16, device, 16, ACL_MEMCPY_DEVICE_TO_HOST, second);
  printf("%d ", host[3]);
  aclrtSynchronizeStream(second);
  float ms = 0;
  aclrtEventElapsedTime(&ms, start, done);
  printf("%d %d %u\n", host[3], ms > 0,
         platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv());
}

void codes() {
  void* address;
  printf("%d %d %d %d %d ", aclInit(nullptr), aclrtSetDevice(5),
         aclrtMalloc(&address, 0, ACL_MEM_MALLOC_HUGE_FIRST),
         aclrtMalloc(&address, size_t{1} << 50, ACL_MEM_MALLOC_HUGE_FIRST),
         aclrtSynchronizeStream(&address));
  printf("%s\n", aclGetRecentErrMsg());
}

}  // namespace

int main(int count, char** argv) {
  if (count > 2) return run_calls(argv[2]);
  const auto asked = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&first);
  aclrtCreateStream(&second);
  aclrtMalloc((void**)&device, 32, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMallocHost((void**)&host, 16);
  for (int i = 0; i < 4; ++i) host[i] = i + 1;
  if (asked("streams")) two_streams();
  if (asked("codes")) codes();
  if (asked("early") || asked("wrong_stream") || asked("waited")) {
    launch_fill(device, 7, first);
    launch_fill(device + 8, 7, second);
    if (asked("wrong_stream")) aclrtSynchronizeStream(second);
    if (asked("waited")) aclrtSynchronizeStream(first);
    read_back();
    printf("%d\n", host[0]);
  }
  if (asked("freed")) {
    aclrtFree(device);
    printf("%d\n", read_back());
  }
  if (asked("fault")) {
    launch_fill(device + (1 << 28), 7, first);
    printf("%d\n", aclrtSynchronizeStream(first));
  }
  if (asked("dereference")) printf("%d\n", *device);
  aclrtResetDevice(0);
  aclFinalize();
}
