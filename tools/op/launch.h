// All that is needed to launch one call of an operator.
//
//   for each buffer:  addresses[i] = device.allocate(buffer.name, buffer.spec.bytes());
//   for each buffer:  if (buffer.fill) buffer.fill(first buffer.filled_bytes of it, addresses);
//   device.launch(launch.at(addresses));
#pragma once

#include "emu/model/task.h"
#include "tools/op/call.h"
#include "tools/op/tiling_fields.h"

namespace kiln::op {

using Addresses = std::span<const uint64_t>;  // of all the buffers

// Where a kernel reports shapes: for each such output, a row with the rank and eight sizes.
inline constexpr const char* kOutputShapes = "output_shapes";
inline constexpr uint64_t kShapeWords = 9;

struct Buffer {
  std::string name;       // like "x", "x[1]" for part of a list, or "workspace"
  std::string parameter;  // empty for Kiln's own: the workspace, the tiling data, a list's table
  size_t item = 0;        // in its list
  C_DataType type = C_DT_UINT8;
  tensor::Spec spec = {};
  bool is_input = false;
  bool is_output = false;                // one that is updated in place is both
  bool is_scratch = false;               // the workspace, whose content nobody looks at afterwards
  std::optional<size_t> shape_row = {};  // in `output_shapes`, if the kernel decides its shape
  // The rest is undefined, as on a card.
  uint64_t filled_bytes = 0;
  std::function<void(std::span<std::byte>, Addresses)> fill = {};
};

struct Tiling {
  uint64_t key = 0;
  std::string template_values;       // that the key stands for, if any
  std::vector<uint64_t> known_keys;  // that the kernel has branches for, if Kiln can tell
  uint32_t blocks = 0;
  uint64_t workspace_bytes = 0;
  std::string data;
  std::vector<TilingField> fields;
  std::optional<std::string> error;  // the halves disagree about the layout; the run must say so
};

struct Launch {
  std::string type;  // the operator's
  // Outputs come in the OpDef's order in `outputs`, which holds positions in `buffers`.
  std::vector<Buffer> buffers;
  std::vector<std::vector<size_t>> outputs;
  std::vector<std::optional<size_t>> arguments;  // a buffer, or a null pointer
  linker::ImagePtr image;       // null if the outputs are empty and tiling asked for no blocks
  bool flushes_at_exit = true;  // false if the kernel is built with --cce-no-dcache-flush
  Tiling tiling;
  std::string log;  // what the host half printed

  [[nodiscard]] emu::Launch at(Addresses addresses) const;
  // The outputs' shapes and the tiling, for the user.
  [[nodiscard]] std::string describe() const;
};

}  // namespace kiln::op
