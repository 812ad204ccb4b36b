#pragma once

#include <optional>

#include "isa/assembler/statement.h"

namespace kiln::isa {

struct Value {
  int64_t integer = 0;
  std::optional<double> real = {};  // if set, `integer` means nothing

  [[nodiscard]] double as_real() const { return real.value_or(static_cast<double>(integer)); }
};

// What the names in an expression mean. This base knows none; failures throw SyntaxError.
class Names {
 public:
  virtual ~Names() = default;

  // Also asked for ".", and for local labels such as "1b".
  [[nodiscard]] virtual std::optional<Value> find(std::string_view name) const;
  [[nodiscard]] virtual std::string why_unknown(std::string_view name) const;
  [[nodiscard]] virtual int64_t tile_address(std::string_view name, int64_t buffer) const;
  [[nodiscard]] virtual int64_t tile_bytes(std::string_view name) const;
};

// A leading '#' is allowed.
Value evaluate(std::string_view text, const Names& names);
int64_t evaluate_integer(std::string_view text, const Names& names);
// `what` names the value in the error.
int64_t evaluate_in_range(std::string_view text, const Names& names, int64_t min, int64_t max,
                          std::string_view what);

}  // namespace kiln::isa
