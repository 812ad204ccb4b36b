#include "isa/autosync/resources.h"

#include <algorithm>

namespace kiln::isa::autosync {
namespace {

bool is_constant(const Use& use) { return use.index.source == Source::integer; }

// Whether one token serves both as well as two: the same instructions consume them, from one
// producer and with one index.
bool travel_together(const Resource& a, const Resource& b) {
  if (a.count != b.count || a.first != b.first || a.last != b.last) return false;
  if (a.touches == b.touches) return true;
  const auto follows = [](const Resource& one, const Resource& other) {
    return std::ranges::all_of(one.touches, [&](const auto& entry) {
      const auto& [node, touch] = entry;
      return touch.index == other.touches.begin()->second.index &&
             (touch.pipe == one.first || other.touches.contains(node));
    });
  };
  return a.count > 1 && follows(a, b) && follows(b, a);
}

struct Member {
  size_t node;
  const Use* use;
};

Resource resource_of(const Graph& graph, const std::vector<Member>& members) {
  const Use& any = *members.front().use;
  Resource resource{graph.object_names[any.object]};
  bool indexed =
      !std::ranges::all_of(members, [](const Member& member) { return is_constant(*member.use); });
  for (const auto& [node, use] : members) {
    const Touch touch{*graph.nodes[node].pipe, use->index};
    indexed &=
        resource.touches.emplace(node, touch).first->second == touch && use->object == any.object;
    resource.guards.insert(use);
  }
  if (indexed) resource.count = graph.tiles[any.object].count;
  resource.last = resource.first = resource.touches.begin()->second.pipe;
  for (auto& [node, touch] : resource.touches) {
    if (resource.count == 1) touch = {touch.pipe};
    if (touch.pipe != resource.first) resource.last = touch.pipe;
  }
  return resource;
}

}  // namespace

bool may_overlap(const Graph& graph, const Use& a, const Use& b) {
  if (std::max(a.object, b.object) >= graph.tiles.size()) return a.object == b.object;
  const auto extent = [&](const Use& use) {
    const Tile& tile = graph.tiles[use.object];
    const uint64_t first = is_constant(use) ? static_cast<uint64_t>(use.index.value) : 0;
    const uint64_t count = is_constant(use) ? 1 : tile.count;
    return std::pair(tile.address + first * tile.buffer_bytes,
                     tile.address + (first + count) * tile.buffer_bytes);
  };
  return graph.tiles[a.object].space == graph.tiles[b.object].space &&
         extent(a).first < extent(b).second && extent(b).first < extent(a).second;
}

std::vector<Resource> find_resources(const Graph& graph) {
  std::vector<std::vector<Member>> groups;
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    if (!graph.nodes[n].reachable) continue;
    for (const Use& use : graph.nodes[n].uses) {
      // Flags stay within a core, so each kind of core has its own token for the same GM.
      const auto meets = [&](const Member& other) {
        return may_overlap(graph, use, *other.use) &&
               graph.nodes[n].on_aiv == graph.nodes[other.node].on_aiv;
      };
      std::vector<Member> joined;
      for (auto& group : groups) {
        if (std::ranges::none_of(group, meets)) continue;
        joined.insert(joined.end(), group.begin(), group.end());
        group.clear();
      }
      std::erase_if(groups, [](const auto& group) { return group.empty(); });
      joined.push_back({n, &use});
      groups.push_back(std::move(joined));
    }
  }
  std::vector<Resource> resources;
  for (const auto& group : groups) {
    if (std::ranges::none_of(group, [](const Member& member) { return member.use->writes; }))
      continue;
    Resource resource = resource_of(graph, group);
    const auto same = [&](const Resource& other) { return travel_together(other, resource); };
    if (const auto twin = std::ranges::find_if(resources, same); twin != resources.end()) {
      if (twin->touches != resource.touches) twin->name += " and " + resource.name;
      twin->touches.merge(resource.touches);
      twin->guards.merge(resource.guards);
    } else if (resource.first != resource.last) {
      resources.push_back(std::move(resource));
    }
  }
  return resources;
}

Resource merged(const Resource& a, const Resource& b) {
  Resource both{&a == &b ? a.name : a.name + " and " + b.name, 1, {}, a.first, a.last};
  for (const Resource* part : {&a, &b}) {
    for (const auto& [node, touch] : part->touches) both.touches[node] = {touch.pipe};
    both.guards.insert(part->guards.begin(), part->guards.end());
  }
  return both;
}

}  // namespace kiln::isa::autosync
