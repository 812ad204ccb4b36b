// Turns a crash or an endless loop in the operator's code into a record with its call stack.
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "host.h"

extern "C" const char __ehdr_start[];

namespace kiln::toolkit {
namespace {

constexpr size_t kMaxParameters = 256;
constexpr size_t kWindowBytes = size_t{1} << 24;  // of addresses, for each parameter
constexpr rlim_t kMaxHeapBytes = rlim_t{4} << 30;
constexpr int kOwnFrames = 2;             // the handler, and the kernel's return stub
constexpr double kWallPerCpuSecond = 12;  // for code that sleeps, on a busy machine
constexpr double kStartSeconds = 10;      // for the constructors of globals

const char* crash_path;
char* device_memory;

void on_signal(int signal, siginfo_t* details, void*) {
  op::Crash crash{signal, -1, reinterpret_cast<uint64_t>(details->si_addr)};
  const uint64_t window =
      (crash.address - reinterpret_cast<uint64_t>(device_memory)) / kWindowBytes;
  if (signal == SIGSEGV && device_memory != nullptr && window < kMaxParameters) {
    crash.unreadable_input = window;
  }
  void* frames[op::Crash::kMaxFrames];
  const int count = backtrace(frames, op::Crash::kMaxFrames);
  for (int i = kOwnFrames; i < count; ++i) {
    // A return address is just past its call.
    crash.frames[i - kOwnFrames] = static_cast<char*>(frames[i]) - __ehdr_start - (i > kOwnFrames);
  }
  write(open(crash_path, O_WRONLY | O_CREAT, 0600), &crash, sizeof crash);
  _exit(0);  // the record says what happened
}

// Before the operator's own globals are constructed.
__attribute__((constructor(101))) void watch(int, char** arguments) {
  static char stack[1 << 16];  // the program's own may be what has run out
  crash_path = arguments[3];
  void* frame;
  backtrace(&frame, 1);  // loads the unwinder, which a handler must not do
  const stack_t spare{stack, 0, sizeof stack};
  sigaltstack(&spare, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGPROF, SIGALRM}) {
    sigaction(signal, &action, nullptr);
  }
  const rlimit heap{kMaxHeapBytes, kMaxHeapBytes};
  setrlimit(RLIMIT_DATA, &heap);
  setvbuf(stdout, nullptr, _IONBF, 0);
  limit_time(kStartSeconds);
}

void set_timer(int which, double seconds) {
  const long microseconds = std::max(1L, std::lround(seconds * 1e6));
  const itimerval timer{{}, {microseconds / 1000000, microseconds % 1000000}};
  setitimer(which, &timer, nullptr);
}

}  // namespace

void limit_time(double seconds) {
  set_timer(ITIMER_PROF, seconds);
  set_timer(ITIMER_REAL, kWallPerCpuSecond * seconds);
}

void* device_address(size_t parameter) {
  if (device_memory == nullptr) {
    device_memory = static_cast<char*>(mmap(nullptr, kMaxParameters * kWindowBytes, PROT_NONE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  }
  return device_memory + parameter * kWindowBytes;
}

}  // namespace kiln::toolkit
