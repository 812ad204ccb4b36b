#include "tools/host/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "emu/checker/checker.h"
#include "emu/memory/storage.h"
#include "isa/support/error.h"
#include "tools/host/ticker.h"

namespace kiln::host {
namespace {

constexpr std::chrono::milliseconds kTickInterval{100};
// Ticks need a thread, which costs more than a short launch takes.
constexpr emu::Cycle kCyclesWithoutTicks = 20'000;

}  // namespace

Device::Device(Settings settings)
    : settings_(std::move(settings)), machine_(settings_.chip, settings_.options) {
  machine_.attach(*this);
  if (settings_.options.check) {
    checker_ = std::make_unique<emu::Checker>(machine_);
    machine_.attach(*checker_);
  }
}

Device::~Device() = default;

linker::ImagePtr Device::load(const std::string& path) const {
  Program program = settings_.build;
  program.path = path;
  return build_program(program, *settings_.chip);
}

uint64_t Device::allocate(std::string name, uint64_t bytes, unsigned device, uint64_t slack) {
  return machine_.allocate(std::move(name), bytes, device, slack);
}

void Device::release(uint64_t address) {
  const emu::GmBuffer& buffer = check_buffer(address, 0, "frees");
  if (buffer.address != address) {
    throw InputError(fmt::format("{:#x} is inside {}, not at its start", address, buffer.name));
  }
  check_early_writes(buffer, address, buffer.bytes, "frees");
  if (open_.empty() || failed()) {
    machine_.release(address);
  } else {
    freed_early_[address] = {*open_.rbegin()};
  }
}

void Device::release_unreachable() {
  std::erase_if(freed_early_, [&](const auto& entry) {
    const auto& [address, freed] = entry;
    if (!open_.empty() && *open_.begin() <= freed.last_open_task) return false;
    machine_.release(address);
    return true;
  });
}

const emu::GmBuffer& Device::check_buffer(uint64_t address, uint64_t bytes, const char* verb) {
  const emu::Storage& storage = machine_.storage_layout();
  const emu::GmBuffer* buffer = storage.buffer_at(address);
  const bool freed_early = buffer != nullptr && freed_early_.contains(buffer->address);
  std::string message;
  const char* fix = nullptr;
  if (const std::string* name = freed_early ? &buffer->name : storage.freed_at(address)) {
    message = fmt::format("the host {} {} after freeing it", verb, *name);
    fix = "free device memory once, after its last use";
  } else if (buffer != nullptr) {
    const uint64_t offset = address - buffer->address;
    if (offset <= buffer->bytes && bytes <= buffer->bytes - offset) return *buffer;
    message = fmt::format("the host {} {} bytes from offset {} of {}, which has {}", verb, bytes,
                          offset, buffer->name, buffer->bytes);
    fix = "copy fewer bytes, or allocate more";
  } else {
    message = fmt::format("the host {} {:#x}, which is in no buffer", verb, address);
    fix = "use an address that an allocation gave";
  }
  machine_.report(
      {.kind = emu::FindingKind::bounds, .message = message, .fix = fix, .sites = {{}}});
  throw InputError(message);
}

// The checker judges the writes that are still to come; these ones happened to be early.
void Device::check_early_writes(const emu::GmBuffer& buffer, uint64_t address, uint64_t bytes,
                                const char* verb) {
  for (const auto& [task, writes] : early_writes_) {
    const auto write = std::ranges::find_if(writes, [&](const Write& one) {
      return emu::touches(one.region, address, address + bytes);
    });
    if (write == writes.end()) continue;
    machine_.report(
        {.kind = emu::FindingKind::race,
         .message = fmt::format("the host {} {} without waiting for the kernel that writes it",
                                verb, buffer.name),
         .fix = "synchronise that kernel's stream first",
         .sites = {{write->origin, "writes it here"}, {{}, fmt::format("{} it", verb)}}});
  }
}

void Device::check_not_freed(const emu::Origin& origin, const emu::Region& region, bool writes) {
  if (freed_early_.empty() || region.space != Space::gm || region.empty()) return;
  const emu::GmBuffer* buffer = machine_.storage_layout().buffer_at(region.base);
  const auto freed = buffer == nullptr ? freed_early_.end() : freed_early_.find(buffer->address);
  if (freed == freed_early_.end()) return;
  // The cause is the one free, so all uses count towards the finding at the first.
  std::optional<emu::Origin>& first_use = freed->second.first_use;
  if (!first_use) first_use = origin;
  machine_.report({.kind = emu::FindingKind::bounds,
                   .message = fmt::format("the kernel {} {} after it was freed",
                                          writes ? "writes" : "reads", buffer->name),
                   .fix = "wait for the kernel before freeing its buffers",
                   .sites = {{*first_use}},
                   .cycle = machine_.now()});
}

std::span<std::byte> Device::for_writing(uint64_t address, uint64_t bytes) {
  check_buffer(address, bytes, "writes");
  return machine_.host_write(address, bytes);
}

std::span<const std::byte> Device::for_reading(uint64_t address, uint64_t bytes) {
  check_early_writes(check_buffer(address, bytes, "reads"), address, bytes, "reads");
  return machine_.host_read(address, bytes);
}

emu::TaskId Device::launch(emu::Launch launch) {
  const emu::TaskId task = machine_.launch(std::move(launch));
  open_.insert(task);
  unawaited_.insert(task);
  if (retires_old_launches) retire_before(task);
  return task;
}

void Device::retire_before(emu::TaskId newest) {
  // Findings name a buffer by the parameter that it was passed as, so recent launches stay whole.
  constexpr emu::TaskId kRecent = 256;
  for (; first_unretired_ + kRecent < newest && !open_.contains(first_unretired_);
       ++first_unretired_) {
    if (!unawaited_.contains(first_unretired_)) machine_.retire(first_unretired_);
  }
}

void Device::mark_awaited(emu::TaskId task) {
  for (std::vector<emu::TaskId> pending{task}; !pending.empty();) {
    const emu::TaskId next = pending.back();
    pending.pop_back();
    if (unawaited_.erase(next) == 0) continue;
    early_writes_.erase(next);
    for (const emu::TaskId earlier : machine_.task(next).launch.after) pending.push_back(earlier);
  }
}

void Device::run_while(emu::Cycle until, const std::function<bool()>& unfinished) {
  std::optional<Ticker> ticker;
  emu::Cycle first_pause = on_tick ? std::min(until, machine_.now() + kCyclesWithoutTicks) : until;
  do {
    const emu::Cycle pause = std::exchange(first_pause, until);
    stop_ = runner ? runner(pause) : machine_.run(pause);
    if (stop_ != emu::Stop::paused || !unfinished()) return;
    if (on_tick) on_tick();
    if (on_tick && !ticker) ticker.emplace(machine_, kTickInterval);
  } while (!interrupted_.exchange(false));
}

emu::Stop Device::wait_for(const std::vector<emu::TaskId>& tasks) {
  for (const emu::TaskId task : tasks) {
    mark_awaited(task);
    if (open_.contains(task)) running_for_.insert(task);
  }
  if (!running_for_.empty() && !failed() && !interrupted_.exchange(false)) {
    if (on_wait) on_wait();
    run_while(emu::kNever, [this] { return !running_for_.empty(); });
    if (on_wait) on_wait();
    if (stop_ == emu::Stop::finished) running_for_.clear();
  }
  if (!failed()) stop_ = running_for_.empty() ? emu::Stop::finished : emu::Stop::paused;
  running_for_.clear();
  release_unreachable();
  return stop_;
}

emu::Stop Device::wait_for_all() {
  unawaited_.clear();
  early_writes_.clear();
  return wait_for({open_.begin(), open_.end()});
}

emu::Stop Device::run(emu::Cycle until) {
  unawaited_.clear();
  early_writes_.clear();
  run_while(until, [&] { return on_tick && machine_.now() < until; });
  return stop_;
}

void Device::interrupt() {
  interrupted_ = true;
  machine_.interrupt();
}

std::shared_ptr<const emu::Cycle> Device::watch_ends(const std::vector<emu::TaskId>& tasks) {
  auto last_end = std::make_shared<emu::Cycle>(machine_.now());
  for (const emu::TaskId task : tasks) {
    if (!has_ended(task)) watched_ends_.emplace(task, last_end);
  }
  return last_end;
}

report::Result Device::result() { return report::summarise(machine_, stop_, settings_.policy); }

void Device::reset() {
  if (!new_state_) new_state_ = emu::Machine(settings_.chip, settings_.options).save();
  machine_.restore(*new_state_);
  machine_.storage().clear_on_chip();
  if (checker_) *checker_ = emu::Checker(machine_);
  interrupted_ = false;
  stop_ = emu::Stop::finished;
  watched_ends_.clear();
  first_unretired_ = 0;
  open_.clear();
  running_for_.clear();
  unawaited_.clear();
  early_writes_.clear();
  release_unreachable();
}

void Device::on_print(const emu::Origin&, std::string_view text) {
  if (on_text) on_text(text);
}

void Device::on_task_end(const emu::Task& task, emu::Cycle cycle) {
  while (const auto watch = watched_ends_.extract(task.id)) *watch.mapped() = cycle;
  open_.erase(task.id);
  const bool last_awaited = running_for_.erase(task.id) != 0 && running_for_.empty();
  if (last_awaited && !open_.empty()) machine_.request_pause();
}

void Device::on_complete(const emu::CommandPtr& command, emu::Cycle) {
  const bool unawaited = unawaited_.contains(command->origin.task);
  if ((!unawaited && freed_early_.empty()) || command->payload() == nullptr) return;
  for (const emu::Access& access : command->payload()->accesses) {
    check_not_freed(command->origin, access.region, access.writes());
    if (!unawaited || !access.writes() || access.region.space != Space::gm) continue;
    std::vector<Write>& writes = early_writes_[command->origin.task];
    // A loop that writes one place again and again is remembered once.
    if (writes.empty() || writes.back().region != access.region) {
      writes.push_back({command->origin, access.region});
    }
  }
}

void Device::on_scalar_access(const emu::ScalarAccess& access) {
  check_not_freed(access.origin, access.region, access.mode != emu::Access::Mode::read);
}

}  // namespace kiln::host
