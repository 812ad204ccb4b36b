// Sequences, masks, random numbers and histograms.
#include <fmt/core.h>

#include "emu/units/tile/vector_job.h"
#include "isa/table/tile.names.h"

namespace kiln::emu::tile {
namespace {

constexpr uint64_t kBins = 256;
constexpr unsigned kPhiloxRounds = 10;

// Philox4x32 of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
std::array<uint32_t, 4> philox(uint64_t key, uint64_t low, uint64_t high) {
  const auto bottom = [](uint64_t value) { return static_cast<uint32_t>(value); };
  const auto top = [](uint64_t value) { return static_cast<uint32_t>(value >> 32); };
  std::array<uint32_t, 4> words{bottom(low), top(low), bottom(high), top(high)};
  for (uint32_t round = 0; round < kPhiloxRounds; ++round) {
    const uint64_t left = uint64_t{0xd2511f53} * words[0];
    const uint64_t right = uint64_t{0xcd9e8d57} * words[2];
    words = {top(right) ^ words[1] ^ (bottom(key) + round * 0x9e3779b9), bottom(right),
             top(left) ^ words[3] ^ (top(key) + round * 0xbb67ae85), bottom(left)};
  }
  return words;
}

}  // namespace
}  // namespace kiln::emu::tile

namespace kiln::emu::behaviour {
using namespace tile;

void tci(Issue& issue) {
  const View dst = view_of(issue, arg::dst);
  require_arithmetic(issue, dst);
  const uint64_t start = issue.operand(arg::start);
  const uint64_t step = issue.operand(arg::step);
  submit_vector(issue, {.outputs = {dst}, .kind = VectorClass::unary}, [=](Arrays out, Arrays) {
    const Type type = out[0].type;
    for (uint64_t i = 0; i < out[0].count(); ++i) {
      const uint64_t value = start + i * step;
      out[0].set(i, is_integer(type) ? value : convert_number(type, Type::i64, value));
    }
  });
}

void ttri(Issue& issue) {
  const View dst = view_of(issue, arg::dst);
  const auto diagonal = static_cast<int64_t>(issue.operand(arg::diagonal));
  const bool upper = issue.operand(arg::upper) != 0;
  const uint64_t one = encode_number(dst.type, 1);
  submit_vector(issue, {.outputs = {dst}, .kind = VectorClass::move, .passes = 2},
                [=](Arrays out, Arrays) {
                  const uint64_t cols = out[0].cols;
                  for (uint64_t i = 0; i < out[0].count(); ++i) {
                    const auto above = static_cast<int64_t>(i % cols - i / cols);
                    out[0].set(i, (upper ? above >= diagonal : above <= diagonal) ? one : 0);
                  }
                });
}

void trandom(Issue& issue) {
  const View dst = view_of(issue, arg::dst);
  require_indices(issue, dst);
  const uint64_t key = issue.operand(arg::key);
  const uint64_t low = issue.operand(arg::counter);
  const uint64_t high = issue.operand(arg::counter_high);
  submit_vector(issue, {.outputs = {dst}, .passes = 2 * kPhiloxRounds}, [=](Arrays out, Arrays) {
    std::array<uint32_t, 4> words{};
    for (uint64_t i = 0; i < out[0].count(); ++i) {
      const uint64_t counter = low + i / 4;
      if (i % 4 == 0) words = philox(key, counter, high + (counter < low ? 1 : 0));
      out[0].set(i, words[i % 4]);
    }
  });
}

void thistogram(Issue& issue) {
  issue.require(isa::Feature::registers);
  const View a = view_of(issue, arg::a);
  require_type(issue, a, {Type::u8, Type::u16, Type::u32});
  const auto shift = static_cast<unsigned>(8 * issue.operand(arg::byte));
  if (shift >= bits_of(a.type)) {
    refuse(issue, fmt::format("{} has no byte {}", name_of(a.type), shift / 8),
           "bytes count from 0, the least significant");
  }
  VectorJob job{.inputs = {a}, .kind = VectorClass::reduce_repeat, .passes = 2};
  if (issue.given(arg::prefix)) {
    const View& prefix = job.inputs.emplace_back(view_of(issue, arg::prefix));
    require_type(issue, prefix, {Type::u8, Type::u16, Type::u32});
    require_vector_of(issue, prefix, a.valid.rows);
  }
  job.outputs = {resized(issue, arg::dst, {a.valid.rows, kBins})};
  require_indices(issue, job.outputs[0]);
  submit_vector(issue, job, [shift](Arrays out, Arrays in) {
    for (uint64_t i = 0; i < in[0].count(); ++i) {
      const uint64_t row = i / in[0].cols;
      const uint64_t value = in[0].get(i) >> shift;
      if (in.size() > 1 && value / kBins != in[1].get(row)) continue;
      const uint64_t bin = row * kBins + value % kBins;
      out[0].set(bin, out[0].get(bin) + 1);
    }
  });
}

}  // namespace kiln::emu::behaviour
