#pragma once

namespace kiln {

inline constexpr const char* kVersion = "1.1.0";

}  // namespace kiln
