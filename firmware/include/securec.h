/* The bounds-checked copies and formats that host code uses. A copy that fails writes nothing. */
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define EOK 0
typedef int errno_t;

static inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  if (to == NULL || from == NULL) return EINVAL;
  if (bytes > room) return ERANGE;
  memmove(to, from, bytes);
  return EOK;
}
#define memmove_s memcpy_s

static inline errno_t memset_s(void* to, size_t room, int value, size_t bytes) {
  if (to == NULL) return EINVAL;
  if (bytes > room) return ERANGE;
  memset(to, value, bytes);
  return EOK;
}

static inline errno_t strcpy_s(char* to, size_t room, const char* from) {
  return from == NULL ? EINVAL : memcpy_s(to, room, from, strlen(from) + 1);
}

static inline errno_t strcat_s(char* to, size_t room, const char* from) {
  const size_t used = strnlen(to, room);
  return strcpy_s(to + used, room - used, from);
}

/* These write at most `limit` characters, and give -1 if that cuts the text short. */
static inline int vsnprintf_s(char* to, size_t room, size_t limit, const char* format,
                              va_list values) {
  if (limit < room) room = limit + 1;
  const int length = vsnprintf(to, room, format, values);
  return (size_t)length < room ? length : -1;
}

static inline int snprintf_s(char* to, size_t room, size_t limit, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsnprintf_s(to, room, limit, format, values);
  va_end(values);
  return length;
}
#define sprintf_s(to, room, ...) snprintf_s(to, room, room, __VA_ARGS__)
