#include "isa/autosync/auto_sync.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/assembler/diagnostics.h"
#include "isa/autosync/pipeline.h"
#include "isa/autosync/reorder.h"
#include "isa/autosync/tokens.h"
#include "isa/autosync/writer.h"

namespace kiln::isa {
namespace {

using autosync::Edge;
using autosync::Graph;
using autosync::Lines;
using autosync::Writer;

Graph graph_of(Listing& listing, const std::function<Program(const Listing&)>& assemble) {
  Listing marked{
      .files = listing.files, .texts = {}, .statements = {}, .macro_names = listing.macro_names};
  for (size_t i = 0; i <= listing.statements.size(); ++i) {
    const bool last = i == listing.statements.size();
    if (last || !listing.statements[i].is_label) {
      Statement& label = marked.statements.emplace_back();
      label.is_label = true;
      label.line = label.text = label.head = marked.keep(autosync::marker_label(i));
    }
    if (!last) marked.statements.push_back(listing.statements[i]);
  }
  return autosync::analyse(listing, assemble(marked));
}

class Rewriter {
 public:
  Rewriter(Listing& listing, const Graph& graph, const autosync::Plan& plan)
      : listing_(listing), graph_(graph), plan_(plan), writer_(listing) {}

  std::vector<Statement> run() {
    size_t next = 0;
    for (size_t n = 0; n < graph_.nodes.size(); ++n) {
      const size_t at = graph_.nodes[n].statement;
      // Code on the way into a kernel goes after its entry, and before any label of a loop.
      size_t entry = next;
      for (size_t i = next; i < at; ++i) {
        if (listing_.statements[i].name == ".kernel") entry = i + 1;
      }
      const auto prologue = plan_.on_entry.find(n);
      if (prologue != plan_.on_entry.end()) {
        if (entry == next ||
            listing_.statements[entry - 1].text.find('=') != std::string_view::npos) {
          throw autosync::Refusal{
              at,
              "needs room at this entry; put a `nop` before the first tile instruction or loop"};
        }
        writer_.copy(next, entry);
        writer_.add(prologue->second, listing_.statements[at]);
        next = entry;
      }
      writer_.copy(next, at);
      write_node(n);
      next = at + 1;
    }
    writer_.copy(next, listing_.statements.size());
    return std::move(writer_.statements);
  }

 private:
  [[nodiscard]] Lines on_edge(size_t node, Edge::Kind kind, std::optional<size_t> to = {}) const {
    const auto& edges = graph_.nodes[node].edges;
    for (size_t e = 0; e < edges.size(); ++e) {
      const auto lines = plan_.on_edge.find({node, e});
      if (edges[e].kind == kind && to.value_or(edges[e].to) == edges[e].to &&
          lines != plan_.on_edge.end()) {
        return lines->second;
      }
    }
    return {};
  }

  // All `ret`s of a routine must leave the tokens alike, since they share what follows the call.
  [[nodiscard]] Lines after_call(size_t call) const {
    std::optional<Lines> lines;
    for (size_t n = 0; n < graph_.nodes.size(); ++n) {
      const auto returns_here = [&](const Edge& edge) {
        return edge.kind == Edge::Kind::back_from_call && edge.to == call + 1;
      };
      if (!graph_.nodes[n].reachable || std::ranges::none_of(graph_.nodes[n].edges, returns_here))
        continue;
      const Lines own = on_edge(n, Edge::Kind::back_from_call, call + 1);
      if (lines.value_or(own) != own) {
        throw autosync::Refusal{graph_.nodes[n].statement,
                                "needs this routine to have one `ret`; branch to it"};
      }
      lines = own;
    }
    return lines.value_or(Lines{});
  }

  void write_node(size_t n) {
    const autosync::Node& node = graph_.nodes[n];
    const Statement& statement = listing_.statements[node.statement];
    const Lines taken = on_edge(n, Edge::Kind::taken);
    writer_.add(plan_.before[n], statement);
    if (node.edges.size() == 2 && !taken.empty()) {
      // The flags of a taken branch go on a detour.
      const std::string_view target = statement.operands.back();
      writer_.add_branch(statement, fmt::format(".Lsync_taken_{}", n));
      writer_.add({fmt::format("b .Lsync_not_taken_{}", n), fmt::format(".Lsync_taken_{}:", n)},
                  statement);
      writer_.add(taken, statement);
      writer_.add({fmt::format("b {}", target), fmt::format(".Lsync_not_taken_{}:", n)}, statement);
    } else {
      writer_.add(taken, statement);
      writer_.add(on_edge(n, Edge::Kind::call), statement);
      writer_.statements.push_back(statement);
    }
    const bool calls = !node.edges.empty() && node.edges[0].kind == Edge::Kind::call;
    writer_.add(calls ? after_call(n) : on_edge(n, Edge::Kind::next), statement);
  }

  Listing& listing_;
  const Graph& graph_;
  const autosync::Plan& plan_;
  Writer writer_;
};

std::string note_at(const Listing& listing, const Position& position, std::string_view text) {
  return fmt::format("{}:{}: note: auto-sync: {}", listing.files[position.file], position.line,
                     text);
}

std::string text_of(const Listing& listing) {
  std::string text;
  for (const Statement& statement : listing.statements) {
    text += statement.is_label ? fmt::format("{}:\n", statement.head)
                               : fmt::format("        {}\n", statement.text);
  }
  return text;
}

}  // namespace

void synchronise(Listing& listing, const std::function<Program(const Listing&)>& assemble,
                 AutoSync& job) {
  try {
    Graph graph = graph_of(listing, assemble);
    const auto replaced = std::ranges::count_if(graph.nodes, &autosync::Node::is_sync);
    if (replaced > 0) {
      job.notes.push_back(
          fmt::format("{}: note: auto-sync replaces its {} flags, barriers and queue steps",
                      listing.files[0], replaced));
      std::vector<bool> dropped(listing.statements.size());
      for (const autosync::Node& node : graph.nodes) dropped[node.statement] = node.is_sync;
      size_t index = 0;
      std::erase_if(listing.statements, [&](const Statement&) { return dropped[index++]; });
      graph = graph_of(listing, assemble);
    }
    if (job.reorder) {
      for (const auto& [position, text] : autosync::pipeline_loops(listing, graph)) {
        job.notes.push_back(note_at(listing, position, text));
      }
      autosync::reorder(listing, graph_of(listing, assemble));
      graph = graph_of(listing, assemble);
    }
    const autosync::Plan plan = autosync::plan_synchronisation(graph);
    for (const auto& [statement, text] : plan.notes) {
      job.notes.push_back(note_at(listing, listing.statements[statement].user, text));
    }
    listing.statements = Rewriter(listing, graph, plan).run();
    job.source = text_of(listing);
  } catch (const autosync::Refusal& refusal) {
    const Statement& statement = listing.statements[refusal.statement];
    Diagnostics diagnostics;
    diagnostics.add(listing, statement, {statement.head, "auto-sync " + refusal.message});
    diagnostics.throw_if_any();
  }
}

}  // namespace kiln::isa
