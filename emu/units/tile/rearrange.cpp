// Vector operations that move elements without changing them.
#include <fmt/core.h>

#include <algorithm>

#include "emu/compute/sorting.h"
#include "emu/units/tile/vector_job.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

// Faults on an index that is not a multiple of `unit` below `limit`.
Inspect index_check(const View& indices, const View& target, uint64_t limit, uint64_t unit) {
  return [=](Arrays in) {
    for (uint64_t i = 0; i < in[1].count(); ++i) {
      const uint64_t index = in[1].get(i);
      if (index < limit && index % unit == 0) continue;
      throw Fault(
          index < limit ? FindingKind::align : FindingKind::bounds,
          fmt::format("element ({}, {}) of {} is {:.0f}, which names nothing in {}", i / in[1].cols,
                      i % in[1].cols, indices.name(), in[1].value(i), target.name()),
          unit == 1 ? fmt::format("keep the indices below {}", limit)
                    : fmt::format("use multiples of {} below {}", unit, limit));
    }
  };
}

void gather(Issue& issue, bool in_bytes) {
  const View a = view_of(issue, arg::a);
  const View indices = view_of(issue, in_bytes ? arg::offsets : arg::indices);
  require_indices(issue, indices);
  const uint64_t unit = in_bytes ? bytes_of(a.type) : 1;
  submit_vector(issue,
                {.outputs = {result_for(issue, arg::dst, a, indices.valid)},
                 .inputs = {a, indices},
                 .kind = VectorClass::gather,
                 .inspect = index_check(indices, a, a.valid.rows * a.valid.cols * unit, unit)},
                [unit](Arrays out, Arrays in) {
                  for (uint64_t i = 0; i < out[0].count(); ++i) {
                    const uint64_t index = in[1].get(i) / unit;
                    if (index < in[0].count()) out[0].set(i, in[0].get(index));
                  }
                });
}

void interleave(Issue& issue, bool undo) {
  const View a = view_of(issue, undo ? arg::low : arg::a);
  const View b = matching(issue, undo ? arg::high : arg::b, a);
  const VectorJob job{{result_for(issue, undo ? arg::a : arg::low, a, a.valid),
                       result_for(issue, undo ? arg::b : arg::high, a, a.valid)},
                      {a, b},
                      VectorClass::gather,
                      2};
  submit_vector(issue, job, [undo](Arrays out, Arrays in) {
    const uint64_t cols = in[0].cols;
    for (uint64_t row = 0; row < in[0].count(); row += cols) {
      for (uint64_t j = 0; j < 2 * cols; ++j) {
        if (undo) {
          out[j % 2].set(row + j / 2, in[j / cols].get(row + j % cols));
        } else {
          out[j / cols].set(row + j % cols, in[j % 2].get(row + j / 2));
        }
      }
    }
  });
}

// Elements of the score's type in one record.
uint64_t record_width(const Issue& issue, const View& view) {
  require_type(issue, view, {Type::f32, Type::f16});
  return vector::kRecordBytes / bytes_of(view.type);
}

void require_records(const Issue& issue, const View& view) {
  const uint64_t width = record_width(issue, view);
  require_valid(issue, view, {view.valid.rows, round_up(view.valid.cols, width)});
}

uint64_t records_in_row(const Array& array) {
  return bytes_of(array.type, array.cols) / vector::kRecordBytes;
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void ttrans(Issue& issue) {
  const View a = view_of(issue, arg::a);
  const View dst = result_for(issue, arg::dst, a, a.valid.transposed());
  submit_vector(issue, {{dst}, {a}, VectorClass::transpose}, [](Arrays out, Arrays in) {
    const Type type = in[0].type;
    for (uint64_t r = 0; r < in[0].rows; ++r) {
      for (uint64_t c = 0; c < in[0].cols; ++c) {
        store_element(type, out[0].row(c), r, load_element(type, in[0].row(r), c));
      }
    }
  });
}

void tconcat(Issue& issue) {
  const View a = view_of(issue, arg::a);
  const View b = view_of(issue, arg::b);
  require_same_type(issue, a, b);
  require_valid(issue, b, {a.valid.rows, b.valid.cols});
  const View dst = result_for(issue, arg::dst, a, {a.valid.rows, a.valid.cols + b.valid.cols});
  submit_vector(issue, {{dst}, {a, b}, VectorClass::move}, [](Arrays out, Arrays in) {
    uint64_t next = 0;
    for (uint64_t r = 0; r < out[0].rows; ++r) {
      for (const Array& part : in) {
        for (uint64_t c = 0; c < part.cols; ++c) out[0].set(next++, part.get(r * part.cols + c));
      }
    }
  });
}

void tinterleave(Issue& issue) { interleave(issue, false); }
void tdeinterleave(Issue& issue) { interleave(issue, true); }
void tgather(Issue& issue) { gather(issue, false); }
void tgatherb(Issue& issue) { gather(issue, true); }

void tgather_mask(Issue& issue) {
  const View a = view_of(issue, arg::a);
  const uint64_t step = issue.operand(arg::step);
  const uint64_t first = issue.operand(arg::first);
  const uint64_t cols = ceil_div(a.valid.cols - std::min(a.valid.cols, first), step);
  const View dst = result_for(issue, arg::dst, a, {a.valid.rows, cols});
  submit_vector(issue, {{dst}, {a}, VectorClass::move}, [=](Arrays out, Arrays in) {
    for (uint64_t i = 0; i < out[0].count(); ++i) {
      out[0].set(i, in[0].get(i / cols * in[0].cols + first + i % cols * step));
    }
  });
}

void tscatter(Issue& issue) {
  const View dst = view_of(issue, arg::dst);
  const View a = view_of(issue, arg::a);
  const View indices = view_of(issue, arg::indices);
  require_same_type(issue, dst, a);
  require_indices(issue, indices);
  require_valid(issue, indices, a.valid);
  if (a.valid.empty()) return;
  require_valid(issue, dst, {std::max<uint64_t>(dst.valid.rows, 1), a.valid.cols});
  submit_vector(issue,
                {.outputs = {dst},
                 .inputs = {a, indices},
                 .kind = VectorClass::gather,
                 .updates = true,
                 .inspect = index_check(indices, dst, dst.valid.rows, 1)},
                [](Arrays out, Arrays in) {
                  const uint64_t cols = in[0].cols;
                  for (uint64_t i = 0; i < in[0].count(); ++i) {
                    const uint64_t row = in[1].get(i);
                    if (row < out[0].rows) out[0].set(row * cols + i % cols, in[0].get(i));
                  }
                });
}

void tsort32(Issue& issue) {
  const View scores = view_of(issue, arg::scores);
  const View indices = view_of(issue, arg::indices);
  require_indices(issue, indices);
  require_valid(issue, indices, scores.valid);
  const Extent size{scores.valid.rows, scores.valid.cols * record_width(issue, scores)};
  submit_vector(
      issue, {{result_for(issue, arg::dst, scores, size)}, {scores, indices}, VectorClass::sort},
      [](Arrays out, Arrays in) {
        for (uint64_t r = 0; r < in[0].rows; ++r) {
          vector::sort_groups(in[0].type, out[0].row(r), in[0].row(r), in[1].row(r), in[0].cols);
        }
      });
}

void tmrgsort(Issue& issue) {
  const View a = view_of(issue, arg::a);
  require_records(issue, a);
  const uint64_t run = issue.operand(arg::run);
  const View dst = result_for(issue, arg::dst, a, a.valid);
  submit_vector(issue, {{dst}, {a}, VectorClass::merge}, [run](Arrays out, Arrays in) {
    const uint64_t records = records_in_row(in[0]);
    for (uint64_t r = 0; r < in[0].rows; ++r) {
      for (uint64_t next = 0; next < records;) {
        std::byte* merged = out[0].row(r) + next * vector::kRecordBytes;
        std::vector<vector::SortedList> lists;
        for (; next < records && lists.size() < vector::kMaxMergeLists; next += run) {
          lists.push_back(
              {in[0].row(r) + next * vector::kRecordBytes, std::min(run, records - next)});
        }
        vector::merge_lists(in[0].type, merged, lists);
      }
    }
  });
}

void tmrgsort_lists(Issue& issue) {
  VectorJob job{.kind = VectorClass::merge};
  const View first = view_of(issue, arg::a);
  Extent size{first.valid.rows, 0};
  for (const auto operand : {arg::a, arg::b, arg::c, arg::d}) {
    if (!issue.given(operand)) continue;
    const View& list = job.inputs.emplace_back(view_of(issue, operand));
    require_same_type(issue, list, first);
    require_records(issue, list);
    require_valid(issue, list, {size.rows, list.valid.cols});
    size.cols += list.valid.cols;
  }
  job.outputs = {result_for(issue, arg::dst, first, size)};
  submit_vector(issue, job, [](Arrays out, Arrays in) {
    for (uint64_t r = 0; r < out[0].rows; ++r) {
      std::vector<vector::SortedList> lists;
      for (const Array& list : in) lists.push_back({list.row(r), records_in_row(list)});
      vector::merge_lists(out[0].type, out[0].row(r), lists);
    }
  });
}

}  // namespace kiln::emu::behaviour
