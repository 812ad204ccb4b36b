#include "tools/cases/reference/evaluate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/cases/reference/functions.h"

namespace kiln::reference {
namespace {

constexpr std::string_view kQueries[] = {"final", "peer", "peers", "address", "load"};
constexpr std::string_view kRoundings[] = {"rint", "round", "floor", "ceil", "trunc", "odd"};

const Functions& functions() {
  static const Functions table = [] {
    Functions rows;
    add_elementwise_functions(rows);
    add_generators(rows);
    add_reductions(rows);
    add_rearrangements(rows);
    add_products(rows);
    return rows;
  }();
  return table;
}

// Matches what was written with the function's signature.
Call bind(std::string_view signature, const Node& node, std::vector<Value> values) {
  std::vector<std::string_view> names = split(signature, ' ');
  const auto dots = std::ranges::find(names, "...");
  const auto positional = static_cast<size_t>(dots - names.begin());
  const bool variadic = dots != names.end();
  if (variadic) names.erase(dots);
  Call call;
  call.named.resize(names.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string& keyword = node.children[i].keyword;
    if (variadic && (keyword == "shape" || (keyword.empty() && i >= positional))) {
      call.rest.push_back(std::move(values[i]));
      continue;
    }
    const auto named = std::ranges::find_if(
        names, [&](std::string_view name) { return name == keyword || name == keyword + "?"; });
    const size_t slot = keyword.empty() ? i : static_cast<size_t>(named - names.begin());
    if (slot >= names.size() || call.has(slot)) {
      throw InputError(fmt::format("parameter {} is not one of: {}", i + 1, signature));
    }
    call.named[slot] = std::move(values[i]);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (!call.has(i) && !names[i].ends_with('?')) {
      throw InputError(fmt::format("'{}' is missing; the parameters are: {}", names[i], signature));
    }
  }
  return call;
}

class Evaluator {
 public:
  Evaluator(Scope& scope, const Shape* shape, uint64_t seed)
      : scope_(scope), shape_(shape), seed_(seed) {}

  Value value_of(const Node& node) {
    switch (node.kind) {
      case Node::Kind::number:
        return Value(node.number);
      case Node::Kind::text:
        return Value(node.text);
      case Node::Kind::name:
        return named(node.text);
      case Node::Kind::call:
        return std::ranges::count(kQueries, node.text) != 0 ? query(node) : call(node);
      case Node::Kind::list:
        return node.children.empty() ? Value({0}, {}) : stack(values_of(node), 0);
      case Node::Kind::index:
        return index(node);
      default:
        throw InputError("None is only for subscripts");
    }
  }

 private:
  std::vector<Value> values_of(const Node& node) {
    std::vector<Value> values;
    for (const Node& child : node.children) values.push_back(value_of(child));
    return values;
  }

  Value named(const std::string& name) {
    if (std::optional<Value> found = scope_.find(name)) return *found;
    if (name == "pi") return Value(std::numbers::pi);
    if (name == "inf") return Value(HUGE_VAL);
    if (name == "nan") return Value(std::nan(""));
    if (name == "true" || name == "True") return Value(1.0);
    if (name == "false" || name == "False") return Value(0.0);
    if (parse_name<Type>(name) || parse_name<Layout>(name) ||
        std::ranges::count(kRoundings, name) != 0) {
      return Value(name);
    }
    throw InputError(fmt::format("'{}' is not a param, a let or an argument{}", name,
                                 did_you_mean(name, scope_.names())));
  }

  Value query(const Node& node) {
    const size_t count = node.children.size();
    const size_t least = node.text == "peer" ? 2 : 1;
    const size_t most = node.text == "address" ? 2 : least;
    const bool is_load = node.text == "load";
    if (count < least || count > most || (!is_load && node.children[0].kind != Node::Kind::name)) {
      throw InputError(fmt::format("write it as {}({}{})", node.text, is_load ? "'FILE'" : "NAME",
                                   most == 2 ? ", DEVICE" : ""));
    }
    const std::string name = is_load ? value_of(node.children[0]).text() : node.children[0].text;
    if (count == 1) return scope_.query(node.text, name, std::nullopt);
    return scope_.query(node.text, name, value_of(node.children[1]));
  }

  Value call(const Node& node) {
    const auto found = functions().find(node.text);
    if (found == functions().end()) {
      std::vector<std::string_view> names(std::begin(kQueries), std::end(kQueries));
      for (const auto& entry : functions()) names.push_back(entry.first);
      throw InputError(
          fmt::format("there is no function '{}'{}", node.text, did_you_mean(node.text, names)));
    }
    std::vector<Value> values = values_of(node);
    try {
      Call call = bind(found->second.signature, node, std::move(values));
      call.shape = shape_;
      call.seed = seed_ = scramble(seed_);
      return found->second.apply(call);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in '{}': {}", node.text, error.what()));
    }
  }

  Value slice(const Value& value, const Node& node, size_t axis) {
    const auto size = static_cast<int64_t>(Lanes(value.shape(), static_cast<int64_t>(axis)).length);
    const auto given = [&](size_t part) { return node.children[part].kind != Node::Kind::none; };
    const int64_t step = given(2) ? value_of(node.children[2]).integer() : 1;
    if (step == 0) throw InputError("the step of a slice cannot be 0");
    const int64_t low = step > 0 ? 0 : -1;
    const int64_t high = low + size;
    const auto bound = [&](size_t part, int64_t otherwise) {
      if (!given(part)) return otherwise;
      const int64_t written = value_of(node.children[part]).integer();
      return std::clamp(written < 0 ? written + size : written, low, high);
    };
    const int64_t start = bound(0, step > 0 ? low : high);
    const int64_t stop = bound(1, step > 0 ? high : low);
    Shape shape = value.shape();
    Steps steps = steps_of(shape);
    const int64_t first = start * steps[axis];
    shape[axis] = static_cast<uint64_t>(
        std::max<int64_t>((stop - start + step - (step > 0 ? 1 : -1)) / step, 0));
    if (shape[axis] > 1) steps[axis] *= step;
    return view(value, shape, steps, first);
  }

  Value index(const Node& node) {
    Value value = value_of(node.children[0]);
    size_t axis = 0;
    unsigned tensors = 0;
    for (const Node& subscript : std::span(node.children).subspan(1)) {
      if (subscript.kind == Node::Kind::slice) {
        value = slice(value, subscript, axis++);
      } else if (subscript.kind == Node::Kind::none) {
        Shape shape = value.shape();
        shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis++), 1);
        value = value.reshaped(shape);
      } else {
        const Value indices = value_of(subscript);
        if (indices.rank() > 0 && ++tensors > 1) {
          throw InputError("only one subscript may be a tensor; use gather_along");
        }
        value = gather(value, indices, static_cast<int64_t>(axis));
        axis += indices.rank();
      }
    }
    return value;
  }

  Scope& scope_;
  const Shape* shape_;
  uint64_t seed_;
};

}  // namespace

Value evaluate(const Node& node, Scope& scope, const Shape* shape, uint64_t seed) {
  return Evaluator(scope, shape, seed).value_of(node);
}

}  // namespace kiln::reference
