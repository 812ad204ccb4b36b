// FIFOs between an AIC and its AIVs. They go through GM, the one way that both chips have. Counter
// `id` counts full slots and `id + 1` the slots given back, both in cross-core mode 2.
#include <fmt/core.h>

#include <map>
#include <utility>

#include "emu/units/tile/transfer.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

constexpr uint64_t kPairMode = 2;

struct Fifo {
  uint64_t address = 0;
  Type type = Type::none;
  Extent slot;
  uint64_t slots = 1;
  uint64_t pushes = 0;
  uint64_t pops = 0;
  Pipe push_pipe = Pipe::mte3;
  bool has_waited = false;  // the instruction under way has
};

struct Fifos {
  std::map<uint64_t, Fifo> by_id;
};

Fifo& fifo_of(Issue& issue, uint64_t id) {
  auto& fifos = issue.state<Fifos>().by_id;
  const auto found = fifos.find(id);
  if (found == fifos.end()) {
    refuse(issue, fmt::format("FIFO {} is not open on this core", id),
           "open it with tfifo, on the AIC and on the AIVs");
  }
  return found->second;
}

Window window_in(const Issue& issue, const Fifo& fifo, uint64_t turn, Extent corner, Extent size) {
  if (fifo.pushes != 0 && fifo.pops != 0) {
    refuse(issue, "this core both pushes to and pops from one FIFO",
           "open a FIFO for each direction");
  }
  const bool leaves =
      corner.rows + size.rows > fifo.slot.rows || corner.cols + size.cols > fifo.slot.cols;
  if (leaves && !size.empty()) {
    throw Fault(FindingKind::bounds,
                fmt::format("{} elements at ({}, {}) leave the FIFO's slot, which is {}",
                            text_of(size), corner.rows, corner.cols, text_of(fifo.slot)),
                "open the FIFO with larger slots");
  }
  const uint64_t slot_bytes = bytes_of(fifo.type, fifo.slot.rows * fifo.slot.cols);
  return {.address = fifo.address + turn % fifo.slots * slot_bytes,
          .type = fifo.type,
          .stride = fifo.slot.cols,
          .corner = corner};
}

// On a chip whose waits stop all issue, the rest of the instruction must not be queued until the
// wait is over. There this gives false, and the instruction is run again.
bool wait_for_slot(Issue& issue, Fifo& fifo, Pipe pipe, uint64_t id) {
  if (std::exchange(fifo.has_waited, false)) return true;
  issue.submit_cross_wait(pipe, kPairMode, id);
  if (!issue.chip().cross_wait_blocks_issue) return true;
  fifo.has_waited = true;
  issue.retry();
  return false;
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tfifo(Issue& issue) {
  const auto [id, address, type, rows, cols, slots] =
      issue.operands(arg::id, arg::address, arg::type, arg::rows, arg::cols, arg::slots);
  if (type == 0) refuse(issue, "the slots have no type", "name one, such as f16");
  auto& fifos = issue.state<Fifos>().by_id;
  for (const auto& [open, fifo] : fifos) {
    if (open + 1 < id || id + 1 < open) continue;
    refuse(issue, fmt::format("FIFO {} already has cross-core ids {} and {}", open, open, open + 1),
           "number FIFOs in steps of 2, or close that one with tfifo.end");
  }
  fifos[id] = {address, static_cast<Type>(type), {rows, cols}, slots};
}

void tpush(Issue& issue) {
  const View src = view_of(issue, arg::tile);
  const uint64_t id = issue.operand(arg::id);
  const Pipe pipe = transfer_pipe(issue, src.space(), Space::gm);
  Fifo& fifo = fifo_of(issue, id);
  if (fifo.pushes >= fifo.slots && !wait_for_slot(issue, fifo, pipe, id + 1)) return;
  const uint64_t turn = fifo.pushes++;
  fifo.push_pipe = pipe;
  const Window window = window_in(issue, fifo, turn, corner_operands(issue), src.valid);
  store(issue, src, src, window, {});
  issue.submit_cross_set(pipe, kPairMode, id);
}

void tpop(Issue& issue) {
  const View dst = resized(issue, arg::tile, size_operands(issue, view_of(issue, arg::tile).valid));
  const uint64_t id = issue.operand(arg::id);
  Fifo& fifo = fifo_of(issue, id);
  require_type(issue, dst, {fifo.type});
  if (!wait_for_slot(issue, fifo, Pipe::mte2, id)) return;
  const uint64_t turn = fifo.pops++;
  const Window window = window_in(issue, fifo, turn, corner_operands(issue), dst.valid);
  load(issue, dst, window);
  issue.submit_cross_set(Pipe::mte2, kPairMode, id + 1);
}

void tfifo_end(Issue& issue) {
  const uint64_t id = issue.operand(arg::id);
  const Fifo fifo = fifo_of(issue, id);
  issue.state<Fifos>().by_id.erase(id);
  for (uint64_t i = 0; i < std::min(fifo.pushes, fifo.slots); ++i) {
    issue.submit_cross_wait(fifo.push_pipe, kPairMode, id + 1);
  }
}

}  // namespace kiln::emu::behaviour
