// The instructions that move data between registers and UB, and the barrier that orders them.
#include <fmt/core.h>

#include <bit>

#include "emu/units/registers/translator.h"

namespace kiln::emu::registers {
namespace {

constexpr unsigned kBlock = kBlockBytes;

[[noreturn]] void refuse_address(const Issue& issue, uint64_t address, unsigned alignment) {
  if (const uint64_t size = issue.chip().size_of(Space::ub); address > size) {
    throw Fault(
        FindingKind::bounds,
        fmt::format("{} is at UB[{:#x}], but UB has {} bytes", issue.mnemonic(), address, size),
        "correct the address");
  }
  throw Fault(FindingKind::align,
              fmt::format("{} is at UB[{:#x}], which is not a multiple of {}", issue.mnemonic(),
                          address, alignment),
              "align the address, or use the unaligned form");
}

// `alignment` is a power of two.
uint32_t ub_address(const Issue& issue, unsigned alignment) {
  const uint64_t address = issue.operand(issue.has(arg::address) ? arg::address : arg::base);
  // A loop's last load may start at the very end, if nothing uses it.
  if (address > issue.chip().size_of(Space::ub) || (address & (alignment - 1)) != 0) {
    refuse_address(issue, address, alignment);
  }
  return static_cast<uint32_t>(address);
}

struct Spread {
  unsigned lane;
  unsigned width;
  unsigned step;
  unsigned alignment = kBlock;
  unsigned share = 1;
};

MicroOp transfer(const Issue& issue, Kind kind, Slot reg, const Spread& spread) {
  if (spread.width == 0 || spread.lane > kBlock) {
    throw Fault(FindingKind::illegal, fmt::format("{} has no such spread", issue.mnemonic()),
                "name the type of the lanes in the register");
  }
  MicroOp op{.kind = kind, .lane = static_cast<uint16_t>(spread.lane), .moved = reg};
  (kind == Kind::load ? op.dst : op.a) = reg;
  op.place = {.address = ub_address(issue, spread.alignment),
              .step = spread.step,
              .lanes = kRegisterBytes >> std::countr_zero(spread.lane),
              .width = static_cast<uint8_t>(spread.width),
              .share = static_cast<uint8_t>(spread.share)};
  return op;
}

MicroOp first_bytes(const Issue& issue, Kind kind, Slot reg, uint64_t bytes, unsigned alignment) {
  MicroOp op = transfer(issue, kind, reg, {1, 1, 1, alignment});
  op.place.lanes = static_cast<uint32_t>(bytes);
  return op;
}

void pair(Issue& issue, Kind kind) {
  Translator translator(issue);
  const unsigned bytes = element_bytes(issue);
  for (const unsigned which : {0U, 1U}) {
    MicroOp op =
        transfer(issue, kind, translator.data(arg::even.then(which)), {bytes, bytes, 2 * bytes});
    op.place.address += which * bytes;
    translator.add(op);
  }
}

void blocks(Issue& issue, Kind kind) {
  Translator translator(issue);
  const auto step = static_cast<unsigned>(issue.operand(arg::stride) * kBlock);
  MicroOp op = transfer(issue, kind, translator.data(kind == Kind::load ? arg::dst : arg::src),
                        {kBlock, kBlock, step});
  op.mask = translator.predicate(arg::mask);
  translator.add(op);
}

void indexed(Issue& issue, Kind kind, const Spread& spread, isa::OperandName indices,
             unsigned index_bytes) {
  Translator translator(issue);
  MicroOp op =
      transfer(issue, kind, translator.data(kind == Kind::load ? arg::dst : arg::src), spread);
  op.place.index_bytes = static_cast<uint8_t>(index_bytes);
  op.b = translator.data(indices);
  op.mask = translator.predicate(arg::mask);
  translator.add(op);
}

void indexed_elements(Issue& issue, Kind kind) {
  const unsigned bytes = element_bytes(issue);
  const unsigned index_bytes = element_bytes(issue, 1);
  indexed(issue, kind, {std::max(bytes, index_bytes), bytes, bytes, bytes}, arg::indices,
          index_bytes);
}

// Notes whether the store leaves a partial block in its unaligned-access register.
void hold_tail(Translator& translator, MicroOp& op, bool partial) {
  op.moved = translator.named(Bank::unaligned, arg::carry);
  Origin origin = translator.origin();
  origin.pipe = Pipe::v;
  translator.state(op.moved).pending = partial ? std::optional(origin) : std::nullopt;
}

bool ends_mid_block(const MicroOp& op) { return (op.place.address + op.place.lanes) % kBlock != 0; }

// AR outlives a function, so its first use reads it in.
Slot current_ar(Translator& translator) {
  const Slot ar = translator.slot(Bank::internal, kAr);
  if (!translator.state(ar).written) {
    translator.add({.kind = Kind::load,
                    .free = true,
                    .dst = ar,
                    .place = {.address = kArStatusOffset, .lanes = 8, .space = Space::status}});
  }
  return ar;
}

}  // namespace

namespace row {

void vf_barrier(Issue& issue) {
  // scalar_accesses.h sees to the last two orders.
  constexpr std::array<uint8_t, 6> kOrders = {
      kStoreLoad, kLoadStore, kStoreStore, kStoreLoad | kLoadStore | kStoreStore, 0, 0};
  Translator(issue).add({.kind = Kind::barrier, .variant = kOrders[issue.operand(arg::order)]});
}

void vload(Issue& issue) {
  Translator translator(issue);
  const unsigned n = element_bytes(issue);
  const std::array<Spread, 8> spreads = {{{n, n, n},
                                          {n, n, 0, n},
                                          {n, n, n, kBlock, 2},
                                          {n, n, 2 * n},
                                          {2 * n, n, n},
                                          {4 * n, n, n},
                                          {kBlock, kBlock, 0},
                                          {n, n, n, std::min(8 * n, kBlock), kBlock / n}}};
  translator.add(
      transfer(issue, Kind::load, translator.data(arg::dst), spreads[issue.operand(arg::spread)]));
}

void vload_pair(Issue& issue) { pair(issue, Kind::load); }
void vload_blocks(Issue& issue) { blocks(issue, Kind::load); }
void vload_gather(Issue& issue) { indexed_elements(issue, Kind::load); }
void vload_gather_blocks(Issue& issue) {
  indexed(issue, Kind::load, {kBlock, kBlock, 1}, arg::offsets, 4);
}

void vload_prime(Issue& issue) {
  Translator translator(issue);
  ub_address(issue, 1);
  translator.state(translator.named(Bank::unaligned, arg::carry)).written = true;
}

void vload_unaligned(Issue& issue) {
  Translator translator(issue);
  const MicroOp op = first_bytes(issue, Kind::load, translator.data(arg::dst), kRegisterBytes, 1);
  if (!translator.state(translator.named(Bank::unaligned, arg::carry)).written &&
      ends_mid_block(op)) {
    translator.report(
        {.kind = FindingKind::uninit,
         .message = "this unaligned load takes its first bytes from a register that was not primed",
         .fix = "put `vload.prime` before it; in Ascend C, LoadUnAlignPre",
         .sites = {{translator.origin()}}});
  }
  translator.add(op);
}

void vload_mask(Issue& issue) {
  Translator translator(issue);
  const uint8_t share = issue.operand(arg::spread) == 1 ? 2 : 1;
  const uint32_t step = issue.operand(arg::spread) == 2 ? 2 : 1;
  const Slot bits = translator.slot(Bank::internal, kScratch);
  MicroOp op = first_bytes(issue, Kind::load, bits, kBlock * step / share, kBlock / share);
  op.moved = translator.predicate(arg::dst);
  translator.add(op);
  translator.add({.kind = Kind::from_bits,
                  .free = true,
                  .dst = op.moved,
                  .a = bits,
                  .place = {.step = step, .share = share}});
}

void vstore(Issue& issue) {
  Translator translator(issue);
  const unsigned n = element_bytes(issue);
  const std::array<Spread, 4> spreads = {
      {{n, n, n}, {n, n, n, n}, {n, n / 2, n / 2}, {n, n / 4, n / 4}}};
  MicroOp op =
      transfer(issue, Kind::store, translator.data(arg::src), spreads[issue.operand(arg::spread)]);
  if (issue.operand(arg::spread) == 1) {
    op.place.lanes = 1;
  } else {
    op.mask = translator.predicate(arg::mask);
  }
  translator.add(op);
}

void vstore_pair(Issue& issue) { pair(issue, Kind::store); }
void vstore_blocks(Issue& issue) { blocks(issue, Kind::store); }
void vstore_scatter(Issue& issue) { indexed_elements(issue, Kind::store); }

void vstore_unaligned(Issue& issue) {
  Translator translator(issue);
  MicroOp op =
      first_bytes(issue, Kind::store, translator.data(arg::src), issue.operand(arg::bytes), 1);
  if (op.place.lanes == 0) return;
  hold_tail(translator, op, ends_mid_block(op));
  translator.add(op);
}

void vstore_append(Issue& issue) {
  Translator translator(issue);
  MicroOp op = first_bytes(issue, Kind::append, translator.data(arg::src), kRegisterBytes, 1);
  op.b = translator.slot(Bank::internal, kSqueezedBytes);
  if (!translator.state(op.b).written) {
    throw Fault(FindingKind::illegal, "no squeeze has counted the bytes that this is to append",
                "put `vr.squeeze` with count=1 before it; in Ascend C, Squeeze with STORE_REG");
  }
  op.c = current_ar(translator);
  if (issue.operand(arg::advance) != 0) op.dst = op.c;
  hold_tail(translator, op, true);
  translator.add(op);
}

void vstore_flush(Issue& issue) {
  Translator translator(issue);
  translator.state(translator.named(Bank::unaligned, arg::carry)).pending.reset();
}

void vstore_mask(Issue& issue) {
  Translator translator(issue);
  const auto step = static_cast<uint8_t>(issue.operand(arg::step));
  if (step == 3) throw Fault(FindingKind::illegal, "vstore.mask has step 3", "use 1, 2 or 4");
  const Slot bits = translator.slot(Bank::internal, kScratch);
  const Slot source = translator.predicate(arg::src);
  translator.add({.kind = Kind::to_bits, .variant = step, .free = true, .dst = bits, .a = source});
  const bool unaligned = issue.given(arg::carry);
  MicroOp op = first_bytes(issue, Kind::store, bits, kBlock / step, unaligned ? 1 : kBlock / step);
  op.variant = 1;
  op.moved = source;
  if (unaligned) hold_tail(translator, op, ends_mid_block(op));
  translator.add(op);
}

void vstore_ar(Issue& issue) {
  Translator translator(issue);
  translator.add(first_bytes(issue, Kind::store, current_ar(translator), 4, 4));
}

void vr_clear_ar(Issue& issue) {
  Translator translator(issue);
  translator.set_constant(translator.slot(Bank::internal, kAr), {});
}

}  // namespace row
}  // namespace kiln::emu::registers
