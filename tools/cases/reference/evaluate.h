#pragma once

#include "tools/cases/reference/syntax.h"
#include "tools/cases/reference/value.h"

namespace kiln::reference {

// What an expression can name, beyond the built-in functions and constants.
class Scope {
 public:
  virtual ~Scope() = default;

  virtual std::optional<Value> find(const std::string& name) = 0;
  // For "did you mean".
  [[nodiscard]] virtual std::vector<std::string_view> names() const = 0;
  // `final`, `peer`, `peers`, `address` and `load`, whose first parameter is a name.
  virtual Value query(const std::string& function, const std::string& name,
                      const std::optional<Value>& device) = 0;
};

// Generators take `shape` if they name none, and draw from `seed`.
Value evaluate(const Node& node, Scope& scope, const Shape* shape = nullptr, uint64_t seed = 0);

}  // namespace kiln::reference
