#include "isa/autosync/pipeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/a64/register_flow.h"
#include "isa/autosync/resources.h"
#include "isa/autosync/writer.h"
#include "isa/support/text.h"
#include "isa/table/tile.names.h"

namespace kiln::isa::autosync {
namespace {

// With one round's lead on each side, a push then never waits for a pop that waits for it.
constexpr int64_t kSlotsNeeded = 3;

// Why a loop stays as it is.
struct Obstacle {
  std::string reason;
};

// Nodes `head` to `tail`, which is the branch back. The second stage starts at `cut`.
struct Loop {
  size_t head = 0;
  size_t tail = 0;
  size_t cut = 0;
};

class Analysis {
 public:
  Analysis(const Listing& listing, const Graph& graph)
      : listing_(listing), graph_(graph), nodes_(graph.nodes) {}

  // The loops with no loop inside them.
  [[nodiscard]] std::vector<Loop> loops() const {
    std::vector<Loop> found;
    size_t free_from = 0;
    for (size_t tail = 0; tail < nodes_.size(); ++tail) {
      for (const Edge& edge : nodes_[tail].edges) {
        if (edge.kind != Edge::Kind::taken || edge.to > tail) continue;
        if (edge.to >= free_from && nodes_[tail].reachable) found.push_back({edge.to, tail});
        free_from = tail + 1;
      }
    }
    return found;
  }

  // The first pop after a push, or the tail.
  [[nodiscard]] size_t awaited_pop(const Loop& loop) const {
    return find(Row::tpop, find(Row::tpush, loop.head, loop.tail), loop.tail);
  }

  // Throws Obstacle.
  [[nodiscard]] size_t cut_of(Loop loop) const {
    require_straight(loop, "its");
    require_safe_fifos(loop);
    const size_t pop = awaited_pop(loop);
    if (find(Row::tpop, loop.head, pop) != pop && find(Row::tpush, pop, loop.tail) != loop.tail) {
      throw Obstacle{"it both pops before its first push and pushes after its next pop"};
    }
    std::string reason;
    for (loop.cut = pop; !nodes_[loop.cut].is(Row::tpush); --loop.cut) {
      const std::string own = what_ties_stages(loop);
      if (own.empty()) return loop.cut;
      if (reason.empty()) reason = own;
    }
    throw Obstacle{reason};
  }

 private:
  [[nodiscard]] std::span<const Node> range(size_t begin, size_t end) const {
    return nodes_.subspan(begin, end - begin);
  }
  [[nodiscard]] size_t find(Row row, size_t begin, size_t end) const {
    while (begin < end && !nodes_[begin].is(row)) ++begin;
    return begin;
  }

  void require_straight(const Loop& loop, std::string_view whose) const {
    if (nodes_[loop.tail].edges.size() != 2) {
      throw Obstacle{fmt::format("{} test is not at the end", whose)};
    }
    for (size_t n = loop.head; n < loop.tail; ++n) {
      const Node& node = nodes_[n];
      const Statement& statement = listing_.statements[node.statement];
      const bool names_sp = std::ranges::any_of(
          statement.operands, [](std::string_view operand) { return lower_case(operand) == "sp"; });
      if (!node.is_plain_work() || (node.npu && node.writes != 0) || names_sp) {
        throw Obstacle{fmt::format("{} body has `{}`", whose, statement.text)};
      }
      if (nodes_[n + 1].statement != node.statement + 1) {
        throw Obstacle{fmt::format("{} body has a label or a directive", whose)};
      }
    }
  }

  // Each FIFO must carry one tile a round, between this loop and one on the other side.
  void require_safe_fifos(const Loop& loop) const {
    std::vector<size_t> peers;
    for (size_t n = loop.head; n < loop.tail; ++n) {
      if (nodes_[n].uses_fifo()) peers.push_back(peer_of(n));
    }
    const auto [first, last] = std::ranges::minmax(peers);
    for (const Loop& other : loops()) {
      if (other.head > first || other.tail < last || other.head == loop.head) continue;
      require_straight(other, "the other side's");
      const auto uses = std::ranges::count_if(range(other.head, other.tail), &Node::uses_fifo);
      if (std::cmp_equal(uses, peers.size())) return;
    }
    throw Obstacle{"no one loop of the other side uses just the same FIFOs"};
  }

  [[nodiscard]] size_t peer_of(size_t own) const {
    const auto id = nodes_[own].npu->constant(arg::id);
    std::vector<size_t> peers;
    for (size_t n = 0; n < nodes_.size(); ++n) {
      const Node& node = nodes_[n];
      if (!node.uses_fifo() && !node.is(Row::tfifo)) continue;
      if (!node.npu->constant(arg::id)) throw Obstacle{"a FIFO's id is in a register"};
      if (n == own || node.npu->constant(arg::id) != id) continue;
      if (node.uses_fifo()) {
        peers.push_back(n);
      } else if (node.npu->constant(arg::slots).value_or(0) < kSlotsNeeded) {
        throw Obstacle{fmt::format("FIFO {} needs {} slots or more", id.value_or(0), kSlotsNeeded)};
      }
    }
    if (peers.size() != 1) {
      throw Obstacle{fmt::format("FIFO {} needs just one tpush and one tpop", id.value_or(0))};
    }
    return peers[0];
  }

  // Empty if the first stage of a round can run before the second stage of the round before.
  [[nodiscard]] std::string what_ties_stages(const Loop& loop) const {
    for (size_t n = loop.cut; n <= loop.tail; ++n) {
      if ((nodes_[n].reads & kFlags) != 0) return "a comparison is used after the pop";
      if ((nodes_[n].writes & kFlags) != 0) break;
    }
    for (const Node& first : range(loop.head, loop.cut)) {
      for (size_t n = loop.cut; n < loop.tail; ++n) {
        for (const Use& a : first.uses) {
          for (const Use& b : nodes_[n].uses) {
            if (!(a.writes || b.writes) || !may_overlap(graph_, a, b)) continue;
            if (a.object == b.object && a.index == b.index && rotates_after(loop, b, n)) continue;
            return fmt::format(
                "both stages use {}; give each its own, or two buffers indexed by the loop's count",
                graph_.object_names[b.object]);
          }
        }
      }
    }
    return {};
  }

  // Whether the use's index moves on to another buffer once a round, after node `user`.
  [[nodiscard]] bool rotates_after(const Loop& loop, const Use& use, size_t user) const {
    if (use.index.source != Source::x_register || graph_.tiles[use.object].count < 2) return false;
    const auto index = static_cast<uint32_t>(use.index.value);
    const auto changes = [&](const Node& node) { return (node.writes & x_bit(index)) != 0; };
    if (std::ranges::count_if(range(loop.head, loop.tail), changes) != 1) return false;
    return std::ranges::any_of(range(user, loop.tail), [&](const Node& node) {
      const a64::Instruction step = a64::decode(node.words[0]);
      return (step.opcode == a64::Opcode::add || step.opcode == a64::Opcode::eor) &&
             step.bits == 64 && step.d == index && step.n == index && step.m == a64::kZero &&
             step.immediate == 1;
    });
  }

  const Listing& listing_;
  const Graph& graph_;
  std::span<const Node> nodes_;
};

// Loads or stores a set of registers in one of two areas below the stack pointer. Nothing else
// writes there, as the loop makes no call and the chip has no interrupts.
std::vector<std::string> transfer(std::string_view mnemonic, uint64_t registers, int area) {
  std::vector<std::string> lines;
  int offset = 0;
  for (unsigned r = 0; r < 32; ++r) {
    for (const auto& [bit, prefix] : {std::pair(x_bit(r), 'x'), std::pair(v_bit(r), 'd')}) {
      if ((registers & bit) == 0) continue;
      offset -= 16;
      lines.push_back(fmt::format("{} {}{}, [sp, #{}]", mnemonic, prefix, r, offset + 8 * area));
    }
  }
  return lines;
}

// The second stage's scalar code runs twice: early, to find the next round's registers, and again
// from saved registers with its tile instructions.
void write_pipelined(Writer& writer, const Listing& listing, const Graph& graph, const Loop& loop,
                     uint64_t changed) {
  const size_t head = graph.nodes[loop.head].statement;
  const size_t cut = graph.nodes[loop.cut].statement;
  const size_t tail = graph.nodes[loop.tail].statement;
  const Statement& branch = listing.statements[tail];
  const auto label = [&](std::string_view name) { return fmt::format(".Lpipe_{}_{}", name, head); };
  writer.copy(head, cut);
  writer.add(label("round") + ":", branch);
  writer.add(transfer("stur", changed, 0), branch);
  for (size_t n = loop.cut; n < loop.tail; ++n) {
    if (!graph.nodes[n].npu) writer.copy(graph.nodes[n].statement, graph.nodes[n].statement + 1);
  }
  writer.add_branch(branch, label("ahead"));
  writer.add({"b " + label("last"), label("ahead") + ":"}, branch);
  writer.copy(head, cut);
  writer.add(transfer("stur", changed, 1), branch);
  writer.add(transfer("ldur", changed, 0), branch);
  writer.copy(cut, tail);
  writer.add(transfer("ldur", changed, 1), branch);
  writer.add({"b " + label("round"), label("last") + ":"}, branch);
  writer.add(transfer("ldur", changed, 0), branch);
  writer.copy(cut, tail);
}

uint64_t registers_changed(const Graph& graph, const Loop& loop) {
  constexpr int kMostThatOffsetsReach = 16;
  uint64_t changed = 0;
  for (size_t n = loop.head; n < loop.tail; ++n) changed |= graph.nodes[n].writes & ~kFlags;
  if (std::popcount(changed) > kMostThatOffsetsReach) {
    throw Obstacle{fmt::format("it changes over {} registers", kMostThatOffsetsReach)};
  }
  return changed;
}

}  // namespace

std::vector<std::pair<Position, std::string>> pipeline_loops(Listing& listing, const Graph& graph) {
  std::vector<std::pair<Position, std::string>> notes;
  const Analysis analysis(listing, graph);
  Writer writer(listing);
  size_t next = 0;
  for (Loop loop : analysis.loops()) {
    const size_t pop = analysis.awaited_pop(loop);
    if (pop == loop.tail) continue;
    const Position place = listing.statements[graph.nodes[pop].statement].user;
    try {
      loop.cut = analysis.cut_of(loop);
      const uint64_t changed = registers_changed(graph, loop);
      writer.copy(next, graph.nodes[loop.head].statement);
      write_pipelined(writer, listing, graph, loop, changed);
      next = graph.nodes[loop.tail].statement + 1;
      notes.emplace_back(place, "the work before this pop now runs one round ahead");
    } catch (const Obstacle& obstacle) {
      notes.emplace_back(place, "the loop cannot run ahead of this pop, as " + obstacle.reason);
    }
  }
  writer.copy(next, listing.statements.size());
  listing.statements = std::move(writer.statements);
  return notes;
}

}  // namespace kiln::isa::autosync
