#pragma once

namespace kiln {

inline constexpr const char* kVersion = "1.0.0";

}  // namespace kiln
