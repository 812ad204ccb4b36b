#include "emu/units/dma/limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/issue/issue.h"
#include "emu/model/doubt.h"

namespace kiln::emu {
namespace {

constexpr uint64_t kMaxMatrices = 4095;
constexpr uint64_t kMaxNzExtent = 16384;  // rows, and strides in blocks
constexpr uint64_t kMaxListedBursts = uint64_t{1} << 20;

// Whether each loop steps over all that the shorter-stepping ones cover, as nearly all do.
bool loops_nest(uint64_t bytes, std::span<const Loop> loops) {
  return std::ranges::all_of(loops, [&](const Loop& loop) {
    if (loop.count == 1) return true;
    uint64_t extent = bytes;
    for (const Loop& inner : loops) {
      if (&inner == &loop || inner.dst_step > loop.dst_step) continue;
      extent += (inner.count - 1) * inner.dst_step;
    }
    return loop.dst_step >= extent;
  });
}

std::vector<uint64_t> sorted_starts(uint64_t base, std::span<const Loop> loops) {
  std::vector<uint64_t> starts{base};
  for (const Loop& loop : loops) {
    const size_t inner = starts.size();
    if (inner * loop.count > kMaxListedBursts) break;
    for (size_t i = inner; i < inner * loop.count; ++i) {
      starts.push_back(starts[i - inner] + loop.dst_step);
    }
  }
  std::ranges::sort(starts);
  return starts;
}

std::vector<Region> shared_bytes(const Region& run, std::span<const Loop> loops) {
  const std::vector<uint64_t> starts = sorted_starts(run.base, loops);
  std::vector<Region> shared;
  for (size_t i = 1; i < starts.size(); ++i) {
    const uint64_t end = starts[i - 1] + run.run;
    if (starts[i] >= end) continue;
    if (shared.empty() || shared.back().end() < starts[i]) {
      shared.push_back(run);
      shared.back().base = starts[i];
    }
    shared.back().run = end - shared.back().base;
  }
  return shared;
}

}  // namespace

void check_own_overlap(Issue& issue, Payload& payload, const Region& run,
                       std::span<const Loop> loops) {
  if (!payload.action || loops_nest(run.run, loops)) return;
  std::vector<Region> shared = shared_bytes(run, loops);
  if (shared.empty()) return;
  std::string message = fmt::format(
      "the rows of this {} overwrite each other in no defined order, from byte {} of its "
      "destination",
      issue.mnemonic(), shared.front().base - run.base);
  const char* fix = "make each destination stride at least as long as what it steps over";
  if (run.space == Space::gm) {
    return issue.report(FindingKind::race, Severity::warning, std::move(message), fix);
  }
  payload.doubt = std::make_shared<Doubt>(
      Doubt{std::move(shared), Finding{.kind = FindingKind::race, .message = message, .fix = fix}});
}

void check_ranges(Issue& issue, const ToNz& request) {
  if (request.matrices.count > kMaxMatrices) {
    throw Fault(FindingKind::illegal,
                fmt::format("a copy into NZ takes at most {} matrices, not {}", kMaxMatrices,
                            request.matrices.count),
                "split it into several copies");
  }
  for (const auto& [name, value] :
       {std::pair{"nValue", request.rows}, std::pair{"dstNzC0Stride", request.column_blocks},
        std::pair{"dstNzNStride", request.row_blocks}}) {
    if (value <= kMaxNzExtent) continue;
    issue.report(FindingKind::illegal, Severity::warning,
                 fmt::format("{} of this copy into NZ is {}, and is documented only up to {}", name,
                             value, kMaxNzExtent),
                 "split it into several copies");
  }
}

}  // namespace kiln::emu
