// The rows of isa/table/markers.def.
#include "emu/issue/issue.h"
#include "emu/model/marker.h"
#include "isa/table/markers.names.h"

namespace kiln::emu::behaviour {
namespace {

using Kind = Marker::Kind;

std::string text_at(const Issue& issue, uint64_t address) {
  return address == 0 ? std::string() : issue.read_string(address);
}

void mark_range(Issue& issue, Kind kind) {
  const auto [space, address, bytes, name] =
      issue.operands(arg::space, arg::address, arg::bytes, arg::name);
  issue.mark({.kind = kind,
              .space = static_cast<Space>(space),
              .address = address,
              .bytes = bytes,
              .name = text_at(issue, name)});
}

void mark_step(Issue& issue, Kind kind) {
  const auto [queue, address] = issue.operands(arg::queue, arg::address);
  issue.mark({.kind = kind, .address = address, .queue = queue});
}

// Images number `overflow` last, as it came after the kinds that end a run.
FindingKind kind_numbered(uint64_t number) {
  if (number == index_of(FindingKind::assertion)) return FindingKind::overflow;
  return static_cast<FindingKind>(number < index_of(FindingKind::overflow) ? number : number + 1);
}

// Replaces each %d and %s with the operand at `next`, which moves on.
std::string filled_in(const Issue& issue, const std::string& text, size_t& next, size_t end) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    const char conversion = text[i] == '%' && next < end ? text[i + 1] : '\0';
    if (conversion != 'd' && conversion != 's') {
      result += text[i];
      continue;
    }
    const uint64_t value = issue.operand(next++);
    result +=
        conversion == 'd' ? std::to_string(static_cast<int64_t>(value)) : text_at(issue, value);
    ++i;
  }
  return result;
}

}  // namespace

void region_begin(Issue& issue) { mark_range(issue, Kind::region_begin); }

void region_end(Issue& issue) {
  const auto [space, address] = issue.operands(arg::space, arg::address);
  issue.mark({.kind = Kind::region_end, .space = static_cast<Space>(space), .address = address});
}

void tensor_at(Issue& issue) {
  const auto [space, address, bytes] = issue.operands(arg::space, arg::address, arg::bytes);
  issue.mark({.kind = Kind::tensor,
              .space = static_cast<Space>(space),
              .address = address,
              .bytes = bytes});
}

void stray_slice(Issue& issue) {
  const auto [space, tensor, bytes, address] =
      issue.operands(arg::space, arg::tensor, arg::bytes, arg::address);
  issue.set_result(arg::slice, address);
  issue.mark({.kind = Kind::slice,
              .space = static_cast<Space>(space),
              .address = tensor,
              .bytes = bytes,
              .value = address});
}

void narrowed(Issue& issue) {
  const auto [value, bytes] = issue.operands(arg::value, arg::bytes);
  issue.set_result(arg::same, value);
  issue.mark({.kind = Kind::narrowed, .bytes = bytes, .value = value});
}

void ub_check(Issue& issue) {
  const auto [slot, first, last, kinds] =
      issue.operands(arg::slot, arg::first_block, arg::last_block, arg::kinds);
  issue.mark({.kind = Kind::guard,
              .address = first * kBlockBytes,
              .bytes = last < first ? 0 : (last - first + 1) * kBlockBytes,
              .queue = slot,
              .value = kinds});
}

void queue_create(Issue& issue) {
  const auto [queue, position, depth] = issue.operands(arg::queue, arg::position, arg::depth);
  issue.mark({.kind = Kind::queue_create,
              .queue = queue,
              .value = depth,
              .name = text_at(issue, position)});
}

void queue_buffer(Issue& issue) {
  const auto [queue, space, address, bytes, name] =
      issue.operands(arg::queue, arg::space, arg::address, arg::bytes, arg::name);
  issue.mark({.kind = Kind::queue_buffer,
              .space = static_cast<Space>(space),
              .address = address,
              .bytes = bytes,
              .queue = queue,
              .name = text_at(issue, name)});
}

void queue_alloc(Issue& issue) { mark_step(issue, Kind::queue_alloc); }
void queue_enqueue(Issue& issue) { mark_step(issue, Kind::queue_enqueue); }
void queue_dequeue(Issue& issue) { mark_step(issue, Kind::queue_dequeue); }
void queue_free(Issue& issue) { mark_step(issue, Kind::queue_free); }

void queue_destroy(Issue& issue) {
  issue.mark({.kind = Kind::queue_destroy, .queue = issue.operand(arg::queue)});
}

void queue_resident(Issue& issue) { mark_range(issue, Kind::resident); }

void claim_cross(Issue& issue) {
  const auto [id, name] = issue.operands(arg::id, arg::name);
  issue.mark({.kind = Kind::claim_cross, .value = id, .name = text_at(issue, name)});
}

void own_cross(Issue& issue) { issue.mark({.kind = Kind::own_cross}); }

void whole_start(Issue& issue) { issue.mark({.kind = Kind::whole_start}); }

void sets_overflow_mode(Issue& issue) { issue.mark({.kind = Kind::overflow_mode}); }

void report_finding(Issue& issue) {
  constexpr uint64_t kFatal = 2;
  constexpr size_t kOperands = 8;
  const auto kind = kind_numbered(issue.operand(arg::kind));
  const uint64_t severity = issue.operand(arg::severity);
  size_t next = 4;
  std::string message =
      filled_in(issue, text_at(issue, issue.operand(arg::message)), next, kOperands);
  std::string fix = filled_in(issue, text_at(issue, issue.operand(arg::fix)), next, kOperands);
  if (severity == kFatal) throw Fault(kind, message, std::move(fix));
  issue.report(kind, static_cast<Severity>(severity), std::move(message), std::move(fix));
}

}  // namespace kiln::emu::behaviour
