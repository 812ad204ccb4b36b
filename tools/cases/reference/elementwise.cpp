#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "isa/support/error.h"
#include "tools/cases/reference/formats.h"
#include "tools/cases/reference/functions.h"

namespace kiln::reference {
namespace {

using Binary = double (*)(double, double);

Value map(const Value& value, const std::function<double(double)>& apply) {
  std::vector<double> result = allocate(value.shape());
  std::ranges::transform(value.numbers(), result.begin(), apply);
  return {value.shape(), std::move(result)};
}

Value zip(const Value& a, const Value& b, Binary apply) {
  const Shape shape = common_shape(a.shape(), b.shape());
  std::vector<double> result = allocate(shape);
  const Value left = broadcast(a, shape);
  const Value right = broadcast(b, shape);
  std::ranges::transform(left.numbers(), right.numbers(), result.begin(), apply);
  return {shape, std::move(result)};
}

double truth(bool value) { return value ? 1 : 0; }
double real(int64_t value) { return static_cast<double>(value); }
double lesser(double a, double b) { return std::isnan(a) || a < b ? a : b; }
double greater(double a, double b) { return std::isnan(a) || a > b ? a : b; }
double shifted(double value, double by) {
  return std::floor(real(whole_number(value)) * std::exp2(real(whole_number(by))));
}

struct UnaryRow {
  std::string_view name;
  double (*apply)(double);
};

constexpr UnaryRow kUnary[] = {
    {"unary -", [](double x) { return -x; }},
    {"unary +", [](double x) { return x; }},
    {"unary ~", [](double x) { return real(~whole_number(x)); }},
    {"unary not", [](double x) { return truth(x == 0); }},
    {"abs", [](double x) { return std::abs(x); }},
    {"sign", [](double x) { return std::isnan(x) ? x : truth(x > 0) - truth(x < 0); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"exp2", [](double x) { return std::exp2(x); }},
    {"log", [](double x) { return std::log(x); }},
    {"log2", [](double x) { return std::log2(x); }},
    {"log10", [](double x) { return std::log10(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"erf", [](double x) { return std::erf(x); }},
    {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
    {"relu", [](double x) { return greater(x, 0); }},
    {"gelu", [](double x) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"round", [](double x) { return std::nearbyint(x); }},
    {"trunc", [](double x) { return std::trunc(x); }},
    {"isnan", [](double x) { return truth(std::isnan(x)); }},
};

struct BinaryRow {
  std::string_view name;
  Binary apply;
};

constexpr BinaryRow kBinary[] = {
    {"+", [](double a, double b) { return a + b; }},
    {"-", [](double a, double b) { return a - b; }},
    {"*", [](double a, double b) { return a * b; }},
    {"/", [](double a, double b) { return a / b; }},
    {"//", [](double a, double b) { return std::floor(a / b); }},
    {"%", [](double a, double b) { return a - std::floor(a / b) * b; }},
    {"**", [](double a, double b) { return std::pow(a, b); }},
    {"<", [](double a, double b) { return truth(a < b); }},
    {"<=", [](double a, double b) { return truth(a <= b); }},
    {">", [](double a, double b) { return truth(a > b); }},
    {">=", [](double a, double b) { return truth(a >= b); }},
    {"and", [](double a, double b) { return truth(a != 0 && b != 0); }},
    {"or", [](double a, double b) { return truth(a != 0 || b != 0); }},
    {"&", [](double a, double b) { return real(whole_number(a) & whole_number(b)); }},
    {"|", [](double a, double b) { return real(whole_number(a) | whole_number(b)); }},
    {"^", [](double a, double b) { return real(whole_number(a) ^ whole_number(b)); }},
    {"<<", shifted},
    {">>", [](double a, double b) { return shifted(a, -b); }},
    {"minimum", lesser},
    {"maximum", greater},
    {"ceil_div", [](double a, double b) { return std::ceil(a / b); }},
    {"round_up", [](double a, double b) { return std::ceil(a / b) * b; }},
};

Value equal(const Call& call) {
  if (call[0].is_text() || call[1].is_text()) return Value(truth(call[0].text() == call[1].text()));
  return zip(call[0], call[1], [](double a, double b) { return truth(a == b); });
}

Value where(const Call& call) {
  if (call[1].is_text() || call[2].is_text()) return call[call[0].number() != 0 ? 1 : 2];
  const Shape shape = common_shape(call[0].shape(), common_shape(call[1].shape(), call[2].shape()));
  std::vector<double> result = allocate(shape);
  const Value condition = broadcast(call[0], shape);
  const Value yes = broadcast(call[1], shape);
  const Value no = broadcast(call[2], shape);
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = (condition.numbers()[i] != 0 ? yes : no).numbers()[i];
  }
  return {shape, std::move(result)};
}

Rounding rounding_of(const std::string& mode) {
  constexpr std::string_view kModes[] = {"rint", "round", "floor", "ceil", "trunc", "odd"};
  const auto* found = std::ranges::find(kModes, mode);
  if (found != std::end(kModes)) return static_cast<Rounding>(found - kModes);
  throw InputError(
      fmt::format("'{}' is not a rounding mode; use rint, round, floor, ceil, trunc or odd", mode));
}

Value cast(const Call& call, Overflow overflow) {
  const Type type = tensor::parse_type(call[1].text());
  const Rounding rounding = call.has(2) ? rounding_of(call[2].text()) : Rounding::nearest_even;
  return map(call[0], [=](double x) { return nearest_in(type, x, rounding, overflow); });
}

Value to_bits(const Call& call) {
  const Type type = tensor::parse_type(call[1].text());
  return map(call[0], [type](double x) { return static_cast<double>(code_of_value(type, x)); });
}

Value from_bits(const Call& call) {
  const Type type = tensor::parse_type(call[1].text());
  return map(call[0], [type](double x) {
    return value_of_code(type, static_cast<uint64_t>(whole_number(x)));
  });
}

}  // namespace

void add_elementwise_functions(Functions& table) {
  for (const UnaryRow& row : kUnary) {
    table[row.name] = {"x", [&row](const Call& call) { return map(call[0], row.apply); }};
  }
  for (const BinaryRow& row : kBinary) {
    table[row.name] = {"a b",
                       [&row](const Call& call) { return zip(call[0], call[1], row.apply); }};
  }
  table["=="] = {"a b", equal};
  table["!="] = {"a b",
                 [](const Call& call) { return map(equal(call), [](double x) { return 1 - x; }); }};
  table["where"] = {"condition a b", where};
  table["clip"] = {"x low high", [](const Call& call) {
                     return zip(zip(call[0], call[1], greater), call[2], lesser);
                   }};
  table["cast"] = {"x type mode?", [](const Call& call) { return cast(call, Overflow::ieee); }};
  table["saturate"] = {"x type mode?",
                       [](const Call& call) { return cast(call, Overflow::saturate); }};
  table["bits"] = {"x type", to_bits};
  table["from_bits"] = {"x type", from_bits};
}

}  // namespace kiln::reference
