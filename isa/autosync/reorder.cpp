#include "isa/autosync/reorder.h"

#include <algorithm>

#include "isa/autosync/resources.h"

namespace kiln::isa::autosync {
namespace {

constexpr size_t kLongestRun = 256;

// Rough cycles for whole tiles. Only their ranking matters, and it is alike on both chips.
uint64_t cost_of(const Graph& graph, const Node& node) {
  if (!node.pipe) return 0;
  uint64_t bytes = 0, depth = 16;
  for (const Use& use : node.uses) {
    if (use.object >= graph.tiles.size()) continue;
    const Tile& tile = graph.tiles[use.object];
    bytes = std::max(bytes, tile.buffer_bytes);
    if (tile.space == Space::l0a) depth = tile.cols;
  }
  switch (*node.pipe) {
    case Pipe::m:
      return 60 + bytes / 4 * depth / 4096;
    case Pipe::v:
    case Pipe::mte1:
      return 25 + bytes / 192;
    default:
      return 400 + bytes / 64;
  }
}

bool is_movable(const Node& node) { return node.is_plain_work() && !node.uses_fifo(); }

bool depends(const Graph& graph, const Node& earlier, const Node& later) {
  if ((earlier.writes & (later.reads | later.writes)) != 0 || (earlier.reads & later.writes) != 0)
    return true;
  return std::ranges::any_of(earlier.uses, [&](const Use& a) {
    return std::ranges::any_of(later.uses, [&](const Use& b) {
      return (a.writes || b.writes) && may_overlap(graph, a, b);
    });
  });
}

std::vector<size_t> schedule(const Graph& graph, std::span<const Node> run) {
  const size_t count = run.size();
  std::vector<std::vector<size_t>> followers(count);
  std::vector<size_t> blockers(count);
  std::vector<uint64_t> chain(count), ready(count);
  for (size_t i = count; i-- > 0;) {
    for (size_t j = i + 1; j < count; ++j) {
      if (!depends(graph, run[i], run[j])) continue;
      followers[i].push_back(j);
      ++blockers[j];
      chain[i] = std::max(chain[i], chain[j]);
    }
    chain[i] += cost_of(graph, run[i]);
  }
  std::array<uint64_t, kPipeCount> free_at{};
  const auto start_of = [&](size_t i) {
    return std::max(ready[i], run[i].pipe ? free_at[index_of(*run[i].pipe)] : 0);
  };
  std::vector<size_t> order;
  while (order.size() < count) {
    size_t best = count;
    for (size_t i = 0; i < count; ++i) {
      if (blockers[i] != 0) continue;
      if (best == count ||
          std::pair(start_of(i), chain[best]) < std::pair(start_of(best), chain[i]))
        best = i;
    }
    const uint64_t end = start_of(best) + cost_of(graph, run[best]);
    if (run[best].pipe) free_at[index_of(*run[best].pipe)] = end;
    for (const size_t follower : followers[best]) {
      --blockers[follower];
      ready[follower] = std::max(ready[follower], end);
    }
    blockers[best] = SIZE_MAX;
    order.push_back(best);
  }
  return order;
}

}  // namespace

void reorder(Listing& listing, const Graph& graph) {
  const std::span<const Node> nodes = graph.nodes;
  for (size_t begin = 0, end = 0; begin < nodes.size(); begin = std::max(end, begin + 1)) {
    // A label or a directive between two instructions ends a run.
    const size_t first = nodes[begin].statement;
    for (end = begin; end < nodes.size() && end - begin < kLongestRun; ++end) {
      if (!is_movable(nodes[end]) || nodes[end].statement != first + (end - begin)) break;
    }
    std::vector<Statement> moved;
    for (const size_t i : schedule(graph, nodes.subspan(begin, end - begin))) {
      moved.push_back(listing.statements[first + i]);
    }
    std::ranges::move(moved, listing.statements.begin() + static_cast<ptrdiff_t>(first));
  }
}

}  // namespace kiln::isa::autosync
