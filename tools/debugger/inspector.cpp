#include "tools/debugger/inspector.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/memory/gm_address.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "linker/memory_map.h"
#include "tools/report/findings.h"

namespace kiln::debugger {
namespace {

constexpr unsigned kSpaceShift = 48;

[[noreturn]] void unreadable(uint64_t address) {
  throw InputError(fmt::format("Cannot access memory at address {:#x}.", address));
}

std::string with_offset(const std::string& name, uint64_t offset) {
  return offset == 0 ? fmt::format(" <{}>", name) : fmt::format(" <{}+{}>", name, offset);
}

// Each device has a buffer named .gm for each image with such data, in the order of their launches.
uint64_t image_gm_base(const emu::Machine& machine, emu::TaskId task) {
  const emu::Launch& launch = machine.task(task).launch;
  std::vector<linker::ImagePtr> images;
  for (emu::TaskId id = 0; id <= task; ++id) {
    const emu::Launch& other = machine.task(id).launch;
    const auto& segments = other.image->segments;
    const bool has_data =
        !segments.empty() && memory_map::kImageGm.contains(segments.back().address);
    if (has_data && other.device == launch.device) {
      if (std::ranges::find(images, other.image) == images.end()) images.push_back(other.image);
    }
  }
  auto image = images.begin();
  for (const auto& [address, buffer] : machine.storage_layout().buffers()) {
    if (image == images.end() || buffer.name != ".gm" || emu::device_at(address) != launch.device)
      continue;
    if (*image++ == launch.image) return address;
  }
  return memory_map::kImageGm.base;
}

}  // namespace

Space space_at(uint64_t address) {
  const uint64_t tag = address >> kSpaceShift;
  if (tag != 0 && tag < index_of(Space::local)) return static_cast<Space>(tag);
  return memory_map::kUb.contains(address) ? Space::ub : Space::gm;
}

bool is_users(const linker::SourceFrame& frame) { return frame.line != 0 && !frame.library; }

std::vector<CoreId> Inspector::threads() const {
  std::vector<CoreId> used;
  for (unsigned id = 0; id < machine_->core_count(); ++id) {
    if (core(static_cast<CoreId>(id)).used) used.push_back(static_cast<CoreId>(id));
  }
  return used;
}

bool Inspector::has_returned(CoreId id) const {
  return core(id).status == emu::ScalarStatus::idle ||
         core(id).status == emu::ScalarStatus::draining;
}

emu::Origin Inspector::origin(CoreId id) const {
  const emu::CoreState& state = core(id);
  if (state.fault && !state.fault->sites.empty()) return state.fault->sites[0].origin;
  const bool is_behind = has_returned(id) || state.pc == memory_map::kExit;
  return {is_behind ? state.last_pc : state.pc, state.block.task, state.stack, id};
}

emu::Region Inspector::region(CoreId id, uint64_t address, uint64_t bytes) const {
  using namespace memory_map;
  emu::Region found{Space::gm, address, bytes};
  if (const uint64_t tag = address >> kSpaceShift; tag != 0 && tag < index_of(Space::local)) {
    found = {static_cast<Space>(tag), address & low_mask(kSpaceShift), bytes};
  } else if (kUb.contains(address)) {
    found.space = Space::ub;
  } else if (kImageGm.contains(address)) {
    found.base += image_gm_base(*machine_, core(id).block.task) - kImageGm.base;
  } else if (kSsbuf.contains(address)) {
    found = {Space::ssbuf, address - kSsbuf.base, bytes};
  } else if (kGlobals.contains(address) || kStack.contains(address)) {
    found = {Space::local, emu::local_offset(address), bytes};
  }
  found.owner = emu::owner_of(found.space, id);
  if (machine_->storage_layout().find(found) == nullptr) unreadable(address);
  return found;
}

std::vector<std::byte> Inspector::read(const emu::Region& region) const {
  const std::byte* start = machine_->storage().find(region);
  if (start == nullptr) unreadable(region.base);
  return {start, start + region.run};
}

std::vector<std::byte> Inspector::read(CoreId id, uint64_t address, uint64_t bytes) const {
  if (!memory_map::kCode.contains(address)) return read(region(id, address, bytes));
  for (const linker::Segment& segment : image_of(id)->segments) {
    const uint64_t offset = address - segment.address;
    if (offset >= segment.bytes || bytes > segment.bytes - offset) continue;
    std::vector<std::byte> content(bytes);
    for (uint64_t i = 0; i < bytes && offset + i < segment.content.size(); ++i)
      content[i] = segment.content[offset + i];
    return content;
  }
  unreadable(address);
}

std::optional<std::vector<std::byte>> Inspector::cached(CoreId id, uint64_t address,
                                                        uint64_t bytes) const {
  if (memory_map::kCode.contains(address)) return std::nullopt;
  const emu::Region where = region(id, address, bytes);
  if (where.space != Space::gm) return std::nullopt;
  const std::vector<std::byte> memory = read(where);
  std::vector<std::byte> seen = memory;
  for (const emu::CacheLine& line : core(id).dcache.lines) {
    if (!line.valid() || !emu::touches(where, line.address, line.address + emu::kLineBytes))
      continue;
    for (uint64_t i = 0; i < emu::kLineBytes; ++i) {
      if (const uint64_t offset = line.address + i - where.base; offset < bytes)
        seen[offset] = line.bytes[i];
    }
  }
  return seen == memory ? std::nullopt : std::optional(seen);
}

emu::CommandPtr Inspector::pending_write(const emu::Region& region) const {
  emu::CommandPtr latest;
  const auto consider = [&](const emu::CommandPtr& command) {
    const emu::Payload* payload = command->payload();
    if (payload == nullptr || (latest && latest->issued > command->issued)) return;
    for (const emu::Access& access : payload->accesses) {
      if (access.writes() && emu::overlap(access.region, region)) latest = command;
    }
  };
  for (const emu::CoreState& state : machine_->state().cores) {
    for (const emu::PipeState& pipe : state.pipes) {
      for (const emu::Running& running : pipe.running) consider(running.command);
      for (const emu::CommandPtr& command : pipe.queue) consider(command);
    }
  }
  return latest;
}

std::string Inspector::describe_address(CoreId id, uint64_t address) const {
  const uint64_t tag = address >> kSpaceShift;
  const std::string text = tag != 0 && tag < kSpaceCount
                               ? fmt::format("{}:{:#x}", name_of(static_cast<Space>(tag)),
                                             address & low_mask(kSpaceShift))
                               : fmt::format("{:#x}", address);
  for (const NamedBuffer& buffer : target_.buffers()) {
    const uint64_t offset = address - buffer.address;
    if (offset < buffer.bytes) return text + with_offset(buffer.name, offset);
  }
  if (const emu::GmBuffer* buffer = machine_->storage_layout().buffer_at(address)) {
    return text + with_offset(buffer->name, address - buffer->address);
  }
  const linker::Image& program = *image_of(id);
  for (const isa::Tile& tile : program.tiles) {
    const uint64_t offset = address - address_in(tile.space, tile.address);
    if (offset >= tile.buffer_bytes * tile.count) continue;
    const std::string index = tile.count > 1 ? fmt::format("[{}]", offset / tile.buffer_bytes) : "";
    return text + with_offset(tile.name + index, offset % tile.buffer_bytes);
  }
  for (const linker::Symbol& symbol : program.symbols) {
    const uint64_t start =
        symbol.space == Space::local ? symbol.address : address_in(symbol.space, symbol.address);
    if (address - start < symbol.bytes) return text + with_offset(symbol.name, address - start);
  }
  return text;
}

const linker::SourceMap& Inspector::sources(const linker::ImagePtr& image) {
  auto& map = sources_[image];
  if (!map) map = std::make_unique<linker::SourceMap>(image);
  return *map;
}

linker::VariableMap& Inspector::variables(const linker::ImagePtr& image) {
  return variables_.try_emplace(image, *image).first->second;
}

Frames Inspector::frames(const emu::Origin& origin) {
  const linker::SourceMap& map = sources(image(origin.task));
  Frames all;
  size_t calls_out = 0;
  const auto add = [&](uint64_t pc) {
    size_t inlined_out = 0;
    for (const linker::SourceFrame& source : map.frames(pc))
      all.push_back({pc, source, calls_out, inlined_out++});
    if (inlined_out == 0) all.push_back({pc, {"", 0, "??"}, calls_out});
    ++calls_out;
  };
  add(origin.pc);
  for (const uint64_t return_address : machine_->call_stack(origin.stack)) add(return_address - 4);
  // The start-up code that calls a compiled kernel has no lines.
  while (all.size() > 1 && all.back().source.line == 0 && all[0].source.line != 0) all.pop_back();
  return all;
}

Frames Inspector::user_frames(const emu::Origin& origin) {
  Frames all = frames(origin);
  const auto first = std::ranges::find_if(all, is_users, &Frame::source);
  if (first != all.end()) all.erase(all.begin(), first);
  return all;
}

size_t Inspector::first_user_frame(const emu::Origin& origin) {
  return frames(origin).size() - user_frames(origin).size();
}

uint64_t Inspector::skip_prologue(const linker::ImagePtr& image, uint64_t pc) {
  return image->language == linker::Language::cpp ? variables(image).skip_prologue(pc) : pc;
}

std::string Inspector::place(const emu::Origin& origin) {
  const linker::SourceFrame source = user_frames(origin)[0].source;
  if (source.line == 0) return fmt::format("{:#x}", origin.pc);
  return fmt::format("{}:{}", source.file.substr(source.file.rfind('/') + 1), source.line);
}

const std::vector<std::string>& Inspector::file_lines(const std::string& path) {
  const auto [entry, is_new] = files_.try_emplace(path);
  if (!is_new) return entry->second;
  try {
    const std::string text = read_text_file(path);
    for (const std::string_view line : split(text, '\n')) entry->second.emplace_back(line);
    if (text.ends_with('\n')) entry->second.pop_back();
  } catch (const InputError&) {
    entry->second.clear();  // an image may outlive its source
  }
  return entry->second;
}

}  // namespace kiln::debugger
