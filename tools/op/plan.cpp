#include "tools/op/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "emu/checker/checker.h"
#include "isa/support/text.h"
#include "tools/run/session.h"

namespace kiln::op {
namespace {

std::vector<uint64_t> addresses_in(const run::Session& session) {
  std::vector<uint64_t> addresses(session.plan().buffers.size());
  for (size_t i = 0; i < addresses.size(); ++i) addresses[i] = session.address(i);
  return addresses;
}

// Nothing if the kernel has reported no shape, or one that the output has no room for.
std::optional<tensor::Shape> reported_shape(run::Session& session, const Launch& launch,
                                            const Buffer& output) {
  constexpr uint64_t kRankBits = 0x7f;  // the rest say how wide the sizes are
  const auto table = std::ranges::find(launch.buffers, kOutputShapes, &Buffer::name);
  const auto rows = session.content(static_cast<size_t>(table - launch.buffers.begin()));
  std::array<uint64_t, kShapeWords> row{};
  std::memcpy(row.data(), &rows[*output.shape_row * sizeof row], sizeof row);
  const uint64_t rank = row[0] & kRankBits;
  if (row[0] == 0 || rank >= kShapeWords) return std::nullopt;
  const tensor::Shape shape(row.begin() + 1, row.begin() + 1 + rank);
  const double elements =
      std::accumulate(shape.begin(), shape.end(), 1.0,
                      [](double all, uint64_t size) { return all * static_cast<double>(size); });
  if (elements > static_cast<double>(output.spec.elements())) return std::nullopt;
  return shape;
}

std::vector<std::string> failed_checks(run::Session& session, const Launch& launch) {
  std::vector<std::string> errors;
  if (launch.tiling.error) errors.push_back(*launch.tiling.error);
  if (!launch.image || session.plan().options.timing_only) return errors;
  for (const Buffer& buffer : launch.buffers) {
    if (!buffer.shape_row || reported_shape(session, launch, buffer)) continue;
    errors.push_back(
        fmt::format("error: mismatch: the kernel has reported no shape for '{}' that fits its {}\n"
                    "  fix: give --output the largest shape that it can have",
                    buffer.name, tensor::format_shape(buffer.spec.shape)));
  }
  return errors;
}

}  // namespace

void add_to_plan(run::Plan& plan, Launch launch, const host::Options& asked) {
  if (!launch.flushes_at_exit && asked.exit_cache.empty())
    plan.options.exit_cache = emu::ExitCache::invalidate;
  const auto shared = std::make_shared<const Launch>(std::move(launch));
  const std::vector<std::optional<size_t>>& arguments = shared->arguments;
  size_t next_unlisted = arguments.size();
  for (size_t i = 0; i < shared->buffers.size(); ++i) {
    const Buffer& buffer = shared->buffers[i];
    const auto position = static_cast<size_t>(std::ranges::find(arguments, i) - arguments.begin());
    plan.buffers.push_back({.name = buffer.name,
                            .argument = position < arguments.size() ? position : next_unlisted++,
                            .spec = buffer.spec,
                            .is_output = buffer.is_output});
    if (!buffer.shape_row) continue;
    plan.buffers.back().final_shape = [shared, i](run::Session& session) {
      const Buffer& output = shared->buffers[i];
      return reported_shape(session, *shared, output).value_or(output.spec.shape);
    };
  }
  run::Stage& stage = plan.stages.emplace_back();
  stage.host_writes = [shared](run::Session& session) {
    const std::vector<uint64_t> addresses = addresses_in(session);
    for (size_t i = 0; i < shared->buffers.size(); ++i) {
      const Buffer& buffer = shared->buffers[i];
      if (buffer.is_scratch && session.checker() != nullptr)
        session.checker()->treat_as_scratch(addresses[i]);
      if (buffer.filled_bytes == 0) continue;
      buffer.fill(session.device().for_writing(addresses[i], buffer.filled_bytes), addresses);
    }
  };
  if (shared->image) {
    stage.launches.push_back(
        {shared->at(std::vector<uint64_t>(plan.buffers.size())),
         [shared](run::Session& session) { return shared->at(addresses_in(session)).arguments; }});
  }
  plan.checks = [shared](run::Session& session) { return failed_checks(session, *shared); };
  plan.preamble = shared->log + shared->describe();
}

}  // namespace kiln::op
