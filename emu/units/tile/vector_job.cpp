#include "emu/units/tile/vector_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/issue/resolution.h"
#include "emu/memory/memories.h"

namespace kiln::emu::tile {
namespace {

constexpr uint64_t kMaxRepeats = 255;
constexpr uint64_t kBlocksPerRepeat = kRepeatBytes / kBlockBytes;

using Buffers = std::vector<std::vector<std::byte>>;

bool has_gaps(const View& view) { return view.valid.rows > 1 && view.row_bytes() != view.pitch(); }

Array array_like(const View& view) {
  return {nullptr, view.type, view.valid.rows, view.valid.cols};
}

void pack(const Memories& memories, const View& view, const Array& array) {
  const std::byte* start = view.start().in(memories);
  const uint64_t pitch = view.pitch();
  const uint64_t bytes = view.row_bytes();
  for (uint64_t r = 0; r < array.rows; ++r) std::copy_n(start + r * pitch, bytes, array.row(r));
}

void unpack(const Memories& memories, const View& view, const Array& array) {
  std::byte* start = view.start().in(memories);
  const uint64_t pitch = view.pitch();
  const uint64_t bytes = view.row_bytes();
  for (uint64_t r = 0; r < array.rows; ++r) std::copy_n(array.row(r), bytes, start + r * pitch);
}

std::vector<Array> read_all(const Memories& memories, const std::vector<View>& views,
                            Buffers& buffers) {
  buffers.resize(views.size());
  std::vector<Array> arrays;
  arrays.reserve(views.size());
  for (size_t i = 0; i < views.size(); ++i) {
    arrays.push_back(read_array(memories, views[i], buffers[i]));
  }
  return arrays;
}

bool may_write_directly(const Array& output, Arrays inputs) {
  return std::ranges::all_of(inputs, [&](const Array& input) {
    const bool same = input.data == output.data && input.type == output.type &&
                      input.rows == output.rows && input.cols == output.cols;
    return same || std::less_equal()(input.data + input.bytes(), output.data) ||
           std::less_equal()(output.data + output.bytes(), input.data);
  });
}

void run(const Memories& memories, const VectorJob& job, const Compute& compute) {
  Buffers input_buffers;
  const std::vector<Array> inputs = read_all(memories, job.inputs, input_buffers);
  if (const View& tile = job.outputs[0];
      job.elementwise && bits_of(tile.type) >= 8 && !has_gaps(tile)) {
    Array output = array_like(tile);
    output.data = tile.start().in(memories);
    if (may_write_directly(output, inputs)) return compute({&output, 1}, inputs);
  }
  Buffers output_buffers(job.outputs.size());
  std::vector<Array> outputs;
  for (size_t i = 0; i < job.outputs.size(); ++i) {
    Array& array = outputs.emplace_back(array_like(job.outputs[i]));
    output_buffers[i].resize(array.bytes());
    array.data = output_buffers[i].data();
    if (job.updates) pack(memories, job.outputs[i], array);
  }
  compute(outputs, inputs);
  for (size_t i = 0; i < outputs.size(); ++i) unpack(memories, job.outputs[i], outputs[i]);
}

// The native instructions that a compiler would choose: one run over everything if no operand has
// gaps; else a repeat for each row, or an instruction for each row, whichever takes fewer.
VectorWork work_of(const VectorJob& job) {
  const View* largest = &job.outputs[0];
  const auto weight = [](const View* view) { return view->valid.rows * view->row_bytes(); };
  for (const View& view : job.inputs) {
    if (weight(&view) > weight(largest)) largest = &view;
  }
  const auto full = [&](const View& view) { return view.valid == largest->valid; };
  const auto flat = [&](const View& view) { return full(view) && !has_gaps(view); };
  const uint64_t rows = largest->valid.rows;
  const uint64_t per_row = ceil_div(largest->row_bytes(), kRepeatBytes);

  VectorWork work{.kind = job.kind, .type = largest->type, .repeats = rows * per_row};
  uint64_t instructions = std::min(per_row * ceil_div(rows, kMaxRepeats), rows);
  bool by_rows = instructions < rows;
  const bool one_run =
      std::ranges::all_of(job.outputs, flat) && std::ranges::all_of(job.inputs, flat);
  if (one_run || largest->pitch() <= kBlockBytes) {
    const uint64_t bytes = (rows - 1) * largest->pitch() + largest->row_bytes();
    work.repeats = ceil_div(bytes, kRepeatBytes);
    instructions = ceil_div(work.repeats, kMaxRepeats);
    by_rows = false;
  }
  work.repeats *= job.passes;
  work.instructions = static_cast<uint32_t>(instructions * job.passes);

  const auto walk = [&](const View& view) -> VectorWork::Walk {
    if (!full(view)) return {};
    const uint64_t blocks =
        std::clamp<uint64_t>(kBlocksPerRepeat * bits_of(view.type) / bits_of(largest->type), 1, 8);
    const uint64_t used = std::min(blocks, ceil_div(view.row_bytes(), kBlockBytes));
    return {.base = static_cast<uint32_t>(view.start().address),
            .repeat_stride = static_cast<uint16_t>(by_rows ? view.pitch() / kBlockBytes : blocks),
            .blocks = static_cast<uint8_t>(by_rows ? used : blocks)};
  };
  work.destination = walk(job.outputs[0]);
  for (size_t i = 0; i < std::min(job.inputs.size(), work.sources.size()); ++i) {
    work.sources[i] = walk(job.inputs[i]);
  }
  return work;
}

}  // namespace

Array read_array(const Memories& memories, const View& view, std::vector<std::byte>& bytes) {
  Array array = array_like(view);
  if (has_gaps(view)) {
    bytes.resize(array.bytes());
    array.data = bytes.data();
    pack(memories, view, array);
  } else {
    array.data = view.start().in(memories);
  }
  return array;
}

void submit_vector(Issue& issue, VectorJob job, Compute compute) {
  for (const View& view : job.outputs) require_vector_operand(issue, view);
  for (const View& view : job.inputs) require_vector_operand(issue, view);
  if (job.outputs[0].valid.empty()) return;

  Payload payload{.work = work_of(job)};
  payload.accesses.reserve(job.inputs.size() + job.outputs.size());
  for (const View& view : job.inputs) {
    payload.accesses.push_back({view.region(), Access::Mode::read, view.format(), view.id});
  }
  const Access::Mode mode = job.updates ? Access::Mode::update : Access::Mode::write;
  for (const View& view : job.outputs) {
    payload.accesses.push_back({view.region(), mode, view.format(), view.id});
  }
  const auto kept = make_pooled<VectorJob>(std::move(job));
  payload.action = [kept, compute = std::move(compute)](const Memories& memories) {
    run(memories, *kept, compute);
  };
  if (kept->inspect) {
    payload.resolver = [whole = payload, kept](Resolution& start) {
      Buffers buffers;
      kept->inspect(read_all(start.memories(), kept->inputs, buffers));
      return whole;
    };
  }
  issue.submit(Pipe::v, std::move(payload));
}

void require_vector_operand(const Issue& issue, const View& view) {
  require_space(issue, view, Space::ub);
  if (view.fractal()) {
    refuse(issue, fmt::format("{} is {}", view.name(), name_of(view.layout)),
           "the vector unit works on row-major tiles");
  }
}

void require_arithmetic(const Issue& issue, const View& view, bool defined) {
  const Type type = view.type;
  if (!defined || bits_of(type) < 8 || (is_float(type) && bits_of(type) < 16)) {
    refuse(issue,
           fmt::format("it is not defined on {}, the type of {}", name_of(type), view.name()),
           "convert with tcvt first");
  }
  // These lanes came with the register-based vector unit.
  const bool later = type == Type::bf16 || bits_of(type) == 8 || bits_of(type) == 64;
  if (later && !issue.chip().has(isa::Feature::registers)) {
    throw Fault(FindingKind::unsupported,
                fmt::format("the vector unit of {} does not compute in {}", issue.chip().name,
                            name_of(type)),
                "convert to a 16-bit or 32-bit integer, f16 or f32 with tcvt first");
  }
}

void require_indices(const Issue& issue, const View& view) {
  require_type(issue, view, {Type::i32, Type::u32});
}

void require_vector_of(const Issue& issue, const View& view, uint64_t count) {
  if (view.valid != Extent{1, count}) require_valid(issue, view, {count, 1});
}

View matching(Issue& issue, isa::OperandName operand, const View& like) {
  const View view = view_of(issue, operand);
  require_same_type(issue, view, like);
  require_valid(issue, view, like.valid);
  return view;
}

View result_for(Issue& issue, isa::OperandName operand, const View& like, Extent valid) {
  const View view = resized(issue, operand, valid);
  require_same_type(issue, view, like);
  return view;
}

}  // namespace kiln::emu::tile
