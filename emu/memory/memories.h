#pragma once

#include "emu/model/region.h"

namespace kiln::emu {

class Storage;

// The bytes of the machine, as a command of one core sees them. Nothing is checked here: the
// machine has checked the command's accesses, and an action stays within them.
class Memories {
 public:
  Memories(const Storage& storage, CoreId core) : storage_(&storage), core_(core) {}

  // `owner` as in Region. The pointer is good for the whole buffer that holds the address.
  [[nodiscard]] std::byte* at(Space space, uint64_t address, CoreId owner = kNoCore) const;
  [[nodiscard]] std::byte* at(const Region& region) const {
    return at(region.space, region.base, region.owner);
  }

 private:
  const Storage* storage_;
  CoreId core_;
};

}  // namespace kiln::emu
