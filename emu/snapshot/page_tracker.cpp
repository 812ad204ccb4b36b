#include "emu/snapshot/page_tracker.h"

#include <algorithm>
#include <cstring>

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "linker/memory_map.h"

namespace kiln::emu {
namespace {

constexpr unsigned kOwnerShift = 32, kSpaceShift = 48;
// Room for the arguments that a launch puts on the stack.
constexpr uint64_t kArgumentBytes = 64 << 10;

uint64_t key_of(const Region& region, uint64_t address) {
  return index_of(region.space) << kSpaceShift | uint64_t{region.owner} << kOwnerShift |
         address / kSnapshotPageBytes;
}

// Empty if its buffer has been released.
std::span<std::byte> page_of(const Storage& storage, uint64_t key) {
  const auto space = static_cast<Space>(key >> kSpaceShift);
  uint64_t offset = bit_field(key, 0, kOwnerShift) * kSnapshotPageBytes;
  std::span<std::byte> memory;
  if (space != Space::gm) {
    memory = storage.on_chip(space, static_cast<CoreId>(key >> kOwnerShift));
  } else if (const GmBuffer* buffer = storage.buffer_at(offset)) {
    memory = {buffer->pages->data(), buffer->mapped_bytes};
    offset -= buffer->address;
  }
  if (offset >= memory.size()) return {};
  return memory.subspan(offset, std::min(kSnapshotPageBytes, memory.size() - offset));
}

bool is_zero(std::span<const std::byte> page) {
  return page.empty() || (page[0] == std::byte{} &&
                          std::memcmp(page.data(), page.data() + 1, page.size() - 1) == 0);
}

}  // namespace

PageTracker::PageTracker(Machine& machine) : machine_(machine) {
  const Storage& storage = machine.storage_layout();
  for (const auto& [address, buffer] : storage.buffers())
    mark({Space::gm, address, buffer.mapped_bytes});
  for (unsigned id = 0; id < machine.core_count(); ++id) {
    const auto core = static_cast<CoreId>(id);
    for (size_t i = index_of(Space::ub); machine.core_was_used(core) && i < kSpaceCount; ++i) {
      const auto space = static_cast<Space>(i);
      const CoreId owner = owner_of(space, core);
      mark({space, 0, storage.on_chip(space, owner).size(), {}, owner});
    }
  }
}

void PageTracker::mark(const Region& region) {
  if (region.empty()) return;
  uint64_t last_marked = UINT64_MAX;
  const auto mark_range = [&](uint64_t begin, uint64_t end) {
    for (uint64_t key = key_of(region, begin); key <= key_of(region, end - 1); ++key) {
      if (key != last_marked) changed_.insert(last_marked = key);
    }
  };
  if ((region.end() - region.base) / kSnapshotPageBytes <= region.runs()) {
    mark_range(region.base, region.end());
  } else {
    region.for_each_run([&](uint64_t start) { mark_range(start, start + region.run); });
  }
}

void PageTracker::mark(const PageCopies& pages) {
  for (const auto& [key, bytes] : pages) changed_.insert(key);
}

PageCopies PageTracker::take() {
  const Storage& storage = machine_.storage();
  PageCopies copies;
  for (const uint64_t key : changed_) {
    std::vector<std::byte>& copy = copies[key];
    if (const auto page = page_of(storage, key); !is_zero(page))
      copy.assign(page.begin(), page.end());
  }
  changed_.clear();
  return copies;
}

void PageTracker::put_back(const std::vector<const PageCopies*>& newest_first) {
  const Storage& storage = machine_.storage();
  for (const uint64_t key : changed_) {
    const auto page = page_of(storage, key);
    const auto holder =
        std::ranges::find_if(newest_first, [&](const auto* pages) { return pages->contains(key); });
    if (holder == newest_first.end() || (*holder)->at(key).empty()) {
      std::ranges::fill(page, std::byte{});
    } else {
      std::copy_n((*holder)->at(key).begin(), page.size(), page.begin());
    }
  }
  changed_.clear();
}

void PageTracker::on_block_begin(CoreId core, const Block& block, Cycle) {
  for (const linker::Segment& segment : machine_.task(block.task).launch.image->segments) {
    if (!memory_map::kGlobals.contains(segment.address)) continue;
    mark({Space::local, local_offset(segment.address), segment.bytes, {}, core});
  }
  mark({Space::local,
        local_offset(memory_map::kStack.end() - kArgumentBytes),
        kArgumentBytes,
        {},
        core});
}

void PageTracker::on_host_access(const HostAccess& access) {
  if (access.writes) mark(access.region);
}

void PageTracker::on_complete(const CommandPtr& command, Cycle) {
  if (command->payload() == nullptr) return;
  for (const Access& access : command->payload()->accesses) {
    if (access.writes()) mark(access.region);
  }
}

void PageTracker::on_scalar_access(const ScalarAccess& access) {
  if (access.mode != Access::Mode::read) mark(access.region);
}

void PageTracker::on_cache_event(const CacheEvent& event) {
  if (event.kind == CacheEvent::Kind::write_back) mark({Space::gm, event.line, kLineBytes});
}

void PageTracker::on_local_access(const Origin& origin, uint64_t address, uint64_t bytes,
                                  bool writes) {
  if (writes) mark({Space::local, local_offset(address), bytes, {}, origin.core});
}

}  // namespace kiln::emu
