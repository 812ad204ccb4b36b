// The side of UndefinedData that faces GM: what a kernel or the host reads there, and how grave it
// is when undefined bytes arrive.
#include <fmt/core.h>

#include <algorithm>

#include "emu/checker/undefined_data.h"
#include "emu/machine/machine.h"
#include "emu/memory/storage.h"

namespace kiln::emu::checker {
namespace {

const GmBuffer* buffer_of(const Context& context, const Region& region) {
  return context.machine->storage_layout().buffer_at(region.base);
}

// A transfer moves whole blocks, so the rest of a result's last block cannot be left out of it.
bool is_padding(const Region& region, std::span<const Piece> outputs) {
  if (region.run % kBlockBytes != 0) return false;
  std::vector<uint64_t> ends;
  region.for_each_run([&](uint64_t start) { ends.push_back(start - region.base + region.run); });
  std::ranges::sort(ends);
  return std::ranges::all_of(outputs, [&](const Piece& output) {
    return output.span.end - output.span.begin < kBlockBytes &&
           std::ranges::binary_search(ends, output.span.end);
  });
}

std::string arrival_text(const Context& context, const Command& command, const Region& region,
                         std::span<const Piece> outputs, bool only_bits) {
  Span extent{UINT64_MAX, 0};
  uint64_t bytes = 0;
  for (const Piece& output : outputs) {
    extent = {std::min(extent.begin, region.base + output.span.begin),
              std::max(extent.end, region.base + output.span.end)};
    bytes += output.span.end - output.span.begin;
  }
  const std::string share = only_bits                            ? "some bits of "
                            : bytes == extent.end - extent.begin ? ""
                                                                 : fmt::format("{} of the ", bytes);
  return "reaches " + share +
         context.places[command.origin.core].describe(*context.machine, command.origin, Space::gm,
                                                      extent);
}

// A kernel that loads its output, changes a part and stores it all leaves the rest as it was.
bool only_went_back(const Source& source, const GmBuffer& buffer) {
  return !source.computed && source.space == Space::gm &&
         source.span.begin - buffer.address < buffer.bytes;
}

// As a warning that gives way to an error at the same place.
Finding softened(Finding finding, const char* why) {
  finding.severity = Severity::warning;
  finding.provisional = true;
  finding.notes = {why};
  return finding;
}

}  // namespace

void UndefinedData::note_gm_write(Context& context, const Region& region) {
  if (const GmBuffer* buffer = buffer_of(context, region)) gm_.write(*buffer, region);
}

Source UndefinedData::gm_source(const GmBuffer& buffer, const Origin& reader, Span span) const {
  const Source* spoiler = gm_.spoiler_of(buffer, span.begin);
  return spoiler != nullptr ? *spoiler : Source{reader, Space::gm, span};
}

void UndefinedData::add_gm_inputs(Context& context, const Command& command, size_t index,
                                  Inputs& inputs) {
  const Access& access = command.payload()->accesses[index];
  const Region& region = access.region;
  const GmBuffer* buffer = buffer_of(context, region);
  if (buffer == nullptr) return;
  if (!stored_.empty() && !access.writes()) note_read_back(command.origin.task, region);
  const auto add = [&](Span span, const Source& source) {
    if (inputs.pieces.empty()) inputs.source = source;
    inputs.pieces.push_back({index, {span.begin - region.base, span.end - region.base}});
  };
  const std::vector<Span> gaps =
      gm_.may_be_undefined() ? gm_.undefined_in(*buffer, region) : std::vector<Span>{};
  if (!gaps.empty() && !context.orders[command.origin.core].will_write(region, command.sequence)) {
    const Source source = gm_source(*buffer, access.made_at(command.origin), gaps[0]);
    // In a workspace they may be padding, and what a kernel has stored was judged then. There the
    // sum is followed as any result is.
    const auto is_stored = [&](Span gap) {
      return gm_.spoiler_of(*buffer, gap.begin) != nullptr &&
             gm_.spoiler_of(*buffer, gap.end - 1) != nullptr;
    };
    if (access.mode == Access::Mode::atomic && !gm_.is_scratch(*buffer) &&
        !std::ranges::all_of(gaps, is_stored)) {
      const char* use =
          access.step.pc != 0 ? "is what this atomic updates" : "is what this transfer adds to";
      Finding finding =
          undefined_use(context, access.made_at(command.origin), use, source, command.issued);
      finding.fix = "clear those bytes first, and synchronise all cores after that";
      return context.machine->report(std::move(finding));
    }
    for (const Span gap : gaps) add(gap, source);
  }
  const Span beyond{std::max(region.base, buffer->address + buffer->bytes), region.end()};
  if (beyond.begin >= beyond.end || access.writes() ||
      beyond.end > buffer->address + buffer->padded_bytes) {
    return;
  }
  const auto doubt = std::make_shared<Finding>(Finding{
      .kind = FindingKind::bounds,
      .message = fmt::format("`{}` reads {}, past the end of its {} bytes", command.mnemonic,
                             context.places[command.origin.core].describe(
                                 *context.machine, command.origin, Space::gm, beyond),
                             buffer->bytes),
      .fix = "read no more than the buffer holds, or keep those elements out of the result",
      .sites = {{command.origin}},
      .cycle = command.issued});
  region.for_each_run([&](uint64_t start) {
    const Span part{std::max(start, beyond.begin), start + region.run};
    if (part.begin < part.end) add(part, {command.origin, Space::gm, beyond, doubt});
  });
}

void UndefinedData::reach_gm(Context& context, const Command& command,
                             std::span<const Piece> outputs, const Source& source) {
  const Region& region = command.payload()->accesses[outputs[0].access].region;
  const GmBuffer* buffer = buffer_of(context, region);
  if (buffer == nullptr) return;
  const auto span_of_output = [&](const Piece& output) {
    return Span{region.base + output.span.begin, region.base + output.span.end};
  };
  // Nor can the spare bits at the end of a packed mask be left out.
  const bool only_bits =
      std::ranges::none_of(outputs, [](const Piece& output) { return output.bits == kAllBits; });
  if (gm_.is_scratch(*buffer)) {
    gm_.write(*buffer, region);
    for (const Piece& output : outputs) {
      if (output.bits == kAllBits) gm_.spoil(*buffer, span_of_output(output), source);
    }
    return;
  }
  const bool harmless_padding = !only_bits && is_padding(region, outputs) &&
                                std::ranges::none_of(outputs, [&](const Piece& output) {
                                  return gm_.holds_data(*buffer, span_of_output(output));
                                });
  // A host program chooses its results by copying them back.
  const bool may_stay_unread = !only_bits && !harmless_padding && !source.doubt &&
                               source.space == Space::gm &&
                               context.machine->options().gm != InitialGm::undefined;
  gm_.write(*buffer, region);
  if (harmless_padding || (!only_bits && !source.doubt)) {
    for (const Piece& output : outputs) gm_.spoil(*buffer, span_of_output(output), source);
  }
  if ((only_bits || harmless_padding) && source.doubt) return;
  Finding finding = undefined_use(context, command.origin,
                                  arrival_text(context, command, region, outputs, only_bits),
                                  source, command.issued);
  if (source.reader == command.origin && !source.doubt) finding.blame = Blame::copy;
  if (harmless_padding) {
    finding = softened(finding,
                       "they only fill the last 32-byte block, and bury nothing; this is an error "
                       "once a kernel uses them");
  } else if (may_stay_unread || only_bits) {
    finding.severity = Severity::warning;
    if (may_stay_unread) {
      finding.notes = {only_went_back(source, *buffer)
                           ? "they were loaded from this buffer, which nothing had cleared"
                           : "this is an error once the host reads those bytes"};
    }
  } else if (!source.doubt) {
    return hold(context, *buffer, region, std::move(finding));
  }
  context.machine->report(std::move(finding));
}

void UndefinedData::hold(Context& context, const GmBuffer& buffer, const Region& region,
                         Finding error) {
  const Origin origin = error.sites[0].origin;
  context.machine->report(softened(error,
                                   "if the kernel reads this store back, it is no result; it is an "
                                   "error if not, and once those bytes are used or the host reads "
                                   "them"));
  const auto same = std::ranges::find_if(stored_, [&](const Stored& old) {
    const Origin& other = old.error->sites[0].origin;
    return other.pc == origin.pc && other.stack == origin.stack && old.buffer == buffer.index;
  });
  if (same == stored_.end()) {
    return stored_.push_back({.buffer = buffer.index,
                              .extent = {region.base, region.end()},
                              .error = std::make_shared<Finding>(std::move(error)),
                              .task = origin.task});
  }
  same->extent = {std::min(same->extent.begin, region.base),
                  std::max(same->extent.end, region.end())};
  ++same->times;
  if (std::exchange(same->task, origin.task) != origin.task) same->read_back = false;
}

void UndefinedData::note_read_back(TaskId task, const Region& region) {
  for (Stored& store : stored_) {
    if (store.task == task && touches(region, store.extent.begin, store.extent.end)) {
      store.read_back = true;
    }
  }
}

void UndefinedData::raise(Context& context, const Stored& store) {
  Finding error = *store.error;
  error.count = store.times;
  context.machine->report(std::move(error));
  gm_.take_as_defined(store.buffer, store.extent);
}

bool UndefinedData::raise_held(Context& context, const GmBuffer& buffer, Span span) {
  const auto held = std::ranges::find_if(stored_, [&](const Stored& store) {
    return store.buffer == buffer.index && store.extent.begin < span.end &&
           span.begin < store.extent.end;
  });
  if (held == stored_.end()) return false;
  raise(context, *held);
  stored_.erase(held);
  return true;
}

void UndefinedData::settle_stores(Context& context, std::optional<TaskId> task) {
  std::erase_if(stored_, [&](const Stored& store) {
    if (store.read_back) {
      const GmBuffer* buffer = context.machine->storage_layout().buffer_at(store.extent.begin);
      return buffer == nullptr || buffer->index != store.buffer;
    }
    if (task && store.task != *task) return false;
    raise(context, store);
    return true;
  });
}

std::optional<Source> UndefinedData::gm_load(Context& context, const ScalarAccess& access) {
  const GmBuffer* buffer = gm_.may_be_undefined() ? buffer_of(context, access.region) : nullptr;
  if (buffer != nullptr) note_read_back(access.origin.task, access.region);
  if (buffer == nullptr ||
      gm_.undefined_in(*buffer, {.base = access.region.base, .run = 1}).empty() ||
      context.orders[access.origin.core].will_write(access.region, UINT64_MAX)) {
    return std::nullopt;
  }
  return gm_source(*buffer, access.origin, {access.region.base, access.region.end()});
}

void UndefinedData::host_access(Context& context, const HostAccess& access) {
  const GmBuffer* buffer = buffer_of(context, access.region);
  if (buffer == nullptr) return;
  if (access.writes) {
    gm_.forget_released(context.machine->storage_layout());
    return gm_.write(*buffer, access.region);
  }
  // While a kernel runs, the read is a race or no matter at all.
  if (!gm_.may_be_undefined() || !context.agents.idle()) return;
  for (const Span span : gm_.undefined_in(*buffer, access.region)) {
    const Source* spoiler = gm_.spoiler_of(*buffer, span.begin);
    if (spoiler != nullptr && raise_held(context, *buffer, span)) continue;
    const bool is_padding = span.end - span.begin < kBlockBytes;
    if (spoiler == nullptr || spoiler->space != Space::gm || spoiler->doubt || is_padding ||
        only_went_back(*spoiler, *buffer)) {
      continue;
    }
    const std::string bytes = Places().describe(*context.machine, {}, Space::gm, span);
    context.machine->report(undefined_use(context, {}, "reaches the host in " + bytes, *spoiler,
                                          context.machine->now()));
    break;
  }
  const std::vector<Span> gaps = gm_.undefined_in(*buffer, access.region, false);
  if (gaps.empty()) return;
  // A host program may well copy back padding that it never looks at.
  const bool is_result = context.machine->options().gm == InitialGm::undefined;
  context.machine->report(
      {.kind = FindingKind::uninit,
       .severity = is_result ? Severity::error : Severity::warning,
       .message = fmt::format("the host reads {}, which nothing has written",
                              Places().describe(*context.machine, {}, Space::gm, gaps[0])),
       .fix = "have the kernel write all of its output, or clear the buffer first",
       .sites = {{Origin{}}},
       .notes = {"on a card, a new buffer holds whatever was there before"},
       .cycle = context.machine->now()});
}

}  // namespace kiln::emu::checker
