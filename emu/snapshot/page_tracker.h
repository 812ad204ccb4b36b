// Knows which pages of the machine's memories have changed, from the writes that it observes.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "emu/machine/machine.h"

namespace kiln::emu {

inline constexpr uint64_t kSnapshotPageBytes = 16 << 10;

// Copies of pages, by memory and position. An empty one stands for zeros.
using PageCopies = std::unordered_map<uint64_t, std::vector<std::byte>>;

// Stack and globals are seen only on cores whose instructions are traced.
class PageTracker : public Observer {
 public:
  // Whatever the machine holds already counts as changed.
  explicit PageTracker(Machine& machine);

  void mark(const Region& region);
  void mark(const PageCopies& pages);

  // Copies the changed pages. From then on none counts as changed.
  [[nodiscard]] PageCopies take();
  // Gives each changed page its first copy in `newest_first`, or else zeros.
  void put_back(const std::vector<const PageCopies*>& newest_first);

  void on_block_begin(CoreId core, const Block& block, Cycle cycle) override;
  void on_host_access(const HostAccess& access) override;
  void on_complete(const CommandPtr& command, Cycle cycle) override;
  void on_scalar_access(const ScalarAccess& access) override;
  void on_cache_event(const CacheEvent& event) override;
  void on_local_access(const Origin& origin, uint64_t address, uint64_t bytes,
                       bool writes) override;

 private:
  Machine& machine_;
  std::unordered_set<uint64_t> changed_;
};

}  // namespace kiln::emu
