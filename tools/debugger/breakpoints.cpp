#include "tools/debugger/breakpoints.h"

#include <fmt/core.h>

#include "tools/debugger/expression.h"
#include "tools/debugger/operators.h"

namespace kiln::debugger {
namespace {

using Kind = Breakpoint::Kind;

constexpr uint64_t kMaxWatchedBytes = uint64_t{64} << 20;

Scope scope_of_hit(const Scope& scope, CoreId core) {
  return {scope.debugger, core, std::nullopt, scope.remembered};
}

Breakpoint register_watch(const Value& value, std::string_view text, Kind kind, CoreId core) {
  if (kind != Kind::write) {
    throw InputError(
        "A register can be watched only for changes; for what it points to, write *(float*)$x0.");
  }
  return {.kind = Kind::change,
          .text = std::string(text),
          .type = value.form == Value::Form::pointer ? Type::u64 : value.type,
          .register_index = value.in_register.value_or(0),
          .core = core};
}

Extent watched_extent(const Value& value) {
  if (value.form == Value::Form::queue)
    throw InputError("Watch one of the queue's buffers, as in NAME[0].");
  Extent extent = extent_of(value);
  if (value.form == Value::Form::tile) extent.bytes = value.tile->buffer_bytes * value.tile->count;
  if (!value.window.empty() && extent.bytes > size_of(value.type, element_count(value)) + 1)
    throw InputError("These elements do not lie side by side; watch one, or the whole tensor.");
  if (extent.bytes == 0 || extent.bytes > kMaxWatchedBytes) {
    throw InputError(
        fmt::format("A watchpoint covers 1 byte to {} MiB; take a part, as in NAME[0]@100.",
                    kMaxWatchedBytes >> 20));
  }
  return extent;
}

}  // namespace

Breakpoint breakpoint_at(const Location& location, const Scope& scope) {
  const SourceLine& source = location.source;
  return {.text = source.line != 0
                      ? fmt::format("{}:{}", source.file, source.line)
                      : scope.look().describe_address(scope.core, *location.addresses.begin()),
          .addresses = location.addresses,
          .image = location.image};
}

Breakpoint watchpoint_on(const Value& value, std::string_view text, Kind kind, const Scope& scope) {
  if (value.in_register) return register_watch(value, text, kind, scope.core);
  if (value.form == Value::Form::number && !value.address && value.data_type != nullptr)
    throw InputError("That variable has no place of its own here; -O0 gives it one.");
  const Extent extent = watched_extent(value);
  const bool is_typed = value.address || value.form != Value::Form::number;
  return {.kind = kind,
          .text = std::string(text),
          .region = scope.look().region(scope.core, extent.address, extent.bytes),
          .address = extent.address,
          .type = is_typed ? value.type : Type::u8};
}

void set_condition(Breakpoint& breakpoint, std::string_view text, const Scope& scope) {
  if (!text.empty()) check_expression(text, scope);
  breakpoint.condition_text = text;
  breakpoint.condition = nullptr;
  if (text.empty()) return;
  breakpoint.condition = [scope, expression = std::string(text)](CoreId core) {
    return is_true(evaluate(expression, scope_of_hit(scope, core)));
  };
}

void set_log(Breakpoint& breakpoint, std::string (*format)(std::string_view, const Scope&),
             std::string_view text, const Scope& scope) {
  breakpoint.log = [scope, format, message = std::string(text)](CoreId core) {
    try {
      return format(message, scope_of_hit(scope, core));
    } catch (const InputError& error) {
      return fmt::format("<{}>\n", error.what());
    }
  };
}

std::string_view title_of(const Breakpoint& breakpoint) {
  constexpr std::string_view kTitles[] = {"Breakpoint", "Watchpoint", "Read watchpoint",
                                          "Access watchpoint", "Watchpoint"};
  if (breakpoint.log) return "Dprintf";
  return breakpoint.temporary ? "Temporary breakpoint" : kTitles[index_of(breakpoint.kind)];
}

}  // namespace kiln::debugger
