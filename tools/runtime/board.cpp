#include "tools/runtime/board.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tools/gdb/gdb_port.h"
#include "tools/profile/recorder.h"
#include "tools/profile/trace.h"

namespace kiln::runtime {
namespace {

// A driver maps whole pages, so a small overrun is a finding and not yet a fault.
constexpr uint64_t kSlackBytes = 2 << 20;
constexpr size_t kMaxRememberedWrites = 1 << 16;

}  // namespace

Board::Board(emu::ProfilePtr chip, Settings settings)
    : settings_(std::move(settings)), machine_(std::move(chip), settings_.options) {
  machine_.attach(*this);
  if (settings_.options.check) {
    checker_ = std::make_unique<emu::Checker>(machine_);
    machine_.attach(*checker_);
  }
  if (!settings_.trace.empty()) {
    recorder_ = std::make_unique<profile::Recorder>(machine_);
    machine_.attach(*recorder_);
  }
}

Board::~Board() = default;

uint64_t Board::allocate(std::string name, uint64_t bytes, unsigned device) {
  return machine_.allocate(std::move(name), bytes, device, kSlackBytes);
}

void Board::release(uint64_t address) {
  check_buffer(address, 0, "frees");
  const emu::GmBuffer& buffer = *machine_.storage_layout().buffer_at(address);
  if (buffer.address != address) {
    throw InputError(fmt::format("{:#x} is inside {}, not at its start", address, buffer.name));
  }
  freed_[address] = {buffer.bytes, buffer.name};
  machine_.release(address);
}

void Board::check_buffer(uint64_t address, uint64_t bytes, const char* verb) {
  const emu::GmBuffer* buffer = machine_.storage_layout().buffer_at(address);
  std::string message = fmt::format("the host {} {:#x}, which is in no buffer", verb, address);
  const char* fix = "use an address that an allocation gave";
  if (buffer != nullptr) {
    const uint64_t offset = address - buffer->address;
    if (offset <= buffer->bytes && bytes <= buffer->bytes - offset) return;
    message = fmt::format("the host {} {} bytes from offset {} of {}, which has {}", verb, bytes,
                          offset, buffer->name, buffer->bytes);
    fix = "copy fewer bytes, or allocate more";
  } else if (auto freed = freed_.upper_bound(address); freed != freed_.begin()) {
    const auto& [size, name] = (--freed)->second;
    if (address - freed->first < size) {
      message = fmt::format("the host {} {} after freeing it", verb, name);
      fix = "free device memory once, after its last use";
    }
  }
  machine_.report(
      {.kind = emu::FindingKind::bounds, .message = message, .fix = fix, .sites = {{}}});
  throw InputError(message);
}

std::span<std::byte> Board::for_writing(uint64_t address, uint64_t bytes) {
  check_buffer(address, bytes, "writes");
  return machine_.host_write(address, bytes);
}

std::span<const std::byte> Board::for_reading(uint64_t address, uint64_t bytes) {
  check_buffer(address, bytes, "reads");
  // The checker judges the writes that are still to come; these ones happened to be early.
  for (const auto& [task, writes] : unawaited_) {
    for (const Write& write : writes) {
      if (!emu::touches(write.region, address, address + bytes)) continue;
      machine_.report({.kind = emu::FindingKind::race,
                       .message = "the host reads " +
                                  machine_.storage_layout().buffer_at(address)->name +
                                  " without waiting for the kernel that writes it",
                       .fix = "synchronise that kernel's stream before the copy",
                       .sites = {{write.origin, "writes it here"}, {{}, "reads it"}}});
      break;
    }
  }
  return machine_.host_read(address, bytes);
}

emu::TaskId Board::launch(emu::Launch launch) {
  const emu::TaskId task = machine_.launch(std::move(launch));
  unawaited_[task];
  return task;
}

void Board::mark_awaited(emu::TaskId task) {
  for (std::vector<emu::TaskId> pending{task}; !pending.empty();) {
    const emu::TaskId next = pending.back();
    pending.pop_back();
    if (unawaited_.erase(next) == 0) continue;
    for (const emu::TaskId earlier : machine_.task(next).launch.after) pending.push_back(earlier);
  }
}

void Board::wait_for(const std::vector<emu::TaskId>& tasks) {
  for (const emu::TaskId task : tasks) {
    mark_awaited(task);
    if (!ends_.contains(task)) running_for_.insert(task);
  }
  while (!running_for_.empty() && !failed()) {
    if (const auto port = std::exchange(settings_.gdb_port, {})) {
      gdb_ = std::make_unique<debugger::GdbPort>(machine_, checker_.get(), *port);
    }
    stop_ = gdb_ ? gdb_->run() : machine_.run();
    if (stop_ == emu::Stop::finished) break;
  }
  running_for_.clear();
}

void Board::wait_for_all() {
  std::vector<emu::TaskId> tasks;
  tasks.reserve(unawaited_.size());
  for (const auto& [task, writes] : unawaited_) tasks.push_back(task);
  wait_for(tasks);
}

std::optional<emu::Cycle> Board::end_of(emu::TaskId task) const {
  const auto found = ends_.find(task);
  return found == ends_.end() ? std::nullopt : std::optional(found->second);
}

report::Result Board::result() {
  return report::summarise(machine_, failed() ? stop_ : emu::Stop::finished,
                           settings_.suppressions);
}

void Board::write_trace() {
  if (!recorder_) return;
  AtomicFile file(settings_.trace);
  profile::write_trace(file, recorder_->timeline(), machine_);
  file.commit();
}

void Board::announce_exit(int status) {
  if (gdb_) gdb_->announce_exit(status);
}

void Board::on_print(const emu::Origin&, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void Board::on_task_end(const emu::Task& task, emu::Cycle cycle) {
  ends_[task.id] = cycle;
  const bool last_awaited = running_for_.erase(task.id) != 0 && running_for_.empty();
  if (last_awaited && ends_.size() < machine_.task_count()) machine_.request_pause();
}

void Board::on_complete(const emu::CommandPtr& command, emu::Cycle) {
  const auto task = unawaited_.find(command->origin.task);
  if (task == unawaited_.end() || command->payload() == nullptr) return;
  for (const emu::Access& access : command->payload()->accesses) {
    if (access.writes() && access.region.space == Space::gm &&
        task->second.size() < kMaxRememberedWrites) {
      task->second.push_back({command->origin, access.region});
    }
  }
}

std::vector<emu::Argument> convert_arguments(const KilnArgument* arguments, size_t count) {
  std::vector<emu::Argument> converted(count);
  for (size_t i = 0; i < count; ++i) {
    const KilnArgument given = arguments != nullptr ? arguments[i] : KilnArgument{};
    const bool scalar = given.kind != KILN_STRUCT;
    if (given.value == nullptr || given.kind > KILN_STRUCT || given.bytes == 0 ||
        (scalar && given.bytes > sizeof(uint64_t))) {
      throw InputError(
          fmt::format("argument {} needs a kind, a value, and 1 to 8 bytes unless it "
                      "is a struct",
                      i));
    }
    emu::Argument& argument = converted[i];
    if (scalar) {
      std::memcpy(&argument.bits, given.value, given.bytes);
      if (given.kind == KILN_REAL) argument.kind = emu::Argument::Kind::real;
      if (given.kind == KILN_SIGNED) {
        argument.bits = static_cast<uint64_t>(sign_extend(argument.bits, 8 * given.bytes));
      }
    } else {
      const auto* bytes = static_cast<const std::byte*>(given.value);
      argument = {emu::Argument::Kind::structure, 0, {bytes, bytes + given.bytes}};
    }
  }
  return converted;
}

}  // namespace kiln::runtime
