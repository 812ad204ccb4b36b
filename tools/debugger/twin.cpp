#include "tools/debugger/twin.h"

#include <algorithm>
#include <utility>

#include "linker/memory_map.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

constexpr uint64_t kTwinHistoryBytes = uint64_t{64} << 20;
// Between two commands. More is a scalar loop, in which the twin cannot tell where the core is.
constexpr int kMaxInstructionsSearched = 20000;
constexpr uint64_t kMaxCopiedBytes = 1 << 16;

// The user's frames, innermost first: their lines, and their positions among all frames.
struct UserStack {
  std::vector<std::pair<std::string, unsigned>> lines;
  std::vector<size_t> positions;
};

UserStack user_stack(Inspector& look, CoreId core) {
  UserStack stack;
  const Frames frames = look.frames(look.origin(core));
  for (size_t position = 0; position < frames.size(); ++position) {
    const linker::SourceFrame& source = frames[position].source;
    if (!is_users(source)) continue;
    stack.lines.emplace_back(source.file, source.line);
    stack.positions.push_back(position);
  }
  return stack;
}

// The two builds lay these memories out differently.
bool differs_by_build(uint64_t address) {
  using namespace memory_map;
  return kStack.contains(address) || kGlobals.contains(address) || kCode.contains(address);
}

bool holds_such_address(std::span<const std::byte> bytes) {
  for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
    if (differs_by_build(element_at(Type::u64, bytes.subspan(at), 0))) return true;
  }
  return false;
}

// The value in a form that means the same in the real run, if there is one.
std::optional<Value> carried_over(Value value, const Scope& twin) {
  value.is_from_twin = true;
  value.in_register.reset();
  if (value.address && differs_by_build(*value.address)) value.address.reset();
  if (value.form == Value::Form::number || !differs_by_build(value.bits)) return value;
  if (value.form != Value::Form::object || value.data_type->bytes > kMaxCopiedBytes)
    return std::nullopt;
  const std::vector<std::byte> bytes = twin.read(value.bits, value.data_type->bytes);
  if (holds_such_address(bytes)) return std::nullopt;
  value.bits = 0;
  value.storage = {.bytes = {bytes.begin(), bytes.end()}};
  return value;
}

bool are_alike(const Value& a, const Value& b) {
  return a.bits == b.bits && a.shape == b.shape && a.storage.bytes == b.storage.bytes &&
         a.state == b.state && std::ranges::equal(a.buffers, b.buffers, are_alike);
}

}  // namespace

std::unique_ptr<Twin> Twin::of(Target& target) {
  try {
    std::unique_ptr<Target> other = target.unoptimised();
    return other ? std::make_unique<Twin>(std::move(other)) : nullptr;
  } catch (const InputError&) {
    return nullptr;  // the source has gone or changed, so the variable stays optimised out
  }
}

Twin::Twin(std::unique_ptr<Target> target)
    : target_(std::move(target)), debugger_(*target_, kTwinHistoryBytes) {
  debugger_.stops_on_findings = false;
}

bool Twin::go_past_commands(CoreId core, uint64_t commands) {
  const bool is_known = start_ && start_->core == core && start_->commands == commands &&
                        start_->moment.tick >= debugger_.history().first_tick();
  if (is_known) {
    debugger_.go_to(start_->moment);
  } else {
    const emu::CoreState& state = debugger_.look().core(core);
    if (state.used && state.commands_issued >= commands) debugger_.restart();
    start_.reset();
    debugger_.selected = core;
    if (!debugger_.run_past_commands(commands).arrived) return false;
    start_ = {core, commands, debugger_.history().now()};
  }
  debugger_.selected = core;
  return true;
}

std::optional<Value> Twin::variable(std::string_view name, const Scope& real) {
  const CoreId core = real.core;
  const emu::CoreState& state = real.look().core(core);
  const UserStack wanted = user_stack(real.look(), core);
  const auto level = static_cast<size_t>(std::ranges::find(wanted.positions, real.frame_index()) -
                                         wanted.positions.begin());
  debugger_.wants_interrupt = real.debugger.wants_interrupt;
  if (level == wanted.positions.size() || !go_past_commands(core, state.commands_issued))
    return std::nullopt;

  std::optional<Value> answer;
  bool was_there = false;
  for (int count = 0; count < kMaxInstructionsSearched; ++count) {
    const emu::CoreState& own = debugger_.look().core(core);
    if (own.commands_issued != state.commands_issued) return answer;
    const UserStack here = user_stack(debugger_.look(), core);
    const bool is_there = here.lines == wanted.lines && own.block.index == state.block.index &&
                          own.block.task == state.block.task;
    if (!std::exchange(was_there, is_there) && is_there) {
      const Scope scope{debugger_, core, here.positions[level]};
      const std::optional<Value> found = variable_named(name, scope);
      const std::optional<Value> value = found ? carried_over(*found, scope) : std::nullopt;
      if (!value || (answer && !are_alike(*answer, *value))) return std::nullopt;
      answer = value;
    }
    const Halt halt = debugger_.step(Stride::instruction);
    if (!halt.arrived) return halt.interrupted ? std::nullopt : answer;
  }
  return std::nullopt;
}

}  // namespace kiln::debugger
