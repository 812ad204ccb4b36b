/* The bounds-checked copies that host programs use. On failure they write nothing. */
#pragma once

#include <errno.h>
#include <string.h>

#define EOK 0
typedef int errno_t;

static inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  if (to == NULL || from == NULL) return EINVAL;
  if (bytes > room) return ERANGE;
  memcpy(to, from, bytes);
  return EOK;
}

static inline errno_t memset_s(void* to, size_t room, int value, size_t bytes) {
  if (to == NULL) return EINVAL;
  if (bytes > room) return ERANGE;
  memset(to, value, bytes);
  return EOK;
}
