#include "emu/checker/gm_contents.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "emu/memory/storage.h"

namespace kiln::emu::checker {
namespace {

// A listed write takes as much room as the bits for this many bytes.
constexpr uint64_t kBytesPerListedWrite = 8 * sizeof(Region);
constexpr uint64_t kShortestList = 16;
constexpr size_t kRepeatsNoticed = 4;

Region from_start_of(const GmBuffer& buffer, Region region) {
  region.base -= buffer.address;
  return region;
}

}  // namespace

const ByteSet& GmContents::Contents::settled() {
  for (const Region& region : listed) written.add_bits(region);
  listed.clear();
  return written;
}

void GmContents::Contents::unspoil(Span span) {
  auto at = spoilt.upper_bound(span.begin);
  if (at != spoilt.begin() && std::prev(at)->second.end > span.begin) --at;
  while (at != spoilt.end() && at->first < span.end) {
    const auto [begin, old] = *at;
    at = spoilt.erase(at);
    if (begin < span.begin) spoilt.insert({begin, {span.begin, old.source}});
    if (old.end > span.end) spoilt.insert({span.end, old});
  }
}

void GmContents::treat_as_undefined(const GmBuffer& buffer) {
  buffers_[buffer.index].edit().starts_undefined = true;
  may_be_undefined_ = true;
}

void GmContents::treat_as_scratch(const GmBuffer& buffer) {
  buffers_[buffer.index].edit().scratch = true;
}

bool GmContents::is_scratch(const GmBuffer& buffer) const {
  const auto found = buffers_.find(buffer.index);
  return found != buffers_.end() && found->second.get()->scratch;
}

void GmContents::write(const GmBuffer& buffer, const Region& region) {
  Contents& contents = buffers_[buffer.index].edit();
  if (!contents.spoilt.empty()) {
    region.for_each_run([&](uint64_t start) { contents.unspoil({start, start + region.run}); });
  }
  if (contents.all_written) return;
  std::vector<Region>& listed = contents.listed;
  const Region part = from_start_of(buffer, region);
  auto latest = listed | std::views::reverse | std::views::take(kRepeatsNoticed);
  const auto repeats = [&](const Region& old) {
    return (!old.contiguous() || part.base - old.base < old.run) && covers(old, part);
  };
  if (std::ranges::any_of(latest, repeats)) return;
  if (part.contiguous() && !listed.empty() && listed.back().contiguous() &&
      listed.back().base + listed.back().run == part.base) {
    listed.back().run += part.run;
  } else {
    listed.push_back(part);
  }
  if (listed.back().base == 0 && listed.back().run >= buffer.bytes) {
    contents.all_written = true;
    contents.written = {};
    listed = {};
  } else if (listed.size() > kShortestList + buffer.bytes / kBytesPerListedWrite) {
    contents.settled();
  }
}

void GmContents::spoil(const GmBuffer& buffer, Span span, const Source& source) {
  buffers_[buffer.index].edit().spoilt[span.begin] = {span.end, source};
  may_be_undefined_ = true;
}

void GmContents::forget_released(const Storage& storage) {
  if (buffers_.size() < kShortestList + 2 * storage.buffers().size()) return;
  std::set<uint32_t> live;
  for (const auto& [address, buffer] : storage.buffers()) live.insert(buffer.index);
  std::erase_if(buffers_, [&](const auto& entry) { return !live.contains(entry.first); });
}

std::vector<Span> GmContents::undefined_in(const GmBuffer& buffer, const Region& region,
                                           bool spoilt) {
  const auto found = buffers_.find(buffer.index);
  if (found == buffers_.end()) return {};
  const Contents& contents = *found->second.get();
  std::vector<Span> spans;
  if (spoilt && !contents.spoilt.empty()) {
    region.for_each_run([&](uint64_t start) {
      const uint64_t end = start + region.run;
      auto at = contents.spoilt.upper_bound(start);
      if (at != contents.spoilt.begin() && std::prev(at)->second.end > start) --at;
      for (; at != contents.spoilt.end() && at->first < end; ++at) {
        spans.push_back({std::max(start, at->first), std::min(end, at->second.end)});
      }
    });
  }
  if (!contents.starts_undefined || contents.all_written) return spans;
  const ByteSet& written = found->second.edit().settled();
  // What lies past the end is a matter for `bounds`.
  written.for_each_gap(from_start_of(buffer, region), [&](Span gap) {
    const uint64_t end = std::min(gap.end, buffer.bytes);
    if (gap.begin < end) spans.push_back({buffer.address + gap.begin, buffer.address + end});
  });
  return spans;
}

bool GmContents::holds_data(const GmBuffer& buffer, Span span) {
  Contents& contents = buffers_[buffer.index].edit();
  const ByteSet& written = contents.settled();
  for (uint64_t at = span.begin; at < std::min(span.end, buffer.address + buffer.bytes); ++at) {
    const bool is_written = contents.all_written || written.has(at - buffer.address);
    if (is_written && spoiler_of(buffer, at) == nullptr) return true;
  }
  return false;
}

const Source* GmContents::spoiler_of(const GmBuffer& buffer, uint64_t address) const {
  const auto found = buffers_.find(buffer.index);
  if (found == buffers_.end()) return nullptr;
  const std::map<uint64_t, Spoilt>& spoilt = found->second.get()->spoilt;
  const auto after = spoilt.upper_bound(address);
  if (after == spoilt.begin() || std::prev(after)->second.end <= address) return nullptr;
  return &std::prev(after)->second.source;
}

uint64_t GmContents::host_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [index, shared] : buffers_) {
    const Contents& contents = *shared.get();
    bytes += contents.written.host_bytes() + contents.listed.capacity() * sizeof(Region);
  }
  return bytes;
}

}  // namespace kiln::emu::checker
