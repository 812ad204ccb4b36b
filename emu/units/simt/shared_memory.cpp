#include "emu/units/simt/shared_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "emu/cpu/transfer.h"
#include "emu/memory/memories.h"
#include "emu/memory/storage.h"
#include "emu/units/registers/runs.h"
#include "isa/support/arithmetic.h"
#include "linker/memory_map.h"

namespace kiln::emu::simt {
namespace {

using Mode = Access::Mode;

constexpr uint64_t kMaxTouchedBytes = 128 * memory_map::kMiB;
constexpr uint32_t kStepPcMask = (1U << 30) - 1;
static_assert(memory_map::kCode.end() <= kStepPcMask);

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

constexpr uint32_t byte_bits(unsigned first, unsigned bytes) {
  return static_cast<uint32_t>(low_mask(bytes) << first);
}

}  // namespace

uint64_t SharedMemory::Line::value(unsigned first, unsigned bytes) {
  const uint32_t bits = byte_bits(first, bytes);
  if ((stored & bits) == 0 || (stored & bits) == bits)
    return cpu::read_integer(&current(first), bytes);
  uint64_t mixed = 0;
  for (unsigned i = 0; i < bytes; ++i)
    mixed |= std::to_integer<uint64_t>(current(first + i)) << (8 * i);
  return mixed;
}

[[gnu::always_inline]] inline bool SharedMemory::Line::add_to_layer(const Touch& touch,
                                                                    unsigned first,
                                                                    unsigned bytes) {
  Layer& own = touch.mode == Mode::read ? reads : writes;
  const Layer& other = touch.mode == Mode::read ? writes : reads;
  const uint32_t bits = byte_bits(first, bytes);
  const auto needed = static_cast<unsigned>(std::countr_zero(first | bytes));
  const bool is_alike =
      own.bytes == 0 ||
      (own.touch.pc == touch.pc && own.touch.when == touch.when &&
       own.touch.acquired == touch.acquired && own.touch.signals == touch.signals);
  if (!cells.empty() || !is_alike || (own.bytes & bits) != 0 || needed == 0) return false;
  const unsigned cell_shift = (own.bytes | other.bytes) == 0 ? needed : grain;
  const unsigned cell = first >> cell_shift;
  if (needed != cell_shift || bytes != 1U << needed ||
      ((other.bytes & bits) != 0 && other.threads[cell] != touch.thread)) {
    return false;
  }
  grain = cell_shift;
  if (own.bytes == 0) own.touch = touch;
  own.bytes |= bits;
  own.threads[cell] = touch.thread;
  return true;
}

SharedMemory::Cell SharedMemory::Line::cell(size_t index) const {
  if (!cells.empty()) return cells[index];
  const auto touch_in = [&](const Layer& layer) {
    if ((layer.bytes >> (index << grain) & 1) == 0) return Touch{};
    Touch touch = layer.touch;
    touch.thread = layer.threads[index];
    return touch;
  };
  return {.writes = {touch_in(writes)}, .reads = {touch_in(reads)}};
}

[[gnu::noinline]] void SharedMemory::Line::split(unsigned finer_grain) {
  const bool is_used = !cells.empty() || (reads.bytes | writes.bytes) != 0;
  if (is_used) finer_grain = std::min(finer_grain, grain);
  std::vector<Cell> finer(kLine >> finer_grain);
  for (size_t i = 0; is_used && i < finer.size(); ++i) finer[i] = cell(i >> (grain - finer_grain));
  cells = std::move(finer);
  grain = finer_grain;
}

std::span<SharedMemory::Cell> SharedMemory::Line::cells_of(unsigned first, unsigned bytes) {
  const auto needed = static_cast<unsigned>(std::countr_zero(first | bytes));
  if (cells.empty() || needed < grain) split(needed);
  return std::span(cells).subspan(first >> grain, bytes >> grain);
}

[[gnu::noinline]] SharedMemory::Line& SharedMemory::find_line(uint64_t start) {
  const size_t known = lines_.size();
  Line& line = lines_[start / kLine];
  if (lines_.size() == known) return line;
  if (lines_.size() * kLine > kMaxTouchedBytes) {
    throw Fault(FindingKind::budget,
                fmt::format("one SIMT call may touch {} MiB in Kiln, and this one touches more",
                            kMaxTouchedBytes / memory_map::kMiB),
                "spread the work over more blocks or calls");
  }
  line.address = start;
  std::span<std::byte> memory;
  uint64_t offset = start;
  if (space_at(start) == Space::ub) {
    memory = storage_.on_chip(Space::ub, origin_.core);
  } else if (const GmBuffer* buffer = storage_.buffer_at(start)) {
    memory = {buffer->pages->data(), buffer->mapped_bytes};
    offset -= buffer->address;
  }
  if (offset < memory.size()) {
    line.memory = memory.data() + offset;
    line.present = static_cast<unsigned>(std::min<uint64_t>(memory.size() - offset, kLine));
  }
  return line;
}

[[gnu::noinline]] void SharedMemory::refuse(Actor actor, uint64_t address, Mode mode) const {
  throw Fault(FindingKind::bounds,
              fmt::format("thread {} {} {}, outside any memory", actor.thread, verb(mode),
                          describe(storage_, address)),
              "check the index against the size before using it");
}

[[gnu::always_inline]] inline SharedMemory::Line& SharedMemory::line_of(Actor actor,
                                                                        uint64_t address,
                                                                        unsigned bytes, Mode mode) {
  const uint64_t start = address - address % kLine;
  Line*& recent = recent_[start / kLine * 0x9e3779b97f4a7c15 >> (64 - kRecentBits)];
  if (recent == nullptr || recent->address != start) recent = &find_line(start);
  if (address + bytes > start + recent->present) {
    refuse(actor, std::max(address, start + recent->present), mode);
  }
  return *recent;
}

[[gnu::always_inline]] inline void SharedMemory::note(Line& line, const Touch& touch,
                                                      unsigned first, unsigned bytes,
                                                      uint32_t changed) {
  if (!line.add_to_layer(touch, first, bytes)) note_in_cells(line, touch, first, bytes, changed);
}

uint64_t SharedMemory::load(Actor actor, uint64_t address, unsigned bytes) {
  const auto first = static_cast<unsigned>(address % kLine);
  if (first + bytes > kLine) {
    const uint64_t low = load(actor, address, bytes / 2);
    return low | load(actor, address + bytes / 2, bytes / 2) << (4 * bytes);
  }
  Line& line = line_of(actor, address, bytes, Mode::read);
  note(line, touch_by(actor, Mode::read), first, bytes, 0);
  line.read |= byte_bits(first, bytes) & ~line.stored;
  return line.value(first, bytes);
}

uint64_t SharedMemory::poll(Actor actor, uint64_t address, unsigned bytes) {
  if (address % bytes != 0) return load(actor, address, bytes);
  order_.acquire(actor.thread, address);
  return line_of(actor, address, bytes, Mode::read).value(address % kLine, bytes);
}

void SharedMemory::store(Actor actor, uint64_t address, unsigned bytes, uint64_t value) {
  const auto first = static_cast<unsigned>(address % kLine);
  if (first + bytes > kLine) {
    store(actor, address, bytes / 2, value);
    return store(actor, address + bytes / 2, bytes / 2, value >> (4 * bytes));
  }
  Line& line = line_of(actor, address, bytes, Mode::write);
  uint32_t changed = ~line.stored;
  for (unsigned i = 0; (line.stored & byte_bits(first, bytes)) != 0 && i < bytes; ++i) {
    if (line.values[first + i] != static_cast<std::byte>(value >> (8 * i)))
      changed |= 1U << (first + i);
  }
  Touch touch = touch_by(actor, Mode::write);
  if (order_.take_signal(actor.thread)) {
    touch.signals = true;
    order_.release(actor.thread, address);
  }
  note(line, touch, first, bytes, changed);
  line.stored |= byte_bits(first, bytes);
  cpu::write_integer(&line.values[first], bytes, value);
}

uint64_t SharedMemory::update(Actor actor, uint64_t address, unsigned bytes,
                              const std::function<uint64_t(uint64_t)>& change) {
  if (address % bytes != 0) {
    throw Fault(FindingKind::align,
                fmt::format("thread {} {} {}, which is not a multiple of {}", actor.thread,
                            verb(Mode::atomic), describe(storage_, address), bytes),
                "align the element to its size");
  }
  Line& line = line_of(actor, address, bytes, Mode::atomic);
  const auto first = static_cast<unsigned>(address % kLine);
  order_.acquire(actor.thread, address);
  order_.release(actor.thread, address);
  const uint64_t old = line.value(first, bytes);
  const uint64_t value = change(old);
  note(line, touch_by(actor, Mode::atomic), first, bytes, 0);
  const uint32_t bits = byte_bits(first, bytes);
  if (space_at(address) == Space::ub) {
    line.read |= bits & ~line.stored;
    line.stored |= bits;
  } else {
    line.updated |= bits & ~line.stored;
  }
  for (unsigned i = 0; i < bytes; ++i)
    line.current(first + i) = static_cast<std::byte>(value >> (8 * i));
  return old;
}

void SharedMemory::note_in_cells(Line& line, const Touch& touch, unsigned first, unsigned bytes,
                                 uint32_t changed) {
  for (Cell& cell : line.cells_of(first, bytes)) {
    const uint32_t own = byte_bits(first, 1U << line.grain);
    const auto check = [&](const Touch& earlier) {
      // Neither reads, nor atomics, nor stores of one value can spoil each other.
      const uint32_t spoilt = earlier.mode == touch.mode ? own & changed : own;
      const bool passes_lock =
          (earlier.signals && touch.mode == Mode::atomic) ||
          (touch.signals && earlier.mode == Mode::atomic) ||
          (earlier.signals && touch.signals && order_.has_heard_of(earlier.thread, touch.thread));
      if (earlier.when != 0 && spoilt != 0 && !passes_lock &&
          !order_.precedes(earlier.thread, earlier.when, touch.thread)) {
        report(earlier, touch, line.address + static_cast<unsigned>(std::countr_zero(spoilt)));
      }
    };
    if (cell.writes[0].when != 0) std::ranges::for_each(cell.writes, check);
    if (cell.reads[0].when != 0 && touch.mode != Mode::read)
      std::ranges::for_each(cell.reads, check);
    std::array<Touch, 2>& kept = touch.mode == Mode::read ? cell.reads : cell.writes;
    if (kept[0].when != 0 && !order_.precedes(kept[0].thread, kept[0].when, touch.thread))
      kept[1] = kept[0];
    const bool all_acquired = touch.acquired && (kept[0].when == 0 || kept[0].acquired);
    kept[0] = touch;
    kept[0].acquired = all_acquired;
    first += 1U << line.grain;
  }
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

ThreadStep SharedMemory::step_of(const Line& line, unsigned byte, Mode mode) const {
  const Cell cell = line.cell(byte >> line.grain);
  const bool loaded = mode == Mode::read && cell.reads[0].when != 0;
  const std::array<Touch, 2>& touches = loaded ? cell.reads : cell.writes;
  const auto is_released = [&](const Touch& touch) {
    return touch.when == 0 || touch.signals || order_.is_released(touch.thread, touch.when);
  };
  return {touches[0].pc & kStepPcMask,
          mode != Mode::atomic && std::ranges::all_of(touches, is_released),
          mode == Mode::atomic || touches[0].acquired};
}

// A whole line goes to the instruction of its first byte, or unrolled code would shred footprints.
bool SharedMemory::is_one_step(const Line& line, uint32_t bytes, Mode mode) const {
  if (line.cells.empty() && !order_.has_fenced()) return true;
  if (bytes != UINT32_MAX) return false;
  const ThreadStep first = step_of(line, 0, mode);
  for (unsigned i = 0; i < kLine; i += 1U << line.grain) {
    const ThreadStep step = step_of(line, i, mode);
    if (step.released != first.released || step.acquired != first.acquired) return false;
  }
  return true;
}

// Bytes are listed by GM buffer and by instruction, which in UB keeps neighbouring tiles apart.
void SharedMemory::list(std::span<const Line* const> lines, Mode mode, uint32_t Line::* bytes,
                        Accesses& accesses) const {
  struct Stream {
    Stream(Space space, Mode mode) : merger(accesses, space, mode) {}

    Accesses accesses;
    registers::RunMerger merger;
  };
  std::map<std::pair<uint64_t, uint32_t>, Stream> streams;  // by buffer, or 0 for UB, and step
  auto latest = streams.end();
  for (const Line* line : lines) {
    const uint32_t touched = line->*bytes;
    if (touched == 0) continue;
    const Space space = space_at(line->address);
    const uint64_t buffer = space == Space::gm ? storage_.buffer_at(line->address)->address : 0;
    const auto merger = [&](unsigned byte) -> registers::RunMerger& {
      ThreadStep step = step_of(*line, byte, mode);
      if (space == Space::ub) step = {step.pc};
      const std::pair key(buffer, std::bit_cast<uint32_t>(step));
      if (latest == streams.end() || latest->first != key) {
        latest = streams.try_emplace(key, space, mode).first;
      }
      return latest->second.merger;
    };
    if (space == Space::gm && is_one_step(*line, touched, mode)) {
      merger(static_cast<unsigned>(std::countr_zero(touched))).add_bits(line->address, touched);
      continue;
    }
    for (unsigned i = 0; i < kLine; i += 1U << line->grain) {
      if ((touched >> i & 1) != 0) merger(i).add(line->address + i, 1U << line->grain);
    }
  }
  for (auto& [key, stream] : streams) {
    stream.merger.finish();
    for (Access& access : stream.accesses) {
      if (key.first != 0) access.step = std::bit_cast<ThreadStep>(key.second);
      accesses.push_back(access);
    }
  }
}

void SharedMemory::publish() {
  published_ = true;
  lines_.for_each([](uint64_t, const Line& line) {
    if (space_at(line.address) != Space::gm) return;
    for (unsigned i = 0; i < line.present; ++i) {
      if ((line.stored >> i & 1) != 0) line.memory[i] = line.values[i];
    }
  });
}

Payload SharedMemory::payload() const {
  std::vector<const Line*> lines;
  lines.reserve(lines_.size());
  lines_.for_each([&](uint64_t, const Line& line) { lines.push_back(&line); });
  Payload payload;
  list(lines, Mode::read, &Line::read, payload.accesses);
  list(lines, Mode::atomic, &Line::updated, payload.accesses);
  list(lines, Mode::write, &Line::stored, payload.accesses);

  struct Store {
    uint64_t address;
    uint32_t bytes;
    std::array<std::byte, kLine> values;
  };
  auto stores = std::make_shared<std::vector<Store>>();
  for (const Line* line : lines) {
    if (published_ && space_at(line->address) == Space::gm) continue;
    if (line->stored != 0) stores->push_back({line->address, line->stored, line->values});
  }
  payload.action = [stores](const Memories& memories) {
    for (const Store& store : *stores) {
      std::byte* line = memories.at(space_at(store.address), store.address);
      if (store.bytes == UINT32_MAX) {
        std::ranges::copy(store.values, line);
        continue;
      }
      for (unsigned i = 0; i < kLine; ++i) {
        if ((store.bytes >> i & 1) != 0) line[i] = store.values[i];
      }
    }
  };
  return payload;
}

}  // namespace kiln::emu::simt
