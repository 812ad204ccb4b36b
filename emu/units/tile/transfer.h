// Transfers between tiles and GM, shared by tload, tstore and the FIFOs.
#pragma once

#include "emu/units/cube/fixpipe.h"
#include "emu/units/tile/view.h"

namespace kiln::emu::tile {

// A place in a matrix in GM. The tile's rows are `groups` equal runs of the matrix's rows.
struct Window {
  uint64_t address = 0;  // of the matrix
  Type type = Type::none;
  Layout layout = Layout::nd;
  uint64_t stride = 0;
  Extent corner = {};
  uint64_t groups = 1;
  uint64_t group_stride = 0;
};

// Submits the load of the valid region.
void load(Issue& issue, const View& dst, const Window& window, std::optional<uint64_t> pad = {});

// Submits the store of `part`, which lies in the valid region of `src`.
void store(Issue& issue, const View& src, const View& part, const Window& window, Atomic atomic);

// All of a Fixpipe request but where it writes.
Fixpipe drain_request(Issue& issue, const View& src, const View& part, Type type, Layout layout);
void submit_drain(Issue& issue, Payload payload, const View& src, const View& part);

// Refuses the Fixpipe operands on a path that has no Fixpipe.
void require_no_fixpipe(const Issue& issue, const View& src);

Atomic atomic_of(const Issue& issue, Type type);
uint8_t unit_flag_of(const Issue& issue);

}  // namespace kiln::emu::tile
