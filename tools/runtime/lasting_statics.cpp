// libkiln still runs kernels and reports findings while the program exits, so its statics must
// outlive every exit handler. rules.mk sends the registration of their destructors here.
#include <dlfcn.h>
#include <unistd.h>

using Destructor = void (*)(void*);

extern "C" int __wrap___cxa_atexit(Destructor, void*, void*) { return 0; }

extern "C" int __wrap___cxa_thread_atexit(Destructor destructor, void* object, void* library) {
  if (gettid() == getpid()) return 0;
  using Register = int (*)(Destructor, void*, void*);
  const auto real = reinterpret_cast<Register>(dlsym(RTLD_DEFAULT, "__cxa_thread_atexit"));
  return real != nullptr ? real(destructor, object, library) : 0;
}
