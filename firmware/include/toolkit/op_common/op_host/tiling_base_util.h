#pragma once

#include "util/platform_util.h"

namespace Ops::Base {

// Whether the Vector unit works on registers.
inline bool IsRegbaseSocVersion(const void*) {
  return emulated_platform().GetCurNpuArch() == NpuArch::DAV_3510;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape one_element{1};
  return shape.IsScalar() ? one_element : shape;
}

}  // namespace Ops::Base
