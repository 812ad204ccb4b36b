#pragma once

#include "types.h"

template <>
struct std::hash<ge::AscendString> {
  size_t operator()(const ge::AscendString& text) const {
    return hash<string_view>()({text.GetString(), text.GetLength()});
  }
};
