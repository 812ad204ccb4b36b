#include "isa/autosync/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "isa/a64/instruction.h"
#include "isa/autosync/uses.h"

namespace kiln::isa::autosync {
namespace {

constexpr size_t kMaxNodes = 20000;

using Addresses = std::map<uint64_t, size_t>;  // to nodes

bool is_return(const Node& node) { return a64::decode(node.words[0]).opcode == a64::Opcode::ret; }

Addresses find_nodes(const Listing& listing, const Program& program, Graph& graph) {
  std::map<std::string, uint64_t> labels;
  for (const ProgramSymbol& symbol : program.symbols) {
    if (symbol.section == kText) labels[symbol.name] = symbol.value;
  }
  const Section& text = program.sections[kText];
  Addresses addresses;
  for (size_t i = 0; i < listing.statements.size(); ++i) {
    const Statement& statement = listing.statements[i];
    const auto begin = labels.find(marker_label(i));
    if (begin == labels.end() || (statement.name.starts_with('.') && statement.name != ".inst"))
      continue;
    size_t next = i + 1;
    while (next < listing.statements.size() && listing.statements[next].is_label) ++next;
    const uint64_t bytes = labels.at(marker_label(next)) - begin->second;
    if (bytes == 0) continue;
    Node node{.statement = i, .words = std::vector<uint32_t>(bytes / 4)};
    const uint64_t offset = begin->second - text.address;
    if (offset < text.content.size()) {
      std::memcpy(node.words.data(), &text.content[offset],
                  std::min(bytes, text.content.size() - offset));
    }
    if (statement.name == ".inst")
      throw Refusal{i, "cannot see into .inst; write the instruction out"};
    if (graph.nodes.size() == kMaxNodes) {
      throw Refusal{i, fmt::format("takes at most {} instructions; use loops", kMaxNodes)};
    }
    addresses[begin->second] = graph.nodes.size();
    graph.nodes.push_back(std::move(node));
  }
  return addresses;
}

void connect(Node& node, uint64_t address, const Addresses& addresses) {
  const a64::Instruction first = a64::decode(node.words[0]);
  const auto add = [&](uint64_t to, Edge::Kind kind) {
    const auto target = addresses.find(to);
    if (target != addresses.end()) {
      node.edges.push_back({target->second, kind});
    } else if (kind != Edge::Kind::next) {
      throw Refusal{node.statement, "cannot follow a branch to something that is no instruction"};
    }
  };
  if (is_return(node)) return;
  if (first.is_between(a64::Opcode::br, a64::Opcode::blr)) {
    throw Refusal{node.statement, "cannot follow a branch through a register; use b or bl"};
  }
  if (!first.is_branch() || first.is_conditional_branch()) {
    add(address + 4 * node.words.size(), Edge::Kind::next);
  }
  if (first.is_branch())
    add(first.target(address), first.is_call() ? Edge::Kind::call : Edge::Kind::taken);
}

// The `ret`s that end the routine which starts at `entry`.
std::set<size_t> returns_of(const Graph& graph, size_t entry) {
  std::set<size_t> seen, returns;
  std::vector<size_t> open{entry};
  while (!open.empty()) {
    const size_t at = open.back();
    open.pop_back();
    if (at == graph.nodes.size() || !seen.insert(at).second) continue;
    if (is_return(graph.nodes[at])) returns.insert(at);
    for (const Edge& edge : graph.nodes[at].edges) {
      if (edge.kind == Edge::Kind::back_from_call) continue;
      open.push_back(edge.kind == Edge::Kind::call ? at + 1 : edge.to);
    }
  }
  return returns;
}

void connect_returns(Graph& graph) {
  for (const size_t entry : graph.entries) {
    for (const size_t last : returns_of(graph, entry)) graph.nodes[last].exits = true;
  }
  for (size_t call = 0; call + 1 < graph.nodes.size(); ++call) {
    const auto& edges = graph.nodes[call].edges;
    if (edges.empty() || edges[0].kind != Edge::Kind::call) continue;
    for (const size_t last : returns_of(graph, edges[0].to)) {
      if (graph.nodes[last].exits) {
        throw Refusal{graph.nodes[last].statement,
                      "needs a `ret` to end either a kernel or a routine; give each its own"};
      }
      graph.nodes[last].edges.push_back({call + 1, Edge::Kind::back_from_call});
    }
  }
}

void count_loops(Graph& graph) {
  for (size_t tail = 0; tail < graph.nodes.size(); ++tail) {
    for (const Edge& edge : graph.nodes[tail].edges) {
      for (size_t n = edge.to; edge.kind == Edge::Kind::taken && n <= tail; ++n)
        ++graph.nodes[n].loops;
    }
  }
}

}  // namespace

bool Node::is_plain_work() const {
  if (edges.size() != 1 || edges[0].kind != Edge::Kind::next) return false;
  if (npu) return pipe.has_value();
  const a64::Instruction first = a64::decode(words[0]);
  return first.is_between(a64::Opcode::add, a64::Opcode::rev) ||
         first.opcode == a64::Opcode::other_integer || first.opcode >= a64::Opcode::fadd;
}

std::string marker_label(size_t statement) { return fmt::format("kiln_statement_{}", statement); }

Graph analyse(const Listing& listing, const Program& program) {
  Graph graph;
  for (const TileRequest& request : program.tiles) {
    graph.tiles.push_back(request.tile);
    graph.object_names.push_back(request.tile.name);
  }
  const Addresses addresses = find_nodes(listing, program, graph);
  for (const auto& [address, node] : addresses) connect(graph.nodes[node], address, addresses);
  std::vector<Signature> signatures;
  for (const Kernel& kernel : program.kernels) {
    for (const uint64_t entry : {kernel.aic_entry, kernel.aiv_entry}) {
      if (!addresses.contains(entry)) continue;
      graph.entries.push_back(addresses.at(entry));
      graph.nodes[graph.entries.back()].reachable = true;
      signatures.emplace_back(kernel.signature);
    }
  }
  connect_returns(graph);
  count_loops(graph);
  propagate(graph,
            [&](size_t, size_t to) { return !std::exchange(graph.nodes[to].reachable, true); });
  find_uses(graph, signatures);
  return graph;
}

}  // namespace kiln::isa::autosync
