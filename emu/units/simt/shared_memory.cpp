#include "emu/units/simt/shared_memory.h"

#include <fmt/core.h>

#include "emu/memory/memories.h"
#include "emu/memory/storage.h"
#include "emu/units/registers/runs.h"
#include "linker/memory_map.h"

namespace kiln::emu::simt {
namespace {

using Mode = Access::Mode;

constexpr uint64_t kMaxTouchedBytes = 16 * memory_map::kMiB;

Space space_at(uint64_t address) {
  return memory_map::kUb.contains(address) ? Space::ub : Space::gm;
}

std::string_view verb(Mode mode) {
  return mode == Mode::read ? "reads" : mode == Mode::write ? "writes" : "atomically updates";
}

std::string describe(const Storage& storage, uint64_t address) {
  if (space_at(address) == Space::ub) return fmt::format("UB[{:#x}]", address);
  const auto after = storage.buffers().upper_bound(address);
  if (after == storage.buffers().begin()) return fmt::format("address {:#x}", address);
  const GmBuffer& buffer = std::prev(after)->second;
  return fmt::format("byte {} of '{}' ({} bytes)", address - buffer.address, buffer.name,
                     buffer.bytes);
}

}  // namespace

SharedMemory::Line& SharedMemory::line_of(Actor actor, uint64_t address, Mode mode) {
  const uint64_t start = address - address % kLine;
  if (last_.second == nullptr || last_.first != start) {
    const auto [entry, fresh] = lines_.try_emplace(start);
    last_ = {start, &entry->second};
    if (fresh) {
      std::span<std::byte> memory;
      uint64_t offset = start;
      if (space_at(start) == Space::ub) {
        memory = storage_.on_chip(Space::ub, origin_.core);
      } else if (const GmBuffer* buffer = storage_.buffer_at(start)) {
        memory = {buffer->pages->data(), buffer->mapped_bytes};
        offset -= buffer->address;
      }
      if (offset < memory.size()) {
        entry->second.memory = memory.data() + offset;
        entry->second.present =
            static_cast<unsigned>(std::min<uint64_t>(memory.size() - offset, kLine));
      }
    }
    if (lines_.size() * kLine > kMaxTouchedBytes) {
      throw Fault(FindingKind::budget,
                  fmt::format("one SIMT call may touch {} MiB in Kiln, and this one touches more",
                              kMaxTouchedBytes / memory_map::kMiB),
                  "spread the work over more blocks or calls");
    }
  }
  if (address - start >= last_.second->present) {
    throw Fault(FindingKind::bounds,
                fmt::format("thread {} {} {}, outside any memory", actor.thread, verb(mode),
                            describe(storage_, address)),
                "check the index against the size before using it");
  }
  return *last_.second;
}

uint64_t SharedMemory::load(Actor actor, uint64_t address, unsigned bytes) {
  uint64_t value = 0;
  for (unsigned i = 0; i < bytes; ++i) {
    Line& line = line_of(actor, address + i, Mode::read);
    const auto at = static_cast<unsigned>((address + i) % kLine);
    note(line.cells[at], {actor.pc, order_.now(), actor.thread, Mode::read}, address + i, false);
    line.read |= 1U << at & ~line.stored;
    value |= std::to_integer<uint64_t>(line.current(at)) << (8 * i);
  }
  return value;
}

void SharedMemory::store(Actor actor, uint64_t address, unsigned bytes, uint64_t value) {
  for (unsigned i = 0; i < bytes; ++i) {
    Line& line = line_of(actor, address + i, Mode::write);
    const auto at = static_cast<unsigned>((address + i) % kLine);
    const auto byte = static_cast<std::byte>(value >> (8 * i));
    note(line.cells[at], {actor.pc, order_.now(), actor.thread, Mode::write}, address + i,
         (line.stored >> at & 1) != 0 && line.values[at] == byte);
    line.stored |= 1U << at;
    line.values[at] = byte;
  }
}

uint64_t SharedMemory::update(Actor actor, uint64_t address, unsigned bytes,
                              const std::function<uint64_t(uint64_t)>& change) {
  if (address % bytes != 0) {
    throw Fault(FindingKind::align,
                fmt::format("thread {} {} {}, which is not a multiple of {}", actor.thread,
                            verb(Mode::atomic), describe(storage_, address), bytes),
                "align the element to its size");
  }
  Line& line = line_of(actor, address + bytes - 1, Mode::atomic);
  const auto first = static_cast<unsigned>(address % kLine);
  order_.atomic(actor.thread, address);
  uint64_t old = 0;
  for (unsigned i = 0; i < bytes; ++i) {
    old |= std::to_integer<uint64_t>(line.current(first + i)) << (8 * i);
  }
  const uint64_t value = change(old);
  for (unsigned i = 0; i < bytes; ++i) {
    const unsigned at = first + i;
    note(line.cells[at], {actor.pc, order_.now(), actor.thread, Mode::atomic}, address + i, false);
    if (space_at(address) == Space::ub) {
      line.read |= 1U << at & ~line.stored;
      line.stored |= 1U << at;
    } else {
      line.updated |= 1U << at & ~line.stored;
    }
    line.current(at) = static_cast<std::byte>(value >> (8 * i));
  }
  return old;
}

void SharedMemory::note(Cell& cell, const Touch& touch, uint64_t address, bool same_value) {
  const auto check = [&](const Touch& earlier) {
    // Neither atomics nor stores of one value can spoil each other.
    const bool commute = earlier.mode == touch.mode && (touch.mode != Mode::write || same_value);
    if (earlier.when == 0 || commute) return;
    if (!order_.precedes(earlier.thread, earlier.when, touch.thread))
      report(earlier, touch, address);
  };
  for (const Touch& earlier : cell.writes) check(earlier);
  for (const Touch& earlier : cell.reads) check(earlier);
  std::array<Touch, 2>& kept = touch.mode == Mode::read ? cell.reads : cell.writes;
  if (!order_.precedes(kept[0].thread, kept[0].when, touch.thread)) kept[1] = kept[0];
  kept[0] = touch;
}

void SharedMemory::report(const Touch& earlier, const Touch& later, uint64_t address) {
  if (!reported_.insert(std::minmax(earlier.pc, later.pc)).second) return;
  const auto site = [&](const Touch& touch) {
    Origin origin = origin_;
    origin.pc = touch.pc;
    return Site{origin, fmt::format("thread {} {} it", touch.thread, verb(touch.mode))};
  };
  std::string place = describe(storage_, address);
  // In a message, braces stand for sites.
  std::erase_if(place, [](char c) { return c == '{' || c == '}'; });
  races_.push_back(
      {.kind = FindingKind::race,
       .message =
           fmt::format("thread {} {} {}, which thread {} {} at {{1}}; nothing orders the two",
                       later.thread, verb(later.mode), place, earlier.thread, verb(earlier.mode)),
       .fix = "put a barrier between them (`simt.barrier`; in C++, asc_syncthreads()), or make "
              "both accesses atomic",
       .sites = {site(later), site(earlier)}});
}

// Bytes are listed by GM buffer, and in UB by instruction, so that neighbouring tiles stay apart.
void SharedMemory::list(Mode mode, uint32_t Line::* bytes, std::vector<Access>& accesses) const {
  struct Stream {
    Stream(Space space, Mode mode) : merger(accesses, space, mode) {}

    std::vector<Access> accesses;
    registers::RunMerger merger;
  };
  std::map<uint64_t, Stream> streams;
  const auto merger = [&](uint64_t key, Space space) -> registers::RunMerger& {
    return streams.try_emplace(key, space, mode).first->second.merger;
  };
  for (const auto& [address, line] : lines_) {
    if (line.*bytes == 0) continue;
    if (space_at(address) == Space::gm) {
      merger(storage_.buffer_at(address)->address, Space::gm).add_bits(address, line.*bytes);
      continue;
    }
    for (unsigned i = 0; i < kLine; ++i) {
      const Cell& cell = line.cells[i];
      const bool loaded = mode == Mode::read && cell.reads[0].when != 0;
      if ((line.*bytes >> i & 1) == 0) continue;
      merger((loaded ? cell.reads : cell.writes)[0].pc, Space::ub).add(address + i, 1);
    }
  }
  for (auto& [key, stream] : streams) {
    stream.merger.finish();
    accesses.insert(accesses.end(), stream.accesses.begin(), stream.accesses.end());
  }
}

Payload SharedMemory::payload() const {
  Payload payload;
  list(Mode::read, &Line::read, payload.accesses);
  list(Mode::atomic, &Line::updated, payload.accesses);
  list(Mode::write, &Line::stored, payload.accesses);

  struct Store {
    uint64_t address;
    uint32_t bytes;
    std::array<std::byte, kLine> values;
  };
  auto stores = std::make_shared<std::vector<Store>>();
  for (const auto& [address, line] : lines_) {
    if (line.stored != 0) stores->push_back({address, line.stored, line.values});
  }
  payload.action = [stores](const Memories& memories) {
    for (const Store& store : *stores) {
      std::byte* line = memories.at(space_at(store.address), store.address);
      for (unsigned i = 0; i < kLine; ++i) {
        if ((store.bytes >> i & 1) != 0) line[i] = store.values[i];
      }
    }
  };
  return payload;
}

}  // namespace kiln::emu::simt
