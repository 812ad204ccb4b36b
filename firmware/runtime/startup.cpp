// What compiled C++ expects of a C library. Linked into every C++ image, which keeps what it uses.
#include <stdarg.h>

#include "kiln/bfloat16.h"

// `kiln cc` fills this section in after linking.
__attribute__((used)) __aicore__ static void reserve_info_section() {
  asm(".pushsection .kiln.info, \"\", %progbits\n.asciz \"kiln 1\"\n.popsection");
}

namespace {

constexpr int kMaxPrintArguments = 64;

__aicore__ bool words_fit(const void* first, const void* second, size_t bytes) {
  return (((uintptr_t)first | (uintptr_t)second | bytes) & 7) == 0;
}

__aicore__ bool is_among(char c, const char* set) {
  while (*set != 0 && *set != c) ++set;
  return *set != 0;
}

}  // namespace

extern "C" {

__aicore__ void* memcpy(void* to, const void* from, size_t bytes) {
  if (words_fit(to, from, bytes)) {
    for (size_t i = 0; i < bytes / 8; ++i) ((uint64_t*)to)[i] = ((const uint64_t*)from)[i];
  } else {
    for (size_t i = 0; i < bytes; ++i) ((char*)to)[i] = ((const char*)from)[i];
  }
  return to;
}

__aicore__ void* memmove(void* to, const void* from, size_t bytes) {
  if (to <= from) return memcpy(to, from, bytes);
  while (bytes-- > 0) ((char*)to)[bytes] = ((const char*)from)[bytes];
  return to;
}

__aicore__ void* memset(void* to, int value, size_t bytes) {
  if (words_fit(to, to, bytes)) {
    for (size_t i = 0; i < bytes / 8; ++i) ((uint64_t*)to)[i] = uint8_t(value) * (~0ULL / 255);
  } else {
    for (size_t i = 0; i < bytes; ++i) ((char*)to)[i] = char(value);
  }
  return to;
}

__aicore__ int memcmp(const void* first, const void* second, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) {
    const int difference = ((const uint8_t*)first)[i] - ((const uint8_t*)second)[i];
    if (difference != 0) return difference;
  }
  return 0;
}

__aicore__ int bcmp(const void* first, const void* second, size_t bytes) {
  return memcmp(first, second, bytes);
}

__aicore__ size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

__aicore__ int strcmp(const char* first, const char* second) {
  while (*first != 0 && *first == *second) ++first, ++second;
  return uint8_t(*first) - uint8_t(*second);
}

__aicore__ char* strcpy(char* to, const char* from) {
  return (char*)memcpy(to, from, strlen(from) + 1);
}

__aicore__ int printf(const char* format, ...) {
  uint64_t words[kMaxPrintArguments];
  int count = 0;
  va_list arguments;
  va_start(arguments, format);
  for (const char* at = format; *at != 0 && count < kMaxPrintArguments; ++at) {
    if (*at != '%') continue;
    bool wide = false;
    while (is_among(*++at, "-+ #0123456789.hlzjt")) wide |= is_among(*at, "lzjt");
    if (*at == 0) break;
    if (is_among(*at, "fFeEgGaA")) {
      words[count++] = kiln::detail::raw(va_arg(arguments, double));
    } else if (wide || is_among(*at, "sp")) {
      words[count++] = va_arg(arguments, uint64_t);
    } else if (is_among(*at, "di")) {
      words[count++] = va_arg(arguments, int);
    } else if (*at != '%') {
      words[count++] = va_arg(arguments, unsigned);
    }
  }
  va_end(arguments);
  __kiln_print_list(format, words, count);
  return 0;
}

__aicore__ void __assert_fail(const char* condition, const char*, unsigned, const char*) {
  __kiln_assert_true(0, "%s", condition);
}
__aicore__ void abort() { __kiln_assert_true(0, "abort() was called"); }
__aicore__ void __cxa_pure_virtual() {
  __kiln_assert_true(0, "a pure virtual function was called");
}

// std::ios_base::Init::Init(), which <iostream> calls from every file that includes it.
__aicore__ void _ZNSt8ios_base4InitC1Ev() {}

}  // extern "C"
