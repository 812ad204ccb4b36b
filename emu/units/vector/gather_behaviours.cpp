// Gathers, the scatter and compaction: what they touch depends on data.
#include <fmt/core.h>

#include <cstring>
#include <span>

#include "emu/compute/arithmetic.h"
#include "emu/issue/issue.h"
#include "emu/issue/resolution.h"
#include "emu/memory/memories.h"
#include "emu/units/vector/operands.h"
#include "emu/units/vector/status.h"
#include "isa/support/arithmetic.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

// Moves pieces between a regular stream and the addresses `base` + offset.
struct Indexed {
  std::string mnemonic;
  Stream regular;
  Stream offsets;
  uint64_t base;
  uint64_t ub_bytes;
  bool scatters;
  VectorWork work;

  struct Move {
    uint32_t regular;
    uint32_t offset_at;
    uint32_t offset;
  };

  [[nodiscard]] Payload known() const {
    Payload payload{.work = work};
    offsets.add_accesses(payload.accesses, Access::Mode::read);
    regular.add_accesses(payload.accesses, scatters ? Access::Mode::read : Access::Mode::write);
    return payload;
  }

  [[nodiscard]] std::vector<Move> moves(const std::byte* ub) const {
    std::vector<Move> list;
    for (uint64_t r = 0; r < offsets.lanes.repeats; ++r) {
      offsets.lanes.of(r).for_each_run([&](unsigned lane, unsigned end) {
        for (; lane < end; ++lane) {
          const uint64_t at = offsets.address(r, lane);
          const uint64_t offset = load_element(u32, ub + at, 0);
          check(r * offsets.lanes.width + lane, offset);
          list.push_back({static_cast<uint32_t>(regular.address(r, lane)),
                          static_cast<uint32_t>(at), static_cast<uint32_t>(offset)});
        }
      });
    }
    return list;
  }

  void check(uint64_t index, uint64_t offset) const {
    const bool outside = base + offset + regular.lane_bytes > ub_bytes;
    if (!outside && (base + offset) % regular.lane_bytes == 0) return;
    throw Fault(outside ? FindingKind::bounds : FindingKind::align,
                fmt::format("offset {} of {} is {}, which gives UB {:#x}: {}", index, mnemonic,
                            offset, base + offset,
                            outside ? fmt::format("UB has {} bytes", ub_bytes)
                                    : fmt::format("not a multiple of {}", regular.lane_bytes)),
                "offsets count bytes from the base; write every one that an active lane uses");
  }

  // `payload` has the accesses of known(), then those at the offsets.
  [[nodiscard]] bool meets_regular(const Payload& payload) const {
    Accesses walked;
    regular.add_accesses(walked, Access::Mode::read);
    const auto indexed = std::span(payload.accesses).subspan(known().accesses.size());
    return std::ranges::any_of(indexed, [&](const Access& piece) {
      if (piece.region.end() <= regular.base || piece.region.base >= regular.limit()) return false;
      return std::ranges::any_of(
          walked, [&](const Access& run) { return overlap(run.region, piece.region); });
    });
  }

  Payload operator()(Resolution& start) const {
    std::vector<Move> list = moves(start.memories().at(Space::ub, 0));
    std::vector<uint64_t> addresses;
    addresses.reserve(list.size());
    for (const Move& move : list) addresses.push_back(base + move.offset);
    std::sort(addresses.begin(), addresses.end());
    Payload payload = known();
    const uint64_t bytes = regular.lane_bytes;
    for (size_t i = 0, next = 0; i < addresses.size(); i = next) {
      ++next;
      while (next < addresses.size() && addresses[next] <= addresses[next - 1] + bytes) ++next;
      payload.accesses.push_back(
          {{Space::ub, addresses[i], addresses[next - 1] + bytes - addresses[i]},
           scatters ? Access::Mode::write : Access::Mode::read,
           {regular.type}});
    }
    const auto repeated = std::adjacent_find(addresses.begin(), addresses.end());
    if (scatters && repeated != addresses.end()) {
      start.report({.kind = FindingKind::race,
                    .severity = Severity::warning,
                    .message = fmt::format("two lanes of {} have the offset {}, and either may win",
                                           mnemonic, *repeated - base),
                    .fix = "give each active lane an offset of its own",
                    .sites = {{start.origin()}}});
    }
    if (meets_regular(payload)) {
      Finding warning = overlap_warning(mnemonic);
      warning.sites = {Site{start.origin()}};
      start.report(std::move(warning));
    }
    payload.action = [list = std::move(list), bytes, base = base,
                      scatters = scatters](const Memories& memories) {
      std::byte* ub = memories.at(Space::ub, 0);
      std::vector<std::byte> pieces(list.size() * bytes);
      for (size_t i = 0; i < list.size(); ++i) {
        std::byte* piece = &pieces[i * bytes];
        std::memcpy(piece, ub + (scatters ? list[i].regular : base + list[i].offset), bytes);
        // The footprint is fixed by now. An offset that the checker has varied spoils the piece.
        if (load_element(u32, ub + list[i].offset_at, 0) == list[i].offset) continue;
        for (uint64_t b = 0; b < bytes; ++b) piece[b] = ~piece[b];
      }
      for (size_t i = 0; i < list.size(); ++i) {
        std::memcpy(ub + (scatters ? base + list[i].offset : list[i].regular), &pieces[i * bytes],
                    bytes);
      }
    };
    return payload;
  }
};

void submit_indexed(Issue& issue, const Stream& regular, uint64_t offsets, uint64_t base,
                    bool scatters) {
  const Stream offset_stream = Stream::packed(offsets, u32, regular.lanes);
  const Indexed indexed{
      issue.mnemonic(),
      regular,
      offset_stream,
      base,
      issue.chip().size_of(Space::ub),
      scatters,
      work_of({VectorClass::gather, regular.type, regular.lanes, regular, {offset_stream}})};
  Payload payload = indexed.known();
  payload.resolver = indexed;
  issue.submit(Pipe::v, std::move(payload));
}

void submit_elements(Issue& issue, bool scatters) {
  const uint64_t regular = issue.operand(scatters ? arg::src : arg::dst);
  const uint64_t repeat_stride =
      issue.operand(scatters ? arg::src_repeat_stride : arg::dst_repeat_stride);
  const auto [offsets, base, repeat] = issue.operands(arg::offsets, arg::base, arg::repeat);
  const Type type = bits_type(issue.type());
  require_type(issue, type, {u16, u32});
  const Lanes lanes = Lanes::masked(issue, type, repeat);
  submit_indexed(issue, Stream::strided(regular, type, lanes, 1, repeat_stride), offsets, base,
                 scatters);
}

// vreducev2. In counter mode a repeat is as long as the count says, and its blocks keep going.
struct Compaction {
  Type type;
  uint64_t dst;
  uint64_t src;
  uint64_t bits;
  uint64_t repeats;
  uint64_t count;
  uint64_t block_step;
  uint64_t repeat_step;
  uint64_t bits_step;
  uint64_t pattern;  // 0: the bits are in UB

  // Calls visit(address) for each element that is kept.
  template <class Visit>
  void for_each_kept(const std::byte* ub, Visit visit) const {
    constexpr uint64_t kPatterns[] = {0, 0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};
    const uint64_t size = bytes_of(type);
    for (uint64_t r = 0; r < repeats; ++r) {
      for (uint64_t i = 0; i < count; ++i) {
        const uint64_t byte =
            pattern != 0 ? kPatterns[pattern] : load_element(u8, ub + bits + r * bits_step, i / 8);
        if ((byte >> i % 8 & 1) == 0) continue;
        visit(src + r * repeat_step + i * size / kBlockBytes * block_step + i * size % kBlockBytes);
      }
    }
  }

  [[nodiscard]] Payload known() const {
    const uint64_t bytes = bytes_of(type, count);
    const uint64_t blocks = bytes / kBlockBytes;
    Payload payload;
    const auto add = [&](const Region& region, uint64_t step, Type as) {
      payload.accesses.push_back({region.repeated(repeats, step), Access::Mode::read, {as}});
    };
    add(Region{Space::ub, src, kBlockBytes}.repeated(blocks, block_step), repeat_step, type);
    if (bytes % kBlockBytes != 0) {
      add({Space::ub, src + blocks * block_step, bytes % kBlockBytes}, repeat_step, type);
    }
    if (pattern == 0) add({Space::ub, bits, ceil_div(count, 8)}, bits_step, u8);
    payload.accesses.push_back(
        {{Space::status, status::kKeptCount, 8}, Access::Mode::write, {u64}});
    payload.work = VectorWork{VectorClass::select, type, repeats * ceil_div(bytes, kRepeatBytes)};
    return payload;
  }

  [[nodiscard]] Payload keeping(uint64_t kept) const {
    Payload payload = known();
    payload.accesses.push_back(
        {{Space::ub, dst, bytes_of(type, kept)}, Access::Mode::write, {type}});
    payload.action = [*this, kept](const Memories& memories) {
      std::byte* ub = memories.at(Space::ub, 0);
      std::vector<uint64_t> values;
      for_each_kept(ub, [&](uint64_t at) { values.push_back(load_element(type, ub + at, 0)); });
      store_element(u64, memories.at(Space::status, status::kKeptCount), 0, values.size());
      values.resize(kept);
      for (uint64_t i = 0; i < kept; ++i) store_element(type, ub + dst, i, values[i]);
    };
    return payload;
  }

  [[nodiscard]] uint64_t count_kept(const std::byte* ub) const {
    uint64_t kept = 0;
    for_each_kept(ub, [&](uint64_t) { ++kept; });
    return kept;
  }
};

}  // namespace

void vgather(Issue& issue) { submit_elements(issue, false); }
void vscatter(Issue& issue) { submit_elements(issue, true); }

void vgatherb(Issue& issue) {
  const auto [dst, offsets, base, repeat_stride, block_stride, repeat] =
      issue.operands(arg::dst, arg::offsets, arg::base, arg::dst_repeat_stride,
                     arg::dst_block_stride, arg::repeat);
  // Each lane is a whole block.
  Stream blocks = Stream::strided(dst, u32, Lanes::all(kRepeatBlocks, repeat),
                                  std::max<uint64_t>(block_stride, 1), repeat_stride);
  blocks.lane_bytes = kBlockBytes;
  blocks.block_lanes = 1;
  submit_indexed(issue, blocks, offsets, base, false);
}

void vreducev2(Issue& issue) {
  const auto [dst, src, bits, repeat, block_stride, pattern, repeat_stride, bits_stride] =
      issue.operands(arg::dst, arg::src, arg::bits, arg::repeat, arg::src_block_stride,
                     arg::pattern, arg::src_repeat_stride, arg::bits_repeat_stride);
  const Type type = bits_type(issue.type());
  require_type(issue, type, {u16, u32});
  const Lanes lanes = Lanes::masked(issue, type, 1);
  const uint64_t count = lanes.counted ? lanes.end() : lanes.width;
  constexpr uint64_t kMaxElements = uint64_t{1} << 24;
  if (count * repeat > kMaxElements) {
    throw Fault(FindingKind::bounds,
                fmt::format("{} examines {} elements, far more than UB holds", issue.mnemonic(),
                            count * repeat),
                "in counter mode the mask counts the elements of each repeat");
  }
  const Compaction compaction{type,
                              dst,
                              src,
                              bits,
                              repeat,
                              count,
                              block_stride * kBlockBytes,
                              repeat_stride * kBlockBytes,
                              bits_stride * kBlockBytes,
                              pattern};
  if (pattern != 0)
    return issue.submit(Pipe::v, compaction.keeping(compaction.count_kept(nullptr)));
  require_aligned(issue, "bits", bits, kBlockBytes);
  Payload payload = compaction.known();
  payload.resolver = [compaction](Resolution& start) {
    return compaction.keeping(compaction.count_kept(start.memories().at(Space::ub, 0)));
  };
  issue.submit(Pipe::v, std::move(payload));
}

}  // namespace kiln::emu::behaviour
