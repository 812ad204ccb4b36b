// Functions that move elements without changing them.
#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "tools/cases/reference/functions.h"

namespace kiln::reference {
namespace {

using tensor::format_shape;

Shape resized(Shape shape, size_t axis, uint64_t size) {
  shape[axis] = size;
  return shape;
}

Value transpose(const Call& call) {
  const Value& x = call[0];
  Shape shape = x.shape();
  Steps steps = steps_of(shape);
  const std::vector<double> axes = call.rest_numbers();
  if (axes.empty()) {
    if (x.rank() < 2) return x;
    std::swap(shape[x.rank() - 1], shape[x.rank() - 2]);
    std::swap(steps[x.rank() - 1], steps[x.rank() - 2]);
    return view(x, shape, steps);
  }
  const Steps original = steps;
  std::vector<bool> used(x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const uint64_t axis = checked_index(whole_number(axes[i]), x.rank(), "axis");
    if (axes.size() != x.rank() || used[axis]) throw InputError("name every axis once");
    used[axis] = true;
    shape[i] = x.shape()[axis];
    steps[i] = original[axis];
  }
  return view(x, shape, steps);
}

Value reshape(const Call& call) {
  const std::vector<double> sizes = call.rest_numbers();
  Shape shape;
  for (const double size : sizes) shape.push_back(size == -1 ? 1 : Value(size).size());
  if (const auto open = std::ranges::find(sizes, -1.0); open != sizes.end()) {
    shape[static_cast<size_t>(open - sizes.begin())] =
        call[0].numbers().size() / std::max<uint64_t>(tensor::element_count(shape), 1);
  }
  return call[0].reshaped(shape);
}

Value concat(std::span<const Value> parts, int64_t axis) {
  if (parts.empty()) throw InputError("there is nothing to join");
  const size_t along = Lanes(parts[0].shape(), axis).axis;
  Shape shape = resized(parts[0].shape(), along, 0);
  for (const Value& part : parts) {
    if (part.rank() != shape.size() || resized(part.shape(), along, shape[along]) != shape) {
      throw InputError(fmt::format("cannot join shapes {} and {} along axis {}",
                                   format_shape(parts[0].shape()), format_shape(part.shape()),
                                   axis));
    }
    shape[along] += part.shape()[along];
  }
  std::vector<double> result = allocate(shape);
  auto next = result.begin();
  const Lanes lanes(shape, axis);
  for (uint64_t o = 0; o < lanes.outer; ++o) {
    for (const Value& part : parts) {
      const uint64_t run = part.shape()[along] * lanes.inner;
      next = std::ranges::copy(part.numbers().subspan(o * run, run), next).out;
    }
  }
  return {shape, std::move(result)};
}

// The axis is the last parameter, by position or by name.
Value join(const Call& call, Value (*apply)(std::span<const Value>, int64_t)) {
  if (call.has(0)) return apply(call.rest, call[0].integer());
  if (call.rest.empty() || call.rest.back().rank() != 0) {
    throw InputError("the last parameter must be the axis");
  }
  return apply(std::span(call.rest).first(call.rest.size() - 1), call.rest.back().integer());
}

Value repeat(const Call& call) {
  const Lanes lanes(call[0].shape(), call.integer(2, -1));
  const Shape spread{lanes.outer, lanes.length, call[1].size(), lanes.inner};
  const Value copies = broadcast(call[0].reshaped(resized(spread, 2, 1)), spread);
  return copies.reshaped(resized(call[0].shape(), lanes.axis, lanes.length * spread[2]));
}

Value pad(const Call& call) {
  const int64_t axis = call[1].integer();
  const size_t along = Lanes(call[0].shape(), axis).axis;
  const auto filler = [&](const Value& size) {
    return broadcast(Value(call.number(4, 0)), resized(call[0].shape(), along, size.size()));
  };
  return concat(std::vector{filler(call[2]), call[0], filler(call[3])}, axis);
}

Value gather_along(const Call& call) {
  const Lanes from(call[0].shape(), call.integer(2, -1));
  if (call[1].rank() != call[0].rank()) throw InputError("x and index must have the same rank");
  const Shape shape = resized(call[0].shape(), from.axis, call[1].shape()[from.axis]);
  const Value indices = broadcast(call[1], shape);
  std::vector<double> result = allocate(shape);
  for (uint64_t at = 0; at < result.size(); ++at) {
    const uint64_t k = checked_index(whole_number(indices.numbers()[at]), from.length, "index");
    const uint64_t o = at / (from.inner * shape[from.axis]);
    result[at] = call[0].numbers()[from.at(o, k, at % from.inner)];
  }
  return {shape, std::move(result)};
}

Value scatter(const Call& call, bool add) {
  const Lanes lanes(call[0].shape(), 0);
  Shape shape = call[1].shape();
  shape.insert(shape.end(), call[0].shape().begin() + 1, call[0].shape().end());
  const Value values = broadcast(call[2], shape);
  std::vector<double> result(call[0].numbers().begin(), call[0].numbers().end());
  auto next = values.numbers().begin();
  for (const double index : call[1].numbers()) {
    const uint64_t row = checked_index(whole_number(index), lanes.length, "index");
    for (double& target : std::span(result).subspan(row * lanes.inner, lanes.inner)) {
      target = add ? target + *next : *next;
      ++next;
    }
  }
  return {call[0].shape(), std::move(result)};
}

Value to_layout(const Call& call) {
  const std::optional<Layout> layout = parse_name<Layout>(call[1].text());
  if (!layout) throw InputError("the layouts are nd, dn, nz, zz, zn and nn");
  const uint64_t c0 = call[2].size();
  if (c0 == 0 || c0 > kFractalBytes) throw InputError("c0 must be from 1 to 512");
  const tensor::Spec spec{Type::none, call[0].shape(), *layout, c0};
  const Shape shape{spec.stored_elements()};
  std::vector<double> result = allocate(shape);
  const std::span<const double> source = call[0].numbers();
  for (uint64_t i = 0; i < source.size(); ++i) result[spec.position(i)] = source[i];
  return {shape, std::move(result)};
}

Value size(const Call& call) {
  return Value(static_cast<double>(call.has(1) ? Lanes(call[0].shape(), call[1].integer()).length
                                               : call[0].numbers().size()));
}

}  // namespace

Value gather(const Value& value, const Value& indices, int64_t axis) {
  const Lanes lanes(value.shape(), axis);
  Shape shape = value.shape();
  const auto place = shape.erase(shape.begin() + static_cast<ptrdiff_t>(lanes.axis));
  shape.insert(place, indices.shape().begin(), indices.shape().end());
  std::vector<double> result = allocate(shape);
  auto next = result.begin();
  for (uint64_t o = 0; o < lanes.outer; ++o) {
    for (const double index : indices.numbers()) {
      const uint64_t k = checked_index(whole_number(index), lanes.length, "index");
      next = std::ranges::copy(value.numbers().subspan(lanes.at(o, k, 0), lanes.inner), next).out;
    }
  }
  return {shape, std::move(result)};
}

Value stack(std::span<const Value> parts, int64_t axis) {
  std::vector<Value> raised;
  for (const Value& part : parts) {
    Shape shape = part.shape();
    const uint64_t along = checked_index(axis, shape.size() + 1, "axis");
    shape.insert(shape.begin() + static_cast<ptrdiff_t>(along), 1);
    raised.push_back(part.reshaped(shape));
  }
  return concat(raised, axis);
}

void add_rearrangements(Functions& table) {
  table["transpose"] = {"x ...", transpose};
  table["reshape"] = {"x ...", reshape};
  table["flatten"] = {
      "x", [](const Call& call) { return call[0].reshaped({call[0].numbers().size()}); }};
  table["broadcast"] = {"x ...",
                        [](const Call& call) { return broadcast(call[0], call.wanted_shape()); }};
  table["size"] = {"x axis?", size};
  table["concat"] = {"... axis?", [](const Call& call) { return join(call, concat); }};
  table["stack"] = {"... axis?", [](const Call& call) { return join(call, stack); }};
  table["repeat"] = {"x n axis?", repeat};
  table["pad"] = {"x axis before after value?", pad};
  table["gather"] = {"x index axis?",
                     [](const Call& call) { return gather(call[0], call[1], call.integer(2, 0)); }};
  table["gather_along"] = {"x index axis?", gather_along};
  table["scatter"] = {"x index values", [](const Call& call) { return scatter(call, false); }};
  table["scatter_add"] = {"x index values", [](const Call& call) { return scatter(call, true); }};
  table["to_layout"] = {"x layout c0", to_layout};
}

}  // namespace kiln::reference
