// The logging and check macros of operators. Their first argument, which names the operator, is
// left out: a message gives its file and line.
#pragma once

#include <cinttypes>

#include "../../base/err_msg.h"
#include "../../exe_graph/runtime/shape.h"
#include "../../graph/utils/type_utils.h"
#include "../op_host/util/opbase_export.h"

inline constexpr int32_t OP_MODULE_ID = OP;

namespace Ops::Base {

inline std::string ToString(ge::DataType type) {
  return ge::TypeUtils::DataTypeToSerialString(type);
}
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }

inline std::string ToString(const gert::Shape& shape) {
  std::string sizes;
  for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
    sizes += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  }
  return "[" + sizes + "]";
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string list;
  for (const gert::Shape* shape : shapes) list += (list.empty() ? "" : ", ") + ToString(*shape);
  return "[" + list + "]";
}

inline const std::string& GetOpInfo(const std::string& name) { return name; }
inline const char* GetOpInfo(const char* name) { return name != nullptr ? name : "nil"; }
template <class Context>
auto GetOpInfo(const Context* context) -> decltype(context->GetNodeName()) {
  return context != nullptr ? context->GetNodeName() : "nil";
}

template <class T>
const char* GetSafeStr(const T& text) {
  if constexpr (std::is_class_v<T>)
    return text.c_str();
  else
    return text;
}

}  // namespace Ops::Base

namespace kiln::toolkit {
template <class... Parts>
std::string sentence(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}
}  // namespace kiln::toolkit

#define OpLogSub(module, level, op, ...) KILN_LOG(level, __VA_ARGS__)
#define OpLogErrSub(module, level, op, ...) KILN_LOG(level, __VA_ARGS__)
// Some calls have no format.
#define OP_LOGD(op, ...) KILN_LOG(DLOG_DEBUG, __VA_ARGS__ __VA_OPT__(, ) "")
#define OP_LOGI(op, ...) KILN_LOG(DLOG_INFO, __VA_ARGS__ __VA_OPT__(, ) "")
#define OP_LOGW(op, ...) KILN_LOG(DLOG_WARN, __VA_ARGS__ __VA_OPT__(, ) "")
#define OP_LOGE(op, ...) KILN_LOG(DLOG_ERROR, __VA_ARGS__ __VA_OPT__(, ) "")
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (false)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                          \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), \
              return ge::GRAPH_FAILED)

#define KILN_REFUSE(...) KILN_LOG(DLOG_ERROR, "%s", ::kiln::toolkit::sentence(__VA_ARGS__).c_str())
#define KILN_EXPECTED(what, name, found, wanted) \
  KILN_REFUSE(name, " has " what " ", found, ", but should have ", wanted)
#define KILN_BECAUSE(what, name, found, reason) \
  KILN_REFUSE(name, " has " what " ", found, ": ", reason)

#define OP_LOGE_WITH_INVALID_INPUT(op, name) KILN_REFUSE(name, " is missing")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) KILN_REFUSE(name, ": ", reason)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, file, ...) KILN_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) KILN_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) KILN_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) KILN_BECAUSE("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) KILN_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) KILN_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) KILN_BECAUSE("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) KILN_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) KILN_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) KILN_BECAUSE("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) KILN_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) KILN_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) KILN_BECAUSE("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) KILN_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) KILN_BECAUSE("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) KILN_BECAUSE("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) KILN_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) KILN_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) KILN_BECAUSE("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) KILN_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) \
  KILN_BECAUSE("tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) KILN_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) KILN_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) KILN_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
