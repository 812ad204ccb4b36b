// Functions that work along one axis.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "isa/support/error.h"
#include "tools/cases/reference/functions.h"

namespace kiln::reference {
namespace {

using Lane = std::vector<double>;

// `apply` changes each lane in place, and leaves `length` results at its start.
Value along(const Value& value, const Lanes& lanes, uint64_t length,
            const std::function<void(Lane&)>& apply) {
  Shape shape = value.shape();
  shape[lanes.axis] = length;
  std::vector<double> result = allocate(shape);
  const std::span<const double> source = value.numbers();
  Lane lane;
  for (uint64_t o = 0; o < lanes.outer; ++o) {
    for (uint64_t i = 0; i < lanes.inner; ++i) {
      lane.resize(lanes.length);
      for (uint64_t k = 0; k < lanes.length; ++k) lane[k] = source[lanes.at(o, k, i)];
      apply(lane);
      for (uint64_t k = 0; k < length; ++k) result[(o * length + k) * lanes.inner + i] = lane[k];
    }
  }
  return {shape, std::move(result)};
}

Value reduce(const Call& call, double (*fold)(const Lane&)) {
  const bool keep = call.integer(2, 0) != 0;
  if (!call.has(1)) {
    const Value result(fold({call[0].numbers().begin(), call[0].numbers().end()}));
    return keep ? result.reshaped(Shape(call[0].rank(), 1)) : result;
  }
  const Lanes lanes(call[0].shape(), call[1].integer());
  const Value result = along(call[0], lanes, 1, [fold](Lane& lane) { lane = {fold(lane)}; });
  Shape shape = result.shape();
  if (!keep) shape.erase(shape.begin() + static_cast<ptrdiff_t>(lanes.axis));
  return result.reshaped(shape);
}

double sum(const Lane& lane) { return std::accumulate(lane.begin(), lane.end(), 0.0); }

// The first of the greatest, after multiplying by `sign`. As in NumPy, a NaN wins.
size_t extreme(const Lane& lane, double sign) {
  if (lane.empty()) throw InputError("an empty tensor has no greatest or least element");
  size_t best = 0;
  for (size_t i = 1; i < lane.size() && !std::isnan(lane[best]); ++i) {
    if (std::isnan(lane[i]) || sign * lane[i] > sign * lane[best]) best = i;
  }
  return best;
}

bool ascending(double a, double b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

void softmax(Lane& lane) {
  const double greatest = lane[extreme(lane, 1)];
  for (double& x : lane) x = std::exp(x - greatest);
  const double total = sum(lane);
  for (double& x : lane) x /= total;
}

void argsort(Lane& lane) {
  const Lane keys = lane;
  std::iota(lane.begin(), lane.end(), 0.0);
  std::ranges::stable_sort(lane, ascending, [&](double i) { return keys[static_cast<size_t>(i)]; });
}

struct FoldRow {
  std::string_view name;
  double (*fold)(const Lane&);
};

constexpr FoldRow kFolds[] = {
    {"sum", sum},
    {"mean", [](const Lane& x) { return sum(x) / static_cast<double>(x.size()); }},
    {"prod", [](const Lane& x) { return std::reduce(x.begin(), x.end(), 1.0, std::multiplies()); }},
    {"max", [](const Lane& x) { return x[extreme(x, 1)]; }},
    {"min", [](const Lane& x) { return x[extreme(x, -1)]; }},
    {"argmax", [](const Lane& x) { return static_cast<double>(extreme(x, 1)); }},
    {"argmin", [](const Lane& x) { return static_cast<double>(extreme(x, -1)); }},
    {"all", [](const Lane& x) { return std::ranges::count(x, 0.0) == 0 ? 1.0 : 0.0; }},
    {"any", [](const Lane& x) { return std::ranges::count(x, 0.0) < std::ssize(x) ? 1.0 : 0.0; }},
};

struct ScanRow {
  std::string_view name;
  void (*apply)(Lane&);
};

constexpr ScanRow kScans[] = {
    {"softmax", softmax},
    {"cumsum", [](Lane& x) { std::partial_sum(x.begin(), x.end(), x.begin()); }},
    {"sort", [](Lane& x) { std::ranges::stable_sort(x, ascending); }},
    {"argsort", argsort},
    {"flip", [](Lane& x) { std::ranges::reverse(x); }},
};

}  // namespace

void add_reductions(Functions& table) {
  for (const FoldRow& row : kFolds) {
    table[row.name] = {"x axis? keep?",
                       [&row](const Call& call) { return reduce(call, row.fold); }};
  }
  for (const ScanRow& row : kScans) {
    table[row.name] = {"x axis?", [&row](const Call& call) {
                         const Lanes lanes(call[0].shape(), call.integer(1, -1));
                         return along(call[0], lanes, lanes.length, row.apply);
                       }};
  }
}

}  // namespace kiln::reference
