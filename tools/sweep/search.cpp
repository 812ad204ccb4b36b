// Trying every combination would take too long. So the search finds one shape that the operator
// accepts, and varies one dimension at a time from there. Each such line teaches it more sizes: the
// tiles that the tiling data names, and the points at which the key changes. Last, it combines the
// sizes of all dimensions at random.
#include "tools/sweep/search.h"

#include <algorithm>
#include <numeric>

#include "isa/support/arithmetic.h"

namespace kiln::sweep {
namespace {

constexpr size_t kMaxTiles = 8;
constexpr size_t kCombinationsPerDimension = 24;
constexpr size_t kMaxFailures = 4;
constexpr uint64_t kSizesTriedInTurn = 70;  // from a dimension's least, when shrinking

Point with_size(Point point, size_t axis, uint64_t size) {
  point[axis] = size;
  return point;
}

double volume_of(const Point& point) {
  return std::accumulate(point.begin(), point.end(), 1.0, [](double product, uint64_t size) {
    return product * static_cast<double>(size + 1);
  });
}

class Search {
 public:
  Search(Trials& trials, unsigned ai_cores) : trials_(trials), dimensions_(trials.dimensions()) {
    for (const Dimension& dimension : dimensions_)
      sizes_.push_back(telling_sizes(dimension, ai_cores));
  }

  std::vector<Point> run() {
    const Point base = find_accepted();
    for (size_t axis = 0; axis < dimensions_.size(); ++axis) {
      try_line(base, axis);
      add_tiles(base, axis);
      add_key_changes(base, axis);
      try_line(base, axis);
    }
    combine();
    std::vector<Point> failures;
    for (const Point& point : smallest_failures()) failures.push_back(shrink(point));
    return failures;
  }

 private:
  bool is_accepted(const Point& point) {
    return trials_.at(point).outcome != Trial::Outcome::refused;
  }

  Point find_accepted() {
    Point point(dimensions_.size());
    for (const uint64_t size : {2, 16, 64, 128, 512, 1, 4096}) {
      std::ranges::transform(dimensions_, point.begin(),
                             [&](const Dimension& each) { return each.at_least(size); });
      if (is_accepted(point)) break;
    }
    return point;
  }

  void try_line(const Point& base, size_t axis) {
    for (const uint64_t size : sizes_[axis]) trials_.at(with_size(base, axis, size));
  }

  // A tile is a number in the tiling data that stays the same when the dimension changes.
  void add_tiles(const Point& base, size_t axis) {
    constexpr uint64_t kSmallestTile = 4;
    std::map<uint64_t, size_t> counts;
    for (const uint64_t size : sizes_[axis]) {
      for (const uint64_t value : trials_.at(with_size(base, axis, size)).tiling_values) {
        if (value >= kSmallestTile && value <= dimensions_[axis].most + 1 && value != size)
          ++counts[value];
      }
    }
    std::vector<std::pair<size_t, uint64_t>> commonest;
    for (const auto [value, count] : counts) {
      if (count > 1) commonest.emplace_back(count, value);
    }
    std::ranges::sort(commonest, std::greater());
    commonest.resize(std::min(commonest.size(), kMaxTiles));
    for (const auto& [count, tile] : commonest) {
      sizes_[axis].merge(dimensions_[axis].around(tile));
      sizes_[axis].merge(dimensions_[axis].around(2 * tile));
    }
  }

  // The least size above `low`, up to `high`, at which `holds` does, if it keeps to from there on.
  template <class Holds>
  uint64_t bisect(size_t axis, uint64_t low, uint64_t high, Holds holds) {
    while (dimensions_[axis].listed.empty() && high - low > 1) {
      const uint64_t middle = std::midpoint(low, high);
      (holds(middle) ? high : low) = middle;
    }
    return high;
  }

  void add_key_changes(const Point& base, size_t axis) {
    const auto key_at = [&](uint64_t size) { return trials_.at(with_size(base, axis, size)).key; };
    const std::vector<uint64_t> known(sizes_[axis].begin(), sizes_[axis].end());
    std::set<uint64_t> left;  // keys that alternate with alignment need only one search
    for (size_t i = 1; i < known.size(); ++i) {
      const std::optional<uint64_t> before = key_at(known[i - 1]);
      if (!before || !key_at(known[i]) || key_at(known[i]) == before ||
          !left.insert(*before).second)
        continue;
      const uint64_t first = bisect(axis, known[i - 1], known[i],
                                    [&](uint64_t size) { return key_at(size) != before; });
      sizes_[axis].merge(dimensions_[axis].around(first));
    }
  }

  // Of two random picks the smaller counts, as large shapes are slow and seldom tell more.
  void combine() {
    std::vector<Sizes> accepted(dimensions_.size());
    for (const auto& [point, trial] : trials_.all()) {
      for (size_t axis = 0; trial.outcome != Trial::Outcome::refused && axis < point.size(); ++axis)
        accepted[axis].insert(point[axis]);
    }
    uint64_t draws = 0;
    for (size_t i = 0; i < kCombinationsPerDimension * (dimensions_.size() - 1); ++i) {
      Point point;
      for (size_t axis = 0; axis < dimensions_.size(); ++axis) {
        const Sizes& sizes = accepted[axis].empty() ? sizes_[axis] : accepted[axis];
        const uint64_t first = scramble(++draws) % sizes.size();
        const uint64_t second = scramble(++draws) % sizes.size();
        point.push_back(*std::next(
            sizes.begin(), static_cast<ptrdiff_t>(
                               axis == i % dimensions_.size() ? first : std::min(first, second))));
      }
      trials_.at(point);
    }
  }

  [[nodiscard]] std::vector<Point> smallest_failures() const {
    std::map<std::string, Point> by_fault;
    for (const auto& [point, trial] : trials_.all()) {
      if (trial.outcome != Trial::Outcome::failed) continue;
      Point& smallest = by_fault.try_emplace(trial.fault, point).first->second;
      if (volume_of(point) < volume_of(smallest)) smallest = point;
    }
    std::vector<Point> points;
    points.reserve(by_fault.size());
    for (const auto& [fault, point] : by_fault) points.push_back(point);
    std::ranges::stable_sort(points, {}, volume_of);
    points.resize(std::min(points.size(), kMaxFailures));
    return points;
  }

  uint64_t least_failing(const Point& point, size_t axis) {
    const std::string fault = trials_.at(point).fault;
    const auto fails = [&](uint64_t size) {
      const Trial& trial = trials_.at(with_size(point, axis, size));
      return trial.outcome == Trial::Outcome::failed && trial.fault == fault;
    };
    const Dimension& dimension = dimensions_[axis];
    Sizes candidates = sizes_[axis];
    candidates.insert(point[axis]);
    for (uint64_t size = dimension.least; size < dimension.least + kSizesTriedInTurn; ++size) {
      if (dimension.takes(size)) candidates.insert(size);
    }
    const auto first = std::ranges::find_if(candidates, fails);
    return first == candidates.begin() ? *first : bisect(axis, *std::prev(first), *first, fails);
  }

  Point shrink(Point point) {
    for (Point before; before != point;) {
      before = point;
      for (size_t axis = 0; axis < point.size(); ++axis) point[axis] = least_failing(point, axis);
    }
    return point;
  }

  Trials& trials_;
  const std::vector<Dimension>& dimensions_;
  std::vector<Sizes> sizes_;
};

}  // namespace

std::vector<Point> search(Trials& trials, unsigned ai_cores) {
  return Search(trials, ai_cores).run();
}

}  // namespace kiln::sweep
