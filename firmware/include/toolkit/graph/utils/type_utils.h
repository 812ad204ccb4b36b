#pragma once

#include "../types.h"

namespace ge {

struct TypeUtils {
  static std::string DataTypeToSerialString(DataType type) {
#define KILN_ROW(name, number, bits) \
  if (type == number) return "DT_" #name;
    KILN_DATA_TYPES(KILN_ROW)
#undef KILN_ROW
    return "UNDEFINED";
  }
  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static AscendString DataTypeToAscendString(DataType type) {
    return DataTypeToSerialString(type).c_str();
  }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }

  static Format SerialStringToFormat(const std::string& text) {
#define KILN_ROW(name, number) \
  if (text == #name) return FORMAT_##name;
    KILN_FORMATS(KILN_ROW)
#undef KILN_ROW
    return FORMAT_RESERVED;
  }

  static bool GetDataTypeLength(DataType type, uint32_t& length) {
    const int size = GetSizeByDataType(type);
    if (size > 0) length = size;
    return size > 0;
  }
};

}  // namespace ge
