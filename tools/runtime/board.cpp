#include "tools/runtime/board.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "emu/checker/checker.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"
#include "tools/console/monitor.h"
#include "tools/gdb/gdb_port.h"
#include "tools/run/signal_watch.h"

namespace kiln::runtime {

Board::Board(host::Settings settings, const host::Options& options)
    : Device(std::move(settings)), zeroes_gm_(options.gm == "zero"), measurements_(*this, options) {
  on_text = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); };
  retires_old_launches = !options.gdb_port;
  if (!options.gdb_port) {
    show_progress();
    return;
  }
  runner = [this, port = static_cast<unsigned>(*options.gdb_port)](emu::Cycle) {
    if (!gdb_)
      gdb_ =
          std::make_unique<debugger::GdbPort>(machine(), checker(), port, debugger::make_monitor);
    return gdb_->run();
  };
}

void Board::show_progress() {
  machine().attach(progress_);
  on_tick = [this] { progress_.update(machine()); };
  on_wait = [this] { progress_.restart(); };
  runner = [this](emu::Cycle until) {
    const run::SignalWatch signals(machine());
    return machine().run(until);
  };
}

Board::~Board() = default;

uint64_t Board::allocate_pages(std::string name, uint64_t bytes, unsigned device) {
  // Slack costs the host addresses, so a program with many buffers gets it for the first of them.
  constexpr uint64_t kHugePage = 2 << 20, kSmallPage = 4 << 10;
  constexpr size_t kMostHugePages = 256;
  const bool is_one_of_few = machine().storage_layout().buffers().size() < kMostHugePages;
  const uint64_t slack = is_one_of_few || bytes >= kHugePage ? kHugePage : kSmallPage;
  return allocate(std::move(name), bytes, device, slack);
}

uint64_t Board::allocate_undefined(std::string name, uint64_t bytes, unsigned device) {
  const uint64_t address = allocate_pages(std::move(name), bytes, device);
  if (checker() != nullptr && !zeroes_gm_) checker()->treat_as_undefined(address);
  return address;
}

report::Result Board::proved_result() {
  report::Result proved = result();
  journal_.confirm(proved.findings);
  return proved;
}

void Board::announce_exit(int status) {
  if (gdb_) gdb_->announce_exit(status);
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
      if (given.kind == KILN_REAL) {
        argument.kind = emu::Argument::Kind::real;
        // Two bytes may be f16 or bf16.
        if (given.bytes > 2) argument.type = given.bytes == sizeof(double) ? "f64" : "f32";
      }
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
