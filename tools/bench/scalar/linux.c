// The same work as an A64 Linux program with no C library. It writes the digest to DIGEST.
#include "work.h"

static long call(long number, long a, long b, long c, long d) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = a;
  register long x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c;
  register long x3 __asm__("x3") = d;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
}

void _start(void) {
  enum { kOpenAt = 56, kWrite = 64, kExit = 93, kHere = -100, kCreateToWrite = 0101 };
  unsigned words[kWords];
  const unsigned digest = sort_rounds(words, ROUNDS);
  const long file = call(kOpenAt, kHere, (long)DIGEST, kCreateToWrite, 0644);
  call(kWrite, file, (long)&digest, sizeof digest, 0);
  call(kExit, 0, 0, 0, 0);
}
