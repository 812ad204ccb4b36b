#include "emu/machine/cache_port.h"

#include <cstring>

#include "emu/machine/spin.h"
#include "linker/memory_map.h"

namespace kiln::emu {

using Cause = CacheEvent::Cause;
using Kind = CacheEvent::Kind;

void CachePort::tell(Kind kind, Cause cause, uint64_t line) {
  if (chip_.profile->dcache_coherent) return;
  chip_.tell(&Observer::on_cache_event, CacheEvent{origin_, kind, cause, line, cycle_});
}

Cycle CachePort::direct(uint64_t address, std::span<std::byte> bytes, bool stores) {
  // A dirty line may outlive its buffer.
  const GmBuffer* buffer = chip_.storage.buffer_at(address);
  if (buffer != nullptr && address + bytes.size() <= buffer->address + buffer->mapped_bytes) {
    chip_.executor.catch_up(*buffer, stores);
    std::byte* memory = buffer->pages->data() + (address - buffer->address);
    if (!stores) {
      std::memcpy(bytes.data(), memory, bytes.size());
    } else if (std::memcmp(memory, bytes.data(), bytes.size()) != 0) {
      std::memcpy(memory, bytes.data(), bytes.size());
      chip_.state.note_progress(cycle_);
    }
  }
  if (!stores) return cycles(chip_.timing.dcache_miss);
  core_.dcache.written_back_at = cycle_ + cycles(chip_.timing.write_back);
  return chip_.scalar_timing.dcache_hit;
}

void CachePort::drop(CacheLine& line, Cause cause, bool write_back) {
  if (!line.valid()) return;
  if (line.leased) chip_.tell_quiet_accesses(origin_.core);
  if (line.dirty && write_back) {
    direct(line.address, line.bytes, true);
    tell(Kind::write_back, cause, line.address);
  }
  const uint64_t address = line.address;
  line = {};
  tell(Kind::drop, cause, address);
}

CacheLine& CachePort::fetch(uint64_t line, Cycle& cost) {
  CacheLine& way = core_.dcache.way_for(line, *chip_.profile);
  if (way.address != line) {
    drop(way, Cause::eviction);
    cost += direct(line, way.bytes, false);
    way.address = line;
    core_.dcache.note_fill(way);
    tell(Kind::fill, Cause::access, line);
    if (chip_.options.seed) {
      constexpr Cycle kLongestStay = 8000;
      const Cycle stay = chip_.random(origin_.core, line + cycle_) % kLongestStay;
      chip_.state.events.wake(EventQueue::agent(origin_.core, EventQueue::kCacheSlot),
                              cycle_ + cost + stay);
    }
  }
  way.last_use = ++core_.dcache.uses;
  return way;
}

Cycle CachePort::cached(uint64_t address, std::span<std::byte> bytes, bool stores) {
  Cycle cost = chip_.scalar_timing.dcache_hit;
  if (chip_.profile->dcache_coherent) {
    direct(address, bytes, stores);
    return cost;
  }
  while (!bytes.empty()) {
    const uint64_t offset = address % kLineBytes;
    const auto part = bytes.first(std::min(bytes.size(), kLineBytes - offset));
    CacheLine& line = fetch(address - offset, cost);
    if (stores) {
      store_fingerprinted(core_, address, &line.bytes[offset], part);
      line.dirty = true;
    } else {
      std::memcpy(part.data(), &line.bytes[offset], part.size());
    }
    address += part.size();
    bytes = bytes.subspan(part.size());
  }
  return cost;
}

Cycle CachePort::preload(uint64_t address) {
  Cycle hidden = 0;
  if (!chip_.profile->dcache_coherent && chip_.storage.buffer_at(address) != nullptr) {
    fetch(address - address % kLineBytes, hidden);
  }
  return chip_.scalar_timing.dcache_hit;
}

Cycle CachePort::clean(uint64_t address) {
  chip_.tell_quiet_accesses(origin_.core);
  const uint64_t line = address - address % kLineBytes;
  if (memory_map::kGm.contains(line)) {
    CacheLine& way = core_.dcache.way_for(line, *chip_.profile);
    if (way.address == line) drop(way, Cause::dcci);
    tell(Kind::clean, Cause::dcci, line);
  }
  return cycles(chip_.timing.dcci);
}

Cycle CachePort::clean_all() {
  chip_.tell_quiet_accesses(origin_.core);
  core_.dcache.drain([&](CacheLine& line) { drop(line, Cause::dcci); });
  tell(Kind::clean, Cause::dcci, 0);
  return cycles(chip_.timing.dcci_all);
}

Cycle CachePort::drop_all() {
  chip_.tell_quiet_accesses(origin_.core);
  core_.dcache.drain([&](CacheLine& line) { drop(line, Cause::dcci, false); });
  tell(Kind::clean, Cause::dcci, 0);
  return cycles(chip_.timing.dcci_all);
}

void CachePort::end_kernel() {
  chip_.tell_quiet_accesses(origin_.core);
  chip_.state.events.cancel(EventQueue::agent(origin_.core, EventQueue::kCacheSlot));
  if (chip_.options.exit_cache == ExitCache::keep) return;
  const bool writes_back = chip_.options.exit_cache == ExitCache::flush;
  core_.dcache.drain([&](CacheLine& line) { drop(line, Cause::kernel_end, writes_back); });
}

void CachePort::evict(const Region& bytes) {
  for (uint64_t line = bytes.base - bytes.base % kLineBytes; line < bytes.end();
       line += kLineBytes) {
    CacheLine& way = core_.dcache.way_for(line, *chip_.profile);
    if (way.address == line) drop(way, Cause::eviction);
  }
}

void CachePort::evict_at_random() {
  std::vector<CacheLine*> lines;
  for (CacheLine& line : core_.dcache.lines) {
    if (line.valid()) lines.push_back(&line);
  }
  if (lines.empty()) return;
  drop(*lines[chip_.random(origin_.core, cycle_) % lines.size()], Cause::eviction);
}

}  // namespace kiln::emu
