// What bytes are called, and the `bounds` rules that follow from their names.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emu/checker/footprint.h"
#include "emu/model/finding.h"
#include "emu/model/marker.h"
#include "linker/image.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::emu::checker {

// The tiles and labelled ranges of the image that one core runs, and its live regions.
class Places {
 public:
  void begin(const linker::ImagePtr& image);
  // `name` as messages show it.
  void add_live(Machine& machine, const Marker& marker, std::string name, Cycle cycle);
  void end_live(Space space, uint64_t address);

  // For an access to this core's own memories.
  void check(Machine& machine, const Command& command, const Access& access) const {
    if (access.tile == kNoTile && access.region.space != Space::gm) {
      check_extent(machine, command, access);
    }
  }

  // What it would be to use the slice that the marker tells of; nothing if that is in its buffer.
  [[nodiscard]] std::optional<Finding> judge_slice(const Marker& marker) const;

  [[nodiscard]] bool has_guards() const { return !guards_.empty(); }
  void guard(const Marker& marker);
  void check_guards(Machine& machine, const Origin& origin, const Access& access,
                    Cycle cycle) const;

  // "bytes 0..255 of tile 'x[1]' (UB 0x2000)", as the kernel of `user` knows them.
  [[nodiscard]] std::string describe(const Machine& machine, const Origin& user, Space space,
                                     Span span) const;

 private:
  struct Named {
    std::string name;
    Space space = Space::ub;
    Span span;
    const isa::Tile* tile = nullptr;
    Origin made = {};  // for a live region

    [[nodiscard]] bool live() const { return made.core != kNoCore; }
  };

  void check_extent(Machine& machine, const Command& command, const Access& access) const;
  [[nodiscard]] const Named* holder(Space space, uint64_t address) const;

  linker::ImagePtr image_;
  std::vector<Named> named_;
  std::vector<Marker> guards_;
};

// "UB", "L0A"
std::string space_name(Space space);

}  // namespace kiln::emu::checker
