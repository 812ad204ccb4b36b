#include "linker/placement.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/support/arithmetic.h"

namespace kiln::linker {
namespace {

using Tiles = std::vector<isa::TileRequest*>;
using Errors = std::vector<isa::PlacementError>;

// Beyond any buffer, and small enough that sums of it cannot wrap.
constexpr uint64_t kHugeBytes = uint64_t{1} << 36;

uint64_t total_bytes(const isa::Tile& tile) { return tile.buffer_bytes * tile.count; }
uint64_t end_of(const isa::Tile& tile) { return tile.address + total_bytes(tile); }

std::string list_contents(const Tiles& tiles, uint64_t section_bytes) {
  constexpr size_t kListed = 24;
  std::string text = section_bytes > 0 ? fmt::format("its section {}", section_bytes) : "";
  for (size_t i = 0; i < tiles.size() && i < kListed; ++i) {
    const isa::Tile& tile = tiles[i]->tile;
    text += fmt::format("{}{} {}{}", text.empty() ? "" : ", ", tile.name,
                        tile.count > 1 ? fmt::format("{} x ", tile.count) : "", tile.buffer_bytes);
  }
  return tiles.size() > kListed ? text + ", ..." : text;
}

void place_tiles(const Tiles& tiles, uint64_t start, const LinkScript::Rule& rule,
                 const LinkScript& script, Errors& errors) {
  Tiles fixed;
  for (isa::TileRequest* request : tiles) {
    isa::Tile& tile = request->tile;
    tile.buffer_bytes = round_up(std::min(tile.buffer_bytes, kHugeBytes), rule.alignment);
    if (!request->at) continue;
    tile.address = *request->at;
    fixed.push_back(request);
    if (tile.address % rule.alignment != 0) {
      errors.push_back(
          {request->statement, fmt::format("at={} is not a multiple of {}, which {} needs",
                                           tile.address, rule.alignment, rule.memory)});
    }
  }
  std::ranges::sort(fixed, {}, [](const auto* request) { return request->tile.address; });
  uint64_t next = start, needed = start;
  for (isa::TileRequest* request : tiles) {
    isa::Tile& tile = request->tile;
    if (!request->at) {
      tile.address = round_up(next, rule.alignment);
      for (const isa::TileRequest* other : fixed) {
        if (other->tile.address < end_of(tile) && tile.address < end_of(other->tile)) {
          tile.address = round_up(end_of(other->tile), rule.alignment);
        }
      }
      next = end_of(tile);
    }
    needed = std::max(needed, end_of(tile));
  }
  const uint64_t length = script.memories.at(rule.memory).length;
  const auto spilled = std::ranges::find_if(
      tiles, [&](const auto* request) { return end_of(request->tile) > length; });
  if (spilled == tiles.end()) return;
  errors.push_back(
      {(*spilled)->statement,
       fmt::format("tile '{}' does not fit: {} has {} bytes on {}, and {} are needed "
                   "({}); use smaller tiles or fewer buffers, or overlay some with at=",
                   (*spilled)->tile.name, rule.memory, length, script.chip, needed,
                   list_contents(tiles, start))});
}

}  // namespace

Errors place(isa::Program& program, const LinkScript& script) {
  Errors errors;
  std::map<std::string, uint64_t> used;
  for (const LinkScript::Rule& rule : script.rules) {
    const LinkScript::Memory& memory = script.memories.at(rule.memory);
    uint64_t& offset = used[rule.memory];
    const auto section = std::ranges::find(program.sections, rule.section, &isa::Section::name);
    if (section != program.sections.end()) {
      section->alignment = std::max(section->alignment, rule.alignment);
      section->address = memory.origin + round_up(offset, section->alignment);
      if (section->bytes > 0) offset = section->address + section->bytes - memory.origin;
      if (offset > memory.length) {
        errors.push_back(
            {nullptr, fmt::format("section {} does not fit: {} has {} bytes on {}, and "
                                  "{} are needed",
                                  section->name, rule.memory, memory.length, script.chip, offset)});
      }
    }
    Tiles tiles;
    for (isa::TileRequest& request : program.tiles) {
      if (name_of(request.tile.space) == rule.memory) tiles.push_back(&request);
    }
    place_tiles(tiles, offset, rule, script, errors);
  }
  return errors;
}

}  // namespace kiln::linker
