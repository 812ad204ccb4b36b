// Values as text.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

struct Style {
  char letter = 0;  // a format of gdb's: x d u o t a c f, or 0 for the type's own
  uint64_t max_elements = 256;
  bool one_line = false;  // also for a matrix
};

// What cannot be read inside a structure shows as <the reason>. Elsewhere it throws InputError.
std::string format_value(const Value& value, const Scope& scope, const Style& style = {});
std::string format_number(Type type, uint64_t bits, char letter = 0);
// The first few elements.
std::string format_bytes(Type type, std::span<const std::byte> bytes);

struct Child;
// One short line, with any cautions. It never throws.
std::string summarise(const Child& child, const Scope& scope, char letter = 0);

// The characters from the address up to a zero, which is not included, or up to a limit.
std::string read_string(uint64_t address, const Scope& scope);

}  // namespace kiln::debugger
