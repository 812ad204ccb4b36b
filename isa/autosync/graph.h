// The control flow of a tile-level program, and what each instruction touches.
#pragma once

#include <optional>
#include <span>

#include "isa/assembler/program.h"
#include "isa/table/encoding.h"
#include "isa/table/rows.h"

namespace kiln::isa::autosync {

// A buffer index as written: a constant, or an X register.
using Index = Argument;

struct Use {
  // A tile, or past the tiles, the GM that one pointer argument leads to.
  size_t object = 0;
  Index index = {};
  bool writes = false;
  int64_t first_row = 0;  // of the tile, where constants tell
  int64_t end_row = INT64_MAX;
};

struct Edge {
  enum class Kind : uint8_t { next, taken, call, back_from_call };

  size_t to = 0;
  Kind kind = Kind::next;
};

// One instruction statement.
struct Node {
  size_t statement = 0;
  std::vector<uint32_t> words = {};
  std::optional<Instruction> npu = {};
  std::vector<Edge> edges = {};
  unsigned loops = 0;  // around it
  bool reachable = false;
  bool exits = false;    // a `ret` that ends the kernel
  bool opaque = false;   // touches memory in a way that only a full barrier makes safe
  bool is_sync = false;  // a flag, barrier or queue step, which the pass replaces
  uint64_t reads = 0;    // registers, as in isa/a64/register_flow.h
  uint64_t writes = 0;
  std::optional<Pipe> pipe = {};  // of a tile instruction that does work
  bool on_aiv = false;
  std::vector<Use> uses = {};

  [[nodiscard]] bool is(Row row) const { return npu && npu->op->is(row); }
  [[nodiscard]] bool uses_fifo() const { return is(Row::tpush) || is(Row::tpop); }
  // Arithmetic on registers, or tile work on declared memory.
  [[nodiscard]] bool is_plain_work() const;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<size_t> entries;
  std::vector<Tile> tiles;
  std::vector<std::string> object_names;
};

// Thrown for a program that the pass cannot make safe.
struct Refusal {
  size_t statement;
  std::string message;
};

// The label that analyse() expects before each statement that is not a label itself.
std::string marker_label(size_t statement);

// `program` is `listing` assembled with those labels.
Graph analyse(const Listing& listing, const Program& program);

// Runs `flow(from, to)` along every edge until it stops returning true, for "changed".
template <class Flow>
void propagate(const Graph& graph, Flow flow) {
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t from = 0; from < graph.nodes.size(); ++from) {
      if (!graph.nodes[from].reachable) continue;
      for (const Edge& edge : graph.nodes[from].edges) changed |= flow(from, edge.to);
    }
  }
}

}  // namespace kiln::isa::autosync
