#include "isa/autosync/uses.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "isa/a64/register_flow.h"
#include "isa/support/text.h"
#include "isa/table/tile.names.h"

namespace kiln::isa::autosync {
namespace {

constexpr unsigned kArgumentRegisters = 8;
// For each register, a bit for each argument that its value may come from, and one for memory.
using Sources = std::array<uint16_t, 64>;
constexpr uint16_t kAnywhere = 1 << kArgumentRegisters;

void describe_scalar(Node& node) {
  for (const uint32_t word : node.words) {
    const a64::Instruction instruction = a64::decode(word);
    const Flow flow = flow_of(instruction);
    node.reads |= (flow.reads | flow.addresses) & ~node.writes;
    node.writes |= flow.writes | flow.stepped | (instruction.is_call() ? x_bit(a64::kLink) : 0);
    if (instruction.accesses_memory()) node.opaque = instruction.n != a64::kSp;
  }
}

// From the spaces of the first two tile operands. Pipe::all if they do not tell.
Pipe pipe_of(const Op& op, Space first, Space second) {
  if (op.route == Route::store) return first == Space::l0c ? Pipe::fix : Pipe::mte3;
  if (op.route == Route::fill) return first == Space::l1 ? Pipe::mte2 : Pipe::v;
  if (op.route != Route::by_path) return op.pipe;
  if (second == Space::l0c || first == Space::fb) return Pipe::fix;
  if (second == Space::l1) return Pipe::mte1;
  return first == Space::ub ? Pipe::v : Pipe::mte3;
}

void describe_tiles(Node& node, const Graph& graph) {
  const Op& op = *node.npu->op;
  std::vector<Space> spaces;
  for (size_t i = 0; i < op.operands.size(); ++i) {
    Index index = node.npu->arguments[i];
    if (!index.tile || op.operands[i].role == Role::none) continue;
    const uint16_t tile = *std::exchange(index.tile, std::nullopt);
    if (index.source != Source::x_register || index.value == 31) {
      index = {Source::integer,
               index.source == Source::integer ? index.value % graph.tiles[tile].count : 0};
    }
    node.uses.push_back({tile, index, op.operands[i].role != Role::in});
    spaces.push_back(graph.tiles[tile].space);
  }
  if (spaces.empty()) return;
  const Pipe pipe = pipe_of(op, spaces[0], spaces[spaces.size() > 1 ? 1 : 0]);
  if (pipe == Pipe::all) {
    node.opaque = true;
    node.uses.clear();
    return;
  }
  node.pipe = pipe;
  // A tile of another core is for cross-core flags to order.
  node.on_aiv = pipe != Pipe::fix && pipe != Pipe::mte1 &&
                std::ranges::find(spaces, Space::ub) != spaces.end();
  std::erase_if(node.uses, [&](const Use& use) {
    return (graph.tiles[use.object].space == Space::ub) != node.on_aiv;
  });
}

void describe_npu(Node& node, const Graph& graph) {
  node.npu = decode(node.words).instruction;
  const Op& op = *node.npu->op;
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const Argument& argument = node.npu->arguments[i];
    const auto number = static_cast<uint64_t>(argument.value);
    if (argument.source == Source::s_register) node.reads |= v_bit(number);
    if (argument.source != Source::x_register) continue;
    (op.operands[i].kind == OperandKind::result ? node.writes : node.reads) |= x_bit(number);
  }
  node.is_sync = op.has(Trait::orders_pipes);
  if (node.is_sync) return;
  if (op.level == Level::tile) return describe_tiles(node, graph);
  node.opaque = op.level == Level::native || op.route == Route::engine ||
                std::ranges::any_of(
                    op.operands, [](const Operand& operand) { return operand.role != Role::none; });
}

// A load straight after a `tvalid` with a constant corner fills known rows of its tile.
void find_rows(Graph& graph) {
  if (std::ranges::any_of(graph.nodes, [](const Node& node) { return node.is(Row::treshape); }))
    return;
  std::vector<unsigned> ways_in(graph.nodes.size());
  for (const size_t entry : graph.entries) ++ways_in[entry];
  for (const Node& node : graph.nodes) {
    for (const Edge& edge : node.edges) ++ways_in[edge.to];
  }
  for (size_t n = 1; n < graph.nodes.size(); ++n) {
    const Node& corner = graph.nodes[n - 1];
    Node& load = graph.nodes[n];
    if (!corner.is(Row::tvalid) || !load.is(Row::tload) || ways_in[n] != 1 ||
        corner.npu->argument(arg::tile) != load.npu->argument(arg::tile))
      continue;
    const auto first = corner.npu->constant(arg::row);
    const int64_t rows =
        load.npu->constant(arg::rows).value_or(0) * load.npu->constant(arg::groups).value_or(0);
    // Whole fractals, whatever the layout.
    if (!first || rows == 0 || *first % 16 != 0 || rows % 16 != 0) continue;
    const Tile& tile = graph.tiles[load.uses[0].object];
    if (tile.layout == Layout::zn || tile.layout == Layout::dn) continue;
    load.uses[0].first_row = *first;
    load.uses[0].end_row = *first + rows;
  }
}

Sources sources_at_entry(const Signature& signature) {
  Sources sources{};
  unsigned next = 0;
  for (const Parameter& parameter : signature) {
    if (parameter.kind == Parameter::Kind::structure) {
      std::fill(sources.begin() + next, sources.begin() + kArgumentRegisters, kAnywhere);
      break;
    }
    if (next == kArgumentRegisters) break;
    if (parameter.kind == Parameter::Kind::pointer)
      sources[next] = static_cast<uint16_t>(1U << next);
    if (!parameter.is_real()) ++next;
  }
  return sources;
}

std::vector<Sources> trace_pointers(const Graph& graph, std::span<const Signature> signatures) {
  std::vector<Sources> before(graph.nodes.size());
  const auto merge = [&](size_t node, const Sources& more) {
    const Sources old = before[node];
    for (size_t r = 0; r < more.size(); ++r) before[node][r] |= more[r];
    return old != before[node];
  };
  for (size_t i = 0; i < graph.entries.size(); ++i)
    merge(graph.entries[i], sources_at_entry(signatures[i]));
  propagate(graph, [&](size_t from, size_t to) {
    const Node& node = graph.nodes[from];
    Sources after = before[from];
    const a64::Instruction first = a64::decode(node.words[0]);
    const bool loads = first.accesses_memory() || first.opcode == a64::Opcode::load_literal ||
                       (node.npu && node.opaque);
    const bool makes_address = first.is_between(a64::Opcode::adr, a64::Opcode::adrp);
    uint16_t result = loads || makes_address ? kAnywhere : 0;
    for (size_t r = 0; r < after.size(); ++r) {
      // The flags choose between values, and pass on none.
      if ((node.reads & ~kFlags) >> r & 1) result |= before[from][r];
    }
    for (size_t r = 0; r < after.size(); ++r) {
      if (node.writes >> r & 1) after[r] = result;
    }
    return merge(to, after);
  });
  return before;
}

}  // namespace

void find_uses(Graph& graph, std::span<const Signature> signatures) {
  for (Node& node : graph.nodes) {
    if (is_npu_word(node.words[0])) {
      describe_npu(node, graph);
    } else {
      describe_scalar(node);
    }
  }
  find_rows(graph);
  for (unsigned r = 0; r < kArgumentRegisters; ++r) {
    graph.object_names.push_back(fmt::format("the GM behind x{}", r));
  }
  const std::vector<Sources> sources = trace_pointers(graph, signatures);
  for (size_t n = 0; n < graph.nodes.size(); ++n) {
    Node& node = graph.nodes[n];
    for (size_t i = 0; node.pipe && i < node.npu->arguments.size(); ++i) {
      const Operand& operand = node.npu->op->operands[i];
      const Argument& argument = node.npu->arguments[i];
      if (operand.kind != OperandKind::address) continue;
      const unsigned from = argument.source == Source::x_register
                                ? sources[n][static_cast<size_t>(argument.value)]
                                : 0;
      for (unsigned r = 0; r < kArgumentRegisters; ++r) {
        if (from != 0 && from < kAnywhere && (from >> r & 1) == 0) continue;
        node.uses.push_back(
            {graph.tiles.size() + r, {Source::integer, 0}, operand.role != Role::in});
      }
    }
  }
}

}  // namespace kiln::isa::autosync
