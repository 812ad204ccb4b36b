// The names that an image and its launch give without any debug information.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

// `name` is without its $. Nothing if there is no such register. Without `reads`, the value is 0.
std::optional<Value> register_named(std::string_view name, const Scope& scope, bool reads = true);

// A tile, a GM buffer or a symbol.
std::optional<Value> memory_named(std::string_view name, const Scope& scope);
std::optional<Value> buffer_named(std::string_view name, const Scope& scope);

// All that could follow `print`, for completion and for hints.
std::vector<std::string> value_names(const Scope& scope);

// Says that nothing has this name, and what may have been meant.
[[noreturn]] void refuse_name(std::string_view name, const Scope& scope);

enum class RegisterGroup : uint8_t { general, floating, special };
std::vector<std::string> register_names(RegisterGroup group);

}  // namespace kiln::debugger
