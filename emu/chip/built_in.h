#pragma once

#include <string_view>

namespace kiln::emu {

// The TOML of "220x" or "351x", as Profile::family names them.
std::string_view built_in_profile_text(std::string_view family);

}  // namespace kiln::emu
