// Element types, formats and status codes.
#pragma once

// Operators count on getting these from the toolkit's headers.
#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "c_types.h"

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

using graphStatus = uint32_t;
using Status = uint32_t;
inline constexpr Status SUCCESS = 0;
inline constexpr Status FAILED = 0xffffffff;
inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xffffffff;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 0x3000001;
inline constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 0x2fffffc;
inline constexpr graphStatus GRAPH_NULL_PTR = 0x2ffff92;

inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};

#define KILN_ROW(name, number, bits) DT_##name = number,
enum DataType { KILN_DATA_TYPES(KILN_ROW) };
#undef KILN_ROW

#define KILN_ROW(name, number) FORMAT_##name = number,
enum Format { KILN_FORMATS(KILN_ROW) };
#undef KILN_ROW

inline constexpr int32_t kDataTypeSizeBitOffset = 1000;

// In bytes; for a type narrower than a byte, kDataTypeSizeBitOffset plus its bits.
inline int GetSizeByDataType(DataType type) {
#define KILN_ROW(name, number, bits) \
  if (type == number && bits != 0) return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
  KILN_DATA_TYPES(KILN_ROW)
#undef KILN_ROW
  return -1;
}

inline int64_t GetSizeInBytes(int64_t elements, DataType type) {
  const int size = GetSizeByDataType(type);
  if (elements < 0 || size < 0) return -1;
  if (size < kDataTypeSizeBitOffset) return elements * size;
  return (elements * (size - kDataTypeSizeBitOffset) + 7) / 8;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return format >> 8 & 0xffff; }

inline const char* GetFormatName(Format format) {
#define KILN_ROW(name, number) \
  if (format == number) return #name;
  KILN_FORMATS(KILN_ROW)
#undef KILN_ROW
  return "UNKNOWN";
}

class AscendString {
 public:
  AscendString(const char* text = "") : text_(text != nullptr ? text : "") {}
  AscendString(const char* text, size_t length) : text_(text, length) {}

  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

}  // namespace ge
