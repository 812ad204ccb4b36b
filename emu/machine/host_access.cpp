#include "emu/machine/host_access.h"

#include <fmt/core.h>

#include "emu/machine/chip.h"
#include "isa/support/error.h"

namespace kiln::emu {

std::byte* host_access(Chip& chip, uint64_t address, uint64_t bytes, bool writes) {
  const GmBuffer* buffer = chip.storage.buffer_at(address);
  const uint64_t offset = buffer == nullptr ? 0 : address - buffer->address;
  if (buffer == nullptr || offset > buffer->bytes || bytes > buffer->bytes - offset) {
    throw InputError(fmt::format("the host {} {} bytes at {:#x}, which no GM buffer holds",
                                 writes ? "writes" : "reads", bytes, address));
  }
  chip.executor.catch_up();
  chip.tell(&Observer::on_host_access, HostAccess{{Space::gm, address, bytes}, writes});
  if (writes) {
    chip.state.note_progress(chip.state.now);
    chip.state.skipped.remove(address, address + bytes);
  }
  return buffer->pages->data() + offset;
}

}  // namespace kiln::emu
