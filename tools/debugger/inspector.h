// Looks at a stopped machine: memory, source lines and call stacks. Observers hear none of it.
#pragma once

#include <map>

#include "emu/machine/state.h"
#include "linker/source_map.h"
#include "linker/variable_map.h"
#include "tools/debugger/target.h"

namespace kiln::debugger {

using emu::CoreId;

// Buffers that scalar code cannot reach get addresses here: the number of their Space, times 2^48.
constexpr uint64_t address_in(Space space, uint64_t offset) {
  return space == Space::gm || space == Space::ub ? offset : (index_of(space) << 48) + offset;
}

// GM for every address that is not in one of those buffers or in UB.
Space space_at(uint64_t address);

struct Frame {
  uint64_t pc = 0;
  linker::SourceFrame source;
  size_t calls_out = 0;    // real calls between it and the running function
  size_t inlined_out = 0;  // inlined calls between it and the instruction at `pc`
};
bool is_users(const linker::SourceFrame& frame);
// Innermost first, inlined calls included.
using Frames = std::vector<Frame>;

// Failures throw InputError.
class Inspector {
 public:
  explicit Inspector(Target& target) : target_(target) {}

  // After the target has made a new machine. What was read from images stays valid.
  void follow_restart() { machine_ = &target_.subject().machine; }

  [[nodiscard]] emu::Machine& machine() const { return *machine_; }
  [[nodiscard]] const emu::CoreState& core(CoreId id) const { return machine_->state().cores[id]; }
  [[nodiscard]] std::string core_name(CoreId id) const { return machine_->chip().core_name(id); }
  // The cores that have had a block.
  [[nodiscard]] std::vector<CoreId> threads() const;
  [[nodiscard]] bool has_returned(CoreId id) const;
  // The instruction that the core is at: the next one, or the one that it waits in.
  [[nodiscard]] emu::Origin origin(CoreId id) const;
  [[nodiscard]] const linker::ImagePtr& image(emu::TaskId task) const {
    return machine_->task(task).launch.image;
  }
  [[nodiscard]] const linker::ImagePtr& image_of(CoreId id) const {
    return image(core(id).block.task);
  }

  // Where bytes that can change lie, as this core sees them.
  [[nodiscard]] emu::Region region(CoreId id, uint64_t address, uint64_t bytes) const;
  // From the memory itself, never from a DataCache.
  [[nodiscard]] std::vector<std::byte> read(CoreId id, uint64_t address, uint64_t bytes) const;
  [[nodiscard]] std::vector<std::byte> read(const emu::Region& region) const;
  // What a load by this core would give, if that differs.
  [[nodiscard]] std::optional<std::vector<std::byte>> cached(CoreId id, uint64_t address,
                                                             uint64_t bytes) const;
  // Of the commands that are issued and not complete, the latest that writes into the region.
  [[nodiscard]] emu::CommandPtr pending_write(const emu::Region& region) const;
  // "out+8", "l1:0x200 <a+512>"
  [[nodiscard]] std::string describe_address(CoreId id, uint64_t address) const;

  [[nodiscard]] const linker::SourceMap& sources(const linker::ImagePtr& image);
  [[nodiscard]] linker::VariableMap& variables(const linker::ImagePtr& image);
  [[nodiscard]] Frames frames(const emu::Origin& origin);
  // Without the library's frames inside the innermost of the user's.
  [[nodiscard]] Frames user_frames(const emu::Origin& origin);
  // Where the innermost of the user's frames is among all.
  [[nodiscard]] size_t first_user_frame(const emu::Origin& origin);
  // The address itself, unless it is where a compiled function has yet to store its parameters.
  [[nodiscard]] uint64_t skip_prologue(const linker::ImagePtr& image, uint64_t pc);
  // "add.s:12"
  [[nodiscard]] std::string place(const emu::Origin& origin);
  // Empty if the file cannot be read.
  [[nodiscard]] const std::vector<std::string>& file_lines(const std::string& path);

 private:
  Target& target_;
  emu::Machine* machine_ = &target_.subject().machine;
  std::map<linker::ImagePtr, std::unique_ptr<linker::SourceMap>> sources_;
  std::map<linker::ImagePtr, linker::VariableMap> variables_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace kiln::debugger
