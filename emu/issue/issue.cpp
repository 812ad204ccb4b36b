#include "emu/issue/issue.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "emu/cpu/program.h"
#include "emu/issue/issuer.h"
#include "emu/model/marker.h"
#include "emu/model/task.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"

namespace kiln::emu {
namespace {

constexpr size_t kMaxStringBytes = 1 << 16;

bool has_pipe(const Issue& issue, Pipe pipe) {
  return issue.chip().has_pipe(kind_of(issue.core()), pipe);
}

[[noreturn, gnu::noinline]] void refuse_pipe(const Issue& issue, Pipe pipe) {
  const bool on_aic = kind_of(issue.core()) == CoreKind::aic;
  throw Fault(FindingKind::unsupported,
              fmt::format("{} needs pipe {}, which {} does not have", issue.mnemonic(),
                          name_of(pipe), issue.chip().core_name(issue.core())),
              fmt::format("run it on an {}: change the kernel's core kind, or branch on the core "
                          "in a mixed kernel",
                          on_aic ? "AIV" : "AIC"));
}

void require_pipe(const Issue& issue, Pipe pipe) {
  if (!has_pipe(issue, pipe)) refuse_pipe(issue, pipe);
}

// Vendor code names pipes that its core lacks in barriers and flags, which then order nothing.
bool is_compiled(const Issue& issue) {
  return issue.program().image().language == linker::Language::cpp;
}

// The vendor's compiler lets these through, so compiled code goes on and shows what else it does.
void refuse(Issue& issue, const std::string& message, std::string fix) {
  if (!is_compiled(issue)) throw Fault(FindingKind::illegal, message, std::move(fix));
  issue.report(FindingKind::illegal, Severity::error, message, std::move(fix));
}

bool flag_exists(const Issue& issue, EventFlag flag) {
  const bool joins_two =
      flag.from != flag.to && has_pipe(issue, flag.from) && has_pipe(issue, flag.to);
  if (joins_two && flag.id < kEventIds) [[likely]]
    return true;
  if (!joins_two && is_compiled(issue)) return false;
  if (flag.from == flag.to) {
    throw Fault(FindingKind::illegal,
                fmt::format("{} names pipe {} twice", issue.mnemonic(), name_of(flag.to)),
                "a flag joins two pipes; within one, use pipe_barrier");
  }
  // An AIC keeps its MTE3 queue for flags even where no path uses it.
  for (const Pipe pipe : {flag.from, flag.to}) {
    if (pipe != Pipe::mte3) require_pipe(issue, pipe);
  }
  if (flag.id >= kEventIds) {
    throw Fault(FindingKind::illegal, fmt::format("event id {} is outside 0..7", flag.id),
                "use fewer ids");
  }
  return true;
}

void check_cross_mode(const Issue& issue, uint64_t mode) {
  if (mode == 4) return issue.require(isa::Feature::cross_mode4);
  if (mode > 2) {
    throw Fault(FindingKind::illegal, fmt::format("there is no cross-core mode {}", mode),
                "use mode 0, 1, 2 or 4");
  }
}

// The hardware drops the upper bits of an id.
uint8_t cross_id(Issue& issue, uint64_t mode, uint64_t id) {
  const bool names_an_aiv = mode == 4 && kind_of(issue.core()) == CoreKind::aic;
  const unsigned limit = names_an_aiv ? 2 * kCrossIds : kCrossIds;
  if (id >= limit) {
    issue.report(FindingKind::flag, Severity::warning,
                 fmt::format("cross-core id {} is cut down to {}", id, id % limit),
                 fmt::format("use an id from 0 to {}", limit - 1));
  }
  return static_cast<uint8_t>(id % limit);
}

}  // namespace

bool Issue::given(size_t index) const { return instruction_.arguments[index] != isa::Argument{}; }

uint64_t Issue::number(size_t index, Type type) const {
  switch (instruction_.arguments[index].source) {
    case isa::Source::x_register:
      return values_[index] & low_mask(bits_of(type));
    case isa::Source::s_register:
    case isa::Source::real:
      return type == Type::f32 ? values_[index] : convert_number(type, Type::f32, values_[index]);
    default:
      return is_integer(type) ? values_[index] & low_mask(bits_of(type))
                              : convert_number(type, Type::i64, values_[index]);
  }
}

TileOperand Issue::tile(isa::OperandName name) const {
  const size_t index = position(name);
  const auto& tiles = program().image().tiles;
  const auto id = instruction_.arguments[index].tile;
  if (!id || *id >= tiles.size()) {
    throw Fault(FindingKind::illegal,
                fmt::format("{}: operand '{}' names no tile of this image", mnemonic(),
                            instruction_.op->operands[index].name),
                "declare the tile with .tile");
  }
  return {tiles[*id], *id, static_cast<uint32_t>(values_[index] % tiles[*id].count)};
}

void Issue::set_result(size_t index, uint64_t value, const Region* loaded_from) {
  const isa::Argument& argument = instruction_.arguments[index];
  if (argument.source != isa::Source::x_register || argument.value == 31) return;
  issuer_.write_result(static_cast<unsigned>(argument.value), value, loaded_from);
}

Type Issue::type(size_t suffix) const { return instruction_.types[suffix]; }
std::string Issue::mnemonic() const { return isa::full_mnemonic(instruction_); }
const Profile& Issue::chip() const { return *issuer_.context().chip; }
CoreId Issue::core() const { return issuer_.context().core; }
KernelKind Issue::kernel_kind() const { return issuer_.context().task->launch.kind; }
Origin Issue::origin() const { return issuer_.origin(); }
unsigned Issue::device() const { return issuer_.context().task->launch.device; }
unsigned Issue::devices() const { return issuer_.context().devices; }
const Program& Issue::program() const { return *issuer_.context().program; }

uint64_t Issue::gm_address(uint64_t pointer) const {
  return program().gm_address(pointer & ~memory_map::kBypassL2, device());
}

uint64_t& Issue::special(isa::SpecialRegister name) { return issuer_.special(index_of(name)); }

void Issue::set_special(isa::SpecialRegister name, uint64_t value) {
  special(name) = value;
  issuer_.announce_special_write(static_cast<uint8_t>(name));
}

void Issue::require(isa::Feature feature) const {
  if (const std::string* advice = chip().lacks.find(feature))
    refuse_form(name_of(feature), *advice);
}

void Issue::require(Type type) const {
  if (const std::string* advice = chip().lacks.find(type))
    refuse_form(fmt::format("type.{}", name_of(type)), *advice);
}

void Issue::require(isa::Row row, Type type) const {
  if (const std::string* advice = chip().lacks.find(row, type)) {
    refuse_form(fmt::format("{}.{}", isa::all_ops()[index_of(row)].mnemonic, name_of(type)),
                *advice);
  }
}

void Issue::refuse_form(std::string_view what, const std::string& advice) const {
  throw Fault(FindingKind::unsupported,
              fmt::format("{} does not have this form of {} ({})", chip().name, mnemonic(), what),
              advice);
}

void Issue::submit(Pipe pipe, Payload payload) {
  require_pipe(*this, pipe);
  Origin from = origin();
  from.pipe = pipe;
  try {
    issuer_.place(from, instruction_.op->mnemonic, payload);
  } catch (Fault& fault) {
    fault.sites = {{from}};
    throw;
  }
  issuer_.queue(pipe, std::move(payload));
}

void Issue::submit(SetFlag set) {
  if (flag_exists(*this, set.flag)) issuer_.queue(set.flag.from, set);
}

void Issue::submit(WaitFlag wait) {
  if (flag_exists(*this, wait.flag)) issuer_.queue(wait.flag.to, wait);
}

void Issue::submit_barrier(Pipe pipe) {
  if (pipe == Pipe::all) return issuer_.queue(Pipe::s, Barrier{true});
  if (pipe == Pipe::s) {
    return refuse(*this, "there is no barrier for the scalar pipe",
                  "use dsb to wait for scalar accesses, or pipe_barrier all");
  }
  if (is_compiled(*this) && !has_pipe(*this, pipe)) return;
  require_pipe(*this, pipe);
  if (!chip().ordered_pipe[index_of(pipe)]) issuer_.queue(pipe, Barrier{});
}

void Issue::submit_cross_set(Pipe pipe, uint64_t mode, uint64_t id) {
  check_cross_mode(*this, mode);
  if ((pipe == Pipe::all || pipe == Pipe::s) &&
      (mode != 4 || (pipe == Pipe::all && !is_compiled(*this)))) {
    refuse(*this,
           fmt::format("a cross-core set in mode {} cannot be on pipe {}", mode, name_of(pipe)),
           "name the pipe whose work the receivers need, such as mte3 or fix");
  }
  if (is_compiled(*this) && (pipe == Pipe::all || !has_pipe(*this, pipe))) {
    if (pipe == Pipe::all) submit_barrier(Pipe::all);
    pipe = Pipe::s;
  }
  require_pipe(*this, pipe);
  const bool pairs_kinds = mode >= 2;
  if ((pairs_kinds && kernel_kind() != KernelKind::mix) ||
      (mode == 1 && kind_of(core()) == CoreKind::aic)) {
    throw Fault(
        FindingKind::unsupported,
        fmt::format("cross-core mode {} needs {}", mode, pairs_kinds ? "a mixed kernel" : "an AIV"),
        "declare the kernel as mix, or use mode 0 among cores of one kind");
  }
  issuer_.queue(pipe, CrossSet{static_cast<uint8_t>(mode), cross_id(*this, mode, id)});
}

void Issue::submit_cross_wait(Pipe pipe, uint64_t mode, uint64_t id) {
  if (mode == 4) require(isa::Feature::cross_mode4);
  if (chip().cross_wait_blocks_issue || pipe == Pipe::all || !has_pipe(*this, pipe)) pipe = Pipe::s;
  const unsigned counter = cross_id(*this, mode, id) + (mode == 4 ? kCrossIds : 0);
  issuer_.queue(pipe, CrossWait{static_cast<uint8_t>(counter)});
}

void Issue::submit_unchecked(Pipe pipe, Command::Body body) {
  issuer_.queue(pipe, std::move(body));
}

Pipe Issue::mutex_holder(uint64_t id) const {
  return issuer_.mutex_holder(static_cast<uint8_t>(id));
}
void Issue::submit_lock(Pipe pipe, uint64_t id) { issuer_.lock(pipe, static_cast<uint8_t>(id)); }
void Issue::submit_unlock(uint64_t id) { issuer_.unlock(static_cast<uint8_t>(id)); }

void Issue::mark(Marker marker) {
  marker.origin = origin();
  issuer_.mark(marker);
}

void Issue::print(std::string_view text) { issuer_.print(text); }

void Issue::report(FindingKind kind, Severity severity, std::string message, std::string fix) {
  report({.kind = kind,
          .severity = severity,
          .message = std::move(message),
          .fix = std::move(fix),
          .sites = {{origin()}}});
}

void Issue::report(Finding finding) {
  finding.cycle = issuer_.time();
  issuer_.report(std::move(finding));
}

std::string Issue::read_string(uint64_t address) const {
  const PrivateMemory<const std::byte> constants = program().constants();
  if (const std::byte* constant = constants.find(address, 1)) {
    const auto* start = reinterpret_cast<const char*>(constant);
    const size_t room =
        std::min(constants.bytes.size() - (address - constants.base), kMaxStringBytes);
    if (const size_t length = strnlen(start, room); length < room) return {start, length};
  }
  std::string text;
  while (text.size() < kMaxStringBytes) {
    const auto next = static_cast<char>(*issuer_.private_bytes(address + text.size(), 1));
    if (next == '\0') break;
    text += next;
  }
  return text;
}

void Issue::read_local(uint64_t address, void* destination, uint64_t bytes) const {
  if (bytes != 0) std::memcpy(destination, issuer_.private_bytes(address, bytes), bytes);
}

void Issue::set_scalar_free(bool free) { issuer_.set_free_of_charge(free); }
ScalarMemory& Issue::memory() { return issuer_.memory(); }
void Issue::spend(Cycle cycles) { issuer_.spend(cycles); }
void Issue::retry() { issuer_.retry(); }
void Issue::poll_again() { issuer_.poll_again(); }

std::any& Issue::state_slot(std::type_index key) { return issuer_.state_slot(key); }

}  // namespace kiln::emu
