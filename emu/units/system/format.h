// printf's formatting for firmware. A format is firmware's own text, so it never reaches the host's
// printf.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace kiln::emu {

// One argument, as an integer conversion and as a float conversion would take it.
struct PrintedValue {
  uint64_t bits = 0;
  double real = 0;
};

// An X register, or an entry of `print.list`.
PrintedValue printed_word(uint64_t bits);

using StringReader = std::function<std::string(uint64_t address)>;

// A conversion that is malformed or has no argument is printed as it stands.
std::string format_values(const StringReader& read_string, uint64_t pattern_address,
                          std::span<const PrintedValue> values);

}  // namespace kiln::emu
