#include "tools/run/confirm.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/numbers/numbers.h"
#include "tools/host/proof.h"

namespace kiln::run {
namespace {

std::string element_text(Type type, std::span<const std::byte> content, uint64_t index) {
  const double value = decode_number(type, load_element(type, content.data(), index));
  return is_float(type) ? fmt::format("{}", static_cast<float>(value))
                        : fmt::format("{:.0f}", value);
}

// Of the outputs; or of every buffer, if none is marked as one.
std::string first_difference(Session& usual, Session& bent) {
  const std::vector<BufferPlan>& buffers = usual.plan().buffers;
  const auto is_output = [](const BufferPlan& buffer) { return buffer.is_output || buffer.golden; };
  const bool any = std::ranges::any_of(buffers, is_output);
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (any && !is_output(buffers[i])) continue;
    const std::span<const std::byte> old = usual.content(i);
    const std::span<const std::byte> now = bent.content(i);
    const auto byte = static_cast<uint64_t>(std::ranges::mismatch(old, now).in1 - old.begin());
    if (byte == old.size()) continue;
    const Type type = buffers[i].spec.element_type();
    uint64_t index = byte * 8 / bits_of(type);
    // Of two 4-bit elements, only the second may differ.
    if (load_element(type, old.data(), index) == load_element(type, now.data(), index)) ++index;
    return fmt::format("{}[{}] is {}, not {}", usual.name_of(i), index,
                       element_text(type, now, index), element_text(type, old, index));
  }
  return usual.printed() == bent.printed() ? "" : "the kernel prints something else";
}

}  // namespace

void confirm(Session& session, emu::Stop stop, report::Findings& findings) {
  const auto change_under = [&](const emu::Options& options) {
    Plan plan = session.plan();
    plan.options = options;
    Session bent(std::move(plan));
    const emu::Stop end = bent.run();
    const bool both_finish = stop == emu::Stop::finished && end == stop;
    return both_finish ? first_difference(session, bent) : host::change_of_end(stop, end);
  };
  const auto how_to_replay = [](const std::string& option, const std::string& value) {
    return fmt::format("`{} {}`, in `kiln debug` too", option, value);
  };
  host::prove({session.plan(), session.machine().now(), change_under, how_to_replay}, findings);
}

}  // namespace kiln::run
