// The functions of expressions. Each file of them adds its rows to one table.
#pragma once

#include <functional>
#include <map>

#include "tools/cases/reference/value.h"

namespace kiln::reference {

struct Call {
  std::vector<std::optional<Value>> named;  // in the order of the signature
  std::vector<Value> rest;                  // what `...` stands for
  const Shape* shape = nullptr;             // of the argument being computed, if it has one
  uint64_t seed = 0;                        // differs from call to call

  [[nodiscard]] bool has(size_t index) const { return named[index].has_value(); }
  const Value& operator[](size_t index) const { return *named[index]; }
  [[nodiscard]] double number(size_t index, double otherwise) const {
    return has(index) ? named[index]->number() : otherwise;
  }
  [[nodiscard]] int64_t integer(size_t index, int64_t otherwise) const {
    return has(index) ? named[index]->integer() : otherwise;
  }
  // The elements of `rest`, in one list.
  [[nodiscard]] std::vector<double> rest_numbers() const;
  // `rest` as sizes, or else `shape`.
  [[nodiscard]] Shape wanted_shape() const;
};

struct Function {
  std::string_view signature;  // like "x axis? ...": `?` marks an optional parameter
  std::function<Value(const Call&)> apply;
};

using Functions = std::map<std::string_view, Function>;

void add_elementwise_functions(Functions& table);
void add_generators(Functions& table);
void add_reductions(Functions& table);
void add_rearrangements(Functions& table);
void add_products(Functions& table);

Value gather(const Value& value, const Value& indices, int64_t axis);
Value stack(std::span<const Value> parts, int64_t axis);

}  // namespace kiln::reference
