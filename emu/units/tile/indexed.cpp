// Gathers and scatters between a tile and a table in GM. The indices are read when the command
// starts; each then is a burst of its own.
#include <fmt/core.h>

#include <algorithm>

#include "emu/issue/resolution.h"
#include "emu/memory/memories.h"
#include "emu/units/dma/footprint.h"
#include "emu/units/tile/transfer.h"
#include "emu/units/tile/vector_job.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

struct Indexed {
  View data;
  View indices;
  uint64_t table = 0;
  uint64_t count = 0;  // of the table's entries
  uint64_t width = 0;  // of one entry, in elements; 0 for one element to each index
  bool scatter = false;
  Atomic atomic = {};

  [[nodiscard]] uint64_t entry_bytes() const {
    return bytes_of(data.type, std::max<uint64_t>(width, 1));
  }
  [[nodiscard]] Place entry_in_tile(uint64_t i) const {
    const uint64_t per_row = width == 0 ? data.valid.cols : 1;
    return data.start().plus(i / per_row * data.pitch() + i % per_row * entry_bytes());
  }
};

Payload known_at_issue(const Indexed& request) {
  const View& data = request.data;
  const View& indices = request.indices;
  const Access::Mode mode = request.scatter ? Access::Mode::read : Access::Mode::write;
  return {.accesses = {{indices.region(), Access::Mode::read, indices.format(), indices.id},
                       {data.region(), mode, data.format(), data.id}},
          .work = TransferWork{.from = request.scatter ? Space::ub : Space::gm,
                               .to = request.scatter ? Space::gm : Space::ub,
                               .bytes = data.valid.rows * data.row_bytes()}};
}

void move_entry(const Indexed& request, std::byte* in_tile, std::byte* in_table) {
  const uint64_t bytes = request.entry_bytes();
  if (request.scatter) {
    store_bytes(in_table, in_tile, bytes, request.atomic);
  } else {
    std::copy_n(in_table, bytes, in_tile);
  }
}

Payload resolve(const Indexed& request, const Memories& memories) {
  std::vector<std::byte> bytes;
  const Array indices = read_array(memories, request.indices, bytes);
  Payload payload = known_at_issue(request);
  const Access::Mode mode = !request.scatter          ? Access::Mode::read
                            : request.atomic.active() ? Access::Mode::atomic
                                                      : Access::Mode::write;
  Format format = request.data.format();
  if (mode == Access::Mode::atomic) format.atomic_op = static_cast<uint8_t>(request.atomic.op);
  std::vector<Place> entries;
  for (uint64_t i = 0; i < indices.count(); ++i) {
    if (indices.value(i) < 0 || indices.get(i) >= request.count) {
      throw Fault(FindingKind::bounds,
                  fmt::format("index {} of {} is {:.0f}, but the table has {} entries", i,
                              request.indices.name(), indices.value(i), request.count),
                  "clamp the indices with tmaxs and tmins, or correct `count`");
    }
    entries.push_back({Space::gm, request.table + indices.get(i) * request.entry_bytes()});
    payload.accesses.push_back({entries.back().run(request.entry_bytes()), mode, format});
  }
  payload.action = [request, entries](const Memories& bytes_now) {
    for (uint64_t i = 0; i < entries.size(); ++i) {
      move_entry(request, request.entry_in_tile(i).in(bytes_now), entries[i].in(bytes_now));
    }
  };
  return payload;
}

void submit_indexed(Issue& issue, bool scatter) {
  const View indices = view_of(issue, arg::indices);
  require_vector_operand(issue, indices);
  require_indices(issue, indices);
  const uint64_t width = issue.operand(arg::cols);
  const Extent size =
      width == 0 ? indices.valid : Extent{indices.valid.rows * indices.valid.cols, width};
  const View data = scatter ? view_of(issue, arg::tile) : resized(issue, arg::tile, size);
  require_vector_operand(issue, data);
  require_valid(issue, data, size);
  if (bits_of(data.type) < 8) {
    refuse(issue, fmt::format("{} has 4-bit elements", data.name()), "move them as u8");
  }
  if (size.empty()) return;
  const Indexed request{data,
                        indices,
                        issue.operand(arg::table),
                        issue.operand(arg::count),
                        width,
                        scatter,
                        scatter ? atomic_of(issue, data.type) : Atomic{}};
  Payload payload = known_at_issue(request);
  payload.resolver = [request](Resolution& start) { return resolve(request, start.memories()); };
  issue.submit(scatter ? Pipe::mte3 : Pipe::mte2, std::move(payload));
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {

void mgather(Issue& issue) { tile::submit_indexed(issue, false); }
void mscatter(Issue& issue) { tile::submit_indexed(issue, true); }

}  // namespace kiln::emu::behaviour
