#include "emu/checker/shared_tensors.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kTensorsKept = 64;
constexpr size_t kPairsKept = 16;

void report_replaced(Context& context, std::vector<Site> sites, const Region& bytes, Cycle cycle) {
  const std::string place = context.places[sites[0].origin.core].describe(
      *context.machine, sites[0].origin, bytes.space, {bytes.base, bytes.end()});
  context.machine->report(
      {.kind = FindingKind::bounds,
       .severity = Severity::warning,
       .message = fmt::format("two tensors share {}, and this replaces all that {{1}} wrote there "
                              "before anything has read it",
                              place),
       .fix = "give one of the two another address",
       .sites = std::move(sites),
       .cycle = cycle});
}

}  // namespace

void SharedTensors::place(const Marker& marker) {
  const Tensor placed{{marker.space, marker.address, marker.bytes}, marker.origin};
  const auto same = std::ranges::find(tensors_, placed.bytes, &Tensor::bytes);
  if (placed.bytes.empty() || (same != tensors_.end() && same->origin == placed.origin)) return;
  const auto other = std::ranges::find_if(tensors_, [&](const Tensor& one) {
    return one.bytes.space == marker.space && one.bytes.base == marker.address &&
           one.origin != marker.origin;
  });
  const bool is_known = std::ranges::any_of(shared_, [&](const Pair& pair) {
    return pair.first.bytes.space == marker.space && pair.first.bytes.base == marker.address;
  });
  if (other != tensors_.end() && !is_known && shared_.size() < kPairsKept) {
    shared_.push_back({*other, marker.origin});
  }
  if (same == tensors_.end() && tensors_.size() < kTensorsKept) tensors_.push_back(placed);
}

void SharedTensors::follow(Context& context, const Origin& origin, const Access& access,
                           bool computes, Cycle cycle) {
  const Region& region = access.region;
  for (Pair& pair : shared_) {
    const Region& bytes = pair.first.bytes;
    if (region.space != bytes.space || !touches(region, bytes.base, bytes.end())) continue;
    std::vector<Site>& sites = pair.replacement;
    if (access.mode == Access::Mode::write) {
      sites.clear();
      if (pair.unread && pair.unread->origin != origin && covers(region, pair.unread->bytes)) {
        sites = {{origin, "writes"}, {pair.unread->origin, "wrote"}};
      }
      pair.unread = computes ? std::optional(Tensor{region, origin}) : std::nullopt;
      continue;
    }
    pair.unread.reset();
    if (sites.size() == 2) {
      sites.push_back({origin, "reads, perhaps meaning the first result"});
    } else if (sites.size() == 3 && sites[2].origin != origin) {
      sites[2].origin = origin;
      sites.push_back({pair.first.origin, "placed one tensor"});
      sites.push_back({pair.second, "placed the other"});
      report_replaced(context, std::exchange(sites, {}), bytes, cycle);
    }
  }
}

void SharedTensors::end_block() {
  tensors_.clear();
  shared_.clear();
}

}  // namespace kiln::emu::checker
