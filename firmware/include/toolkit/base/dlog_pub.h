// The toolkit's log, which goes to stderr. It shows errors, and more if ASCEND_GLOBAL_LOG_LEVEL is
// 2 (warnings), 1 (information) or 0 (everything).
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <string>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 16
#define DEBUG_LOG_MASK 0x10000
#define RUN_LOG_MASK 0x1000000
#define MSG_LENGTH 1024

enum { ASCENDCKERNEL = 69, OP = 63 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_SECURITY, DLOG_TYPE_RUN };

namespace kiln::toolkit {

inline int lowest_log_level() {
  const char* chosen = getenv("ASCEND_GLOBAL_LOG_LEVEL");
  return chosen != nullptr && *chosen != 0 ? atoi(chosen) : DLOG_ERROR;
}

inline bool is_logged(int level) {
  return (level == DLOG_EVENT ? DLOG_INFO : level) >= lowest_log_level();
}

// Without a file, the text is expected to hold its own place.
inline void log_list(const char* file, int line, const char* format, va_list values) {
  static std::string last;
  char buffer[4 * MSG_LENGTH];
  vsnprintf(buffer, sizeof buffer, format, values);
  std::string text = buffer;
  text.erase(text.find_last_not_of(" \n") + 1);
  // Operators send an error both to the log and to the caller's report.
  if (last.find(text) != std::string::npos) return;
  last = text;
  if (file != nullptr) fprintf(stderr, "%s:%d: ", file, line);
  fprintf(stderr, "%s\n", text.c_str());
}

inline void log(const char* file, int line, const char* format, ...) {
  va_list values;
  va_start(values, format);
  log_list(file, line, format, values);
  va_end(values);
}

}  // namespace kiln::toolkit

#define KILN_LOG(level, ...)                                                                      \
  do {                                                                                            \
    if (::kiln::toolkit::is_logged(level)) ::kiln::toolkit::log(__FILE__, __LINE__, __VA_ARGS__); \
  } while (false)

inline int32_t CheckLogLevel(int32_t, int32_t level) { return ::kiln::toolkit::is_logged(level); }
inline int32_t AlogCheckDebugLevel(uint32_t, int32_t level) { return CheckLogLevel(0, level); }
inline int32_t dlog_getlevel(int32_t, int32_t*) { return ::kiln::toolkit::lowest_log_level(); }

inline void DlogRecord(int32_t, int32_t level, const char* format, ...) {
  va_list values;
  va_start(values, format);
  if (::kiln::toolkit::is_logged(level)) ::kiln::toolkit::log_list(nullptr, 0, format, values);
  va_end(values);
}

#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, part, level, ...) KILN_LOG(level, __VA_ARGS__)
#define dlog_debug(module, ...) KILN_LOG(DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) KILN_LOG(DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) KILN_LOG(DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) KILN_LOG(DLOG_ERROR, __VA_ARGS__)
