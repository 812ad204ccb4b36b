// ACL calls against what the vendor's documents promise. The argument chooses the part.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

#include "acl/acl.h"

void launch_fill(int32_t* out, int32_t value, void* stream);
void launch_stripes(int32_t* out, uint32_t blocks, uint32_t rounds, void* stream);

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

namespace {

constexpr size_t kStripeBytes = 65536;
aclrtStream stream;
int32_t* device;
int32_t* locked;

void fail(int line, const char* condition) {
  printf("line %d: %s is false\n", line, condition);
  exit(9);
}

int32_t* allocate(size_t bytes) {
  void* address = nullptr;
  CHECK(aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS);
  return static_cast<int32_t*>(address);
}

int32_t first_word(const int32_t* address) {
  int32_t word = 0;
  CHECK(aclrtMemcpy(&word, 4, address, 4, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
  return word;
}

void copies() {
  CHECK(reinterpret_cast<uintptr_t>(locked) % 64 == 0);
  int32_t pageable = 1;
  aclrtMemcpyAsync(device, 4, &pageable, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  pageable = 2;
  CHECK(first_word(device) == 1);
  launch_fill(device, 7, stream);
  aclrtMemcpyAsync(&pageable, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  CHECK(pageable == 7);

  *locked = 0;
  aclrtMemcpyAsync(locked, 4, device, 4, ACL_MEMCPY_DEFAULT, stream);
  CHECK(*locked == 0);
  aclrtStreamStatus status;
  CHECK(aclrtStreamQuery(stream, &status) == 0 && status == ACL_STREAM_STATUS_COMPLETE);
  CHECK(*locked == 7);

  const int32_t column[2] = {3, 4};
  aclrtMemcpy2d(device, 16, column, 4, 4, 2, ACL_MEMCPY_HOST_TO_DEVICE);
  aclrtMemcpy2dAsync(locked, 8, device, 16, 8, 2, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  aclrtSynchronizeStream(stream);
  CHECK(locked[0] == 3 && locked[1] == 7 && locked[2] == 4 && locked[3] == 7);
}

void refusals() {
  int32_t word = 5;
  CHECK(aclrtMemcpy(device, 4, &word, 4, ACL_MEMCPY_DEVICE_TO_HOST) == ACL_SUCCESS);
  CHECK(first_word(device) == 5);
  CHECK(aclrtMemcpyAsync(device, 4, &word, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream) == 107000);
  CHECK(aclrtMemcpyAsync(locked, 4, &word, 4, ACL_MEMCPY_HOST_TO_HOST, stream) == 207000);
  CHECK(aclrtMemcpy(device, 2, &word, 4, ACL_MEMCPY_HOST_TO_DEVICE) == 107000);
  CHECK(aclrtMemcpy(device, 4, &word, 4, aclrtMemcpyKind(7)) == 100000);
  CHECK(aclrtMemset(nullptr, 0, 0, 0) == ACL_SUCCESS);
  CHECK(aclrtRecordEvent(nullptr, stream) == 100000);
  CHECK(aclrtSynchronizeStreamWithTimeout(stream, -2) == 107000);
  aclrtContext context;
  aclrtGetCurrentContext(&context);
  CHECK(aclrtDestroyContext(context) == 107002);
  CHECK(aclrtGetLastError(ACL_RT_THREAD_LEVEL) == 107002);
  CHECK(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL) == ACL_SUCCESS);
  int streams = 2;
  for (aclrtStream more; aclrtCreateStream(&more) == ACL_SUCCESS;) ++streams;
  CHECK(streams == 1984 && aclrtGetLastError(ACL_RT_THREAD_LEVEL) == 207008);
  aclrtSetDevice(1);
  CHECK(aclrtMemsetAsync(device, 4, 0, 4, stream) == 107003);
}

void memory() {
  for (int i = 0; i < 200; ++i) aclrtFree(allocate(1 << 30));
  for (int i = 0; i < 40000; ++i) aclrtFree(allocate(8192));
  for (int i = 0; i < 10000; ++i) aclrtMemset(allocate(1024), 1024, 1, 1024);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  CHECK(usage.ru_maxrss < 150 << 10);
}

void stale_pointer() {
  for (int i = 0; i < 200; ++i) aclrtFree(allocate(1 << 30));
  int32_t* stale = allocate(1 << 30);
  aclrtFree(stale);
  allocate(1 << 30);
  launch_fill(stale, 7, stream);
}

// The host's wait for a short kernel ends in the middle of a long one.
void free_in_use() {
  int32_t* stripe = allocate(kStripeBytes);
  launch_stripes(stripe, 1, 50, nullptr);
  launch_fill(device, 7, stream);
  aclrtSynchronizeStream(stream);
  aclrtFree(stripe);
}

void free_before_start() {
  int32_t* early = allocate(kStripeBytes);
  launch_fill(early, 7, stream);
  launch_stripes(early, 1, 50, stream);
  aclrtFree(early);
  CHECK(aclrtSynchronizeStream(stream) == ACL_SUCCESS);
}

void free_locked_early() {
  aclrtMemcpyAsync(device, 4, locked, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  aclrtFreeHost(locked);
  CHECK(aclrtSynchronizeStream(stream) != ACL_SUCCESS);
}

// Enough work for the worker threads, which a child does not have.
void forks() {
  int32_t* stripes = allocate(48 * kStripeBytes);
  launch_stripes(stripes, 48, 2, stream);
  aclrtSynchronizeStream(stream);
  aclrtFree(device);
  aclrtFree(device);  // an error of the parent's
  for (const bool launches : {false, true}) {
    if (fork() == 0) {
      alarm(60);
      if (launches) launch_stripes(stripes, 48, 3, stream);
      if (launches) CHECK(aclrtSynchronizeStream(stream) == 0 && first_word(stripes) == 3);
      exit(0);
    }
    int status = -1;
    wait(&status);
    CHECK(status == 0 && first_word(stripes) == 2);
  }
  CHECK(access(getenv("KILN_REPORT"), F_OK) != 0);
}

}  // namespace

int run_calls(const char* part) {
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  device = allocate(32);
  aclrtMallocHost(reinterpret_cast<void**>(&locked), 100);
  if (strcmp(part, "copies") == 0) copies();
  if (strcmp(part, "refusals") == 0) refusals();
  if (strcmp(part, "memory") == 0) memory();
  if (strcmp(part, "stale_pointer") == 0) stale_pointer();
  if (strcmp(part, "free_in_use") == 0) free_in_use();
  if (strcmp(part, "free_before_start") == 0) free_before_start();
  if (strcmp(part, "free_locked_early") == 0) free_locked_early();
  if (strcmp(part, "forks") == 0) forks();
  printf("done\n");
  return 0;
}
