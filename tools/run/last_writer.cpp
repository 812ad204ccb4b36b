#include "tools/run/last_writer.h"

#include <map>

#include "tools/run/session.h"

namespace kiln::run {
namespace {

class Watch : public emu::Observer {
 public:
  explicit Watch(uint64_t address) : address_(address) {}

  [[nodiscard]] const std::optional<Write>& last() const { return last_; }

 private:
  [[nodiscard]] bool covers(const emu::Region& region) const {
    return region.space == Space::gm && emu::touches(region, address_, address_ + 1);
  }

  void on_complete(const emu::CommandPtr& command, emu::Cycle cycle) override {
    if (command->payload() == nullptr) return;
    for (const emu::Access& access : command->payload()->accesses) {
      if (access.writes() && covers(access.region)) last_ = {command->origin, cycle};
    }
  }

  // Merged stores would hide which came last.
  uint64_t quiet_bytes(const emu::ScalarAccess& line) override {
    return covers(line.region) ? 0 : UINT64_MAX;
  }

  void on_scalar_access(const emu::ScalarAccess& access) override {
    if (access.mode == emu::Access::Mode::read || !covers(access.region)) return;
    if (access.route == emu::ScalarAccess::Route::cached) {
      cached_stores_[access.origin.core] = access.origin;
    } else {
      last_ = {access.origin, access.cycle};
    }
  }

  // A write-back carries the store to this byte if there was one; else it is the culprit itself.
  void on_cache_event(const emu::CacheEvent& event) override {
    if (address_ - event.line >= emu::kLineBytes) return;
    if (event.kind == emu::CacheEvent::Kind::write_back) {
      const auto store = cached_stores_.find(event.origin.core);
      last_ = {store != cached_stores_.end() ? store->second : event.origin, event.cycle};
    } else if (event.kind == emu::CacheEvent::Kind::drop) {
      cached_stores_.erase(event.origin.core);
    }
  }

  uint64_t address_;
  std::optional<Write> last_;
  std::map<emu::CoreId, emu::Origin> cached_stores_;
};

}  // namespace

std::vector<std::optional<Write>> find_last_writes(Plan plan,
                                                   const std::vector<uint64_t>& addresses) {
  std::vector<Watch> watches(addresses.begin(), addresses.end());
  plan.options.check = false;
  Session session(std::move(plan));
  for (Watch& watch : watches) session.machine().attach(watch);
  session.run();
  std::vector<std::optional<Write>> writes;
  for (const Watch& watch : watches) writes.push_back(watch.last());
  return writes;
}

}  // namespace kiln::run
