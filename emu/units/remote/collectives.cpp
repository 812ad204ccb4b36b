// The collective engine. The n-th collective of an AIV meets the n-th of the same AIV on every
// other device. Each device pulls what it needs, between barriers of all devices: the first says
// that every source is ready, the last that none is still being read.
#include <fmt/core.h>

#include <cstring>

#include "emu/compute/arithmetic.h"
#include "emu/issue/issue.h"
#include "emu/issue/resolution.h"
#include "emu/model/options.h"
#include "emu/units/remote/remote.h"
#include "isa/support/arithmetic.h"
#include "isa/table/remote.names.h"

namespace kiln::emu::behaviour {
namespace {

struct Collective {
  std::string mnemonic;
  Origin origin;
  Type type = Type::none;
  uint64_t dst = 0;
  uint64_t src = 0;
  uint64_t count = 0;
  uint64_t option = 0;  // the root, or the operation

  [[nodiscard]] uint64_t bytes(uint64_t elements) const { return bytes_of(type, elements); }
  [[nodiscard]] std::string text() const {
    return fmt::format("{} of {} elements (root or operation {})", mnemonic, count, option);
  }
};

using History = std::vector<Collective>;  // of one core, in this block
using Ranks = std::vector<Collective>;    // one collective, on each device
using Phase = Payload (*)(const Ranks&, unsigned rank);

// Called past the first barrier, when every device has issued its part.
Ranks meet(const Resolution& start, size_t turn) {
  const unsigned per_device = start.chip().cores_per_device();
  const unsigned devices = start.options().devices;
  Ranks ranks;
  for (unsigned device = 0; device < devices; ++device) {
    const auto peer = static_cast<CoreId>(device * per_device + start.origin().core % per_device);
    const auto* history = start.state_on<History>(peer);
    if (history != nullptr && turn < history->size()) ranks.push_back((*history)[turn]);
  }
  if (ranks.size() != devices) {
    throw Fault(FindingKind::illegal, "the devices' collectives are out of step",
                "issue the same collectives in the same order and kernel on every device");
  }
  for (const Collective& other : ranks) {
    if (other.text() == ranks[0].text()) continue;
    Fault fault(FindingKind::illegal,
                fmt::format("mismatched collectives: device 0 issues {}, and device {} {}",
                            ranks[0].text(), &other - ranks.data(), other.text()),
                "issue the same collectives in the same order on every device");
    fault.sites = {{ranks[0].origin, "on device 0"}, {other.origin, "on the other device"}};
    throw Fault(fault);
  }
  return ranks;
}

struct Move {
  uint64_t to;
  uint64_t from;
  uint64_t bytes;
};

Payload copies(Type type, std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& move) { return move.bytes == 0 || move.to == move.from; });
  Payload payload{.work = TransferWork{}};
  for (const Move& move : moves) {
    payload.accesses.push_back({{Space::gm, move.from, move.bytes}, Access::Mode::read, {type}});
    payload.accesses.push_back({{Space::gm, move.to, move.bytes}, Access::Mode::write, {type}});
  }
  payload.action = [moves](const Memories& memories) {
    for (const Move& move : moves) {
      std::memmove(memories.at(Space::gm, move.to), memories.at(Space::gm, move.from), move.bytes);
    }
  };
  return payload;
}

// Reduces `count` elements from `first` of every source, into `to`.
Payload reduction(const Ranks& ranks, uint64_t to, uint64_t first, uint64_t count) {
  const Collective& any = ranks[0];
  const Type type = any.type;
  Payload payload{.work = TransferWork{}};
  if (count == 0) return payload;
  std::vector<uint64_t> sources;
  for (const Collective& rank : ranks) {
    sources.push_back(rank.src + any.bytes(first));
    payload.accesses.push_back(
        {{Space::gm, sources.back(), any.bytes(count)}, Access::Mode::read, {type}});
  }
  payload.accesses.push_back({{Space::gm, to, any.bytes(count)}, Access::Mode::write, {type}});
  const auto operation =
      std::array{vector::Binary::add, vector::Binary::max, vector::Binary::min}[any.option];
  payload.action = [=](const Memories& memories) {
    const std::byte* lowest = memories.at(Space::gm, sources[0]);
    std::vector<std::byte> result(lowest, lowest + bytes_of(type, count));
    for (const uint64_t source : std::span(sources).subspan(1)) {
      vector::binary(operation, type, result.data(), result.data(), memories.at(Space::gm, source),
                     count);
    }
    std::ranges::copy(result, memories.at(Space::gm, to));
  };
  return payload;
}

Payload broadcast(const Ranks& ranks, unsigned rank) {
  const Collective& own = ranks[rank];
  return copies(own.type, {{own.dst, ranks[own.option].src, own.bytes(own.count)}});
}

Payload all_gather(const Ranks& ranks, unsigned rank) {
  const Collective& own = ranks[rank];
  const uint64_t bytes = own.bytes(own.count);
  std::vector<Move> moves;
  for (const Collective& peer : ranks)
    moves.push_back({own.dst + moves.size() * bytes, peer.src, bytes});
  return copies(own.type, moves);
}

Payload reduce_scatter(const Ranks& ranks, unsigned rank) {
  return reduction(ranks, ranks[rank].dst, rank * ranks[rank].count, ranks[rank].count);
}

// Where the slice of an all-reduce that `rank` reduces starts.
uint64_t slice_start(const Ranks& ranks, size_t rank) {
  return std::min(ranks[0].count, ceil_div(ranks[0].count, ranks.size()) * rank);
}

Payload reduce_own_slice(const Ranks& ranks, unsigned rank) {
  const uint64_t first = slice_start(ranks, rank);
  return reduction(ranks, ranks[rank].dst + ranks[rank].bytes(first), first,
                   slice_start(ranks, rank + 1) - first);
}

Payload gather_slices(const Ranks& ranks, unsigned rank) {
  const Collective& own = ranks[rank];
  std::vector<Move> moves;
  for (size_t peer = 0; peer < ranks.size(); ++peer) {
    const uint64_t offset = own.bytes(slice_start(ranks, peer));
    moves.push_back({own.dst + offset, ranks[peer].dst + offset,
                     own.bytes(slice_start(ranks, peer + 1)) - offset});
  }
  return copies(own.type, moves);
}

void require_aiv(const Issue& issue) {
  if (kind_of(issue.core()) == CoreKind::aiv) return;
  throw Fault(FindingKind::unsupported, fmt::format("an AIC cannot issue {}", issue.mnemonic()),
              "signal an AIV of a mixed kernel, and issue it there");
}

void start(Issue& issue, uint64_t option, std::initializer_list<Phase> phases) {
  require_aiv(issue);
  auto& history = issue.state<History>();
  const size_t turn = history.size();
  history.push_back({issue.mnemonic(), issue.origin(), issue.type(), issue.operand(arg::dst),
                     issue.operand(arg::src), issue.operand(arg::count), option});
  const auto barrier = [&] {
    issue.submit_unchecked(kCollectivePipe, CrossSet{kAllDevicesMode, kCollectiveCounter});
    issue.submit_unchecked(kCollectivePipe, CrossWait{kCollectiveCounter});
  };
  barrier();
  for (const Phase phase : phases) {
    const auto resolve = [=](Resolution& start) {
      return phase(meet(start, turn), start.chip().device_of(start.origin().core));
    };
    issue.submit_unchecked(kCollectivePipe, Payload{.resolver = resolve});
    barrier();
  }
}

}  // namespace

void collective_broadcast(Issue& issue) {
  start(issue, checked_rank(issue, issue.operand(arg::root)), {broadcast});
}
void collective_all_gather(Issue& issue) { start(issue, 0, {all_gather}); }
void collective_reduce_scatter(Issue& issue) {
  start(issue, issue.operand(arg::operation), {reduce_scatter});
}
void collective_all_reduce(Issue& issue) {
  start(issue, issue.operand(arg::operation), {reduce_own_slice, gather_slices});
}

void collective_wait(Issue& issue) {
  require_aiv(issue);
  const EventFlag done{kCollectivePipe, Pipe::s, 0};
  issue.submit_unchecked(kCollectivePipe, SetFlag{done});
  issue.submit_unchecked(Pipe::s, WaitFlag{done});
}

}  // namespace kiln::emu::behaviour
