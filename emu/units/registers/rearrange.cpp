// The register instructions that work across lanes, and those on predicates.
#include <fmt/core.h>

#include <bit>

#include "emu/units/registers/permutations.h"
#include "emu/units/registers/translator.h"
#include "emu/units/vector/mode.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu::registers {
namespace {

MicroOp permutation(Weave weave, unsigned lane, uint64_t half) {
  return {.kind = Kind::permute,
          .variant = static_cast<uint8_t>(weave),
          .lane = static_cast<uint16_t>(lane),
          .scalar = half};
}

void weave(Issue& issue, Bank bank, Weave how) {
  Translator translator(issue);
  const isa::OperandName first = how == Weave::interleave ? arg::low : arg::even;
  // Either result may replace a source.
  const Slot held =
      translator.slot(Bank::internal, bank == Bank::data ? kScratch : kScratchPredicate);
  for (const uint64_t half : {0U, 1U}) {
    MicroOp op = permutation(how, translator.start(Kind::permute).lane, half);
    op.dst = half == 0 ? held : translator.named(bank, first.then(1));
    op.a = translator.named(bank, arg::a);
    op.b = translator.named(bank, arg::b);
    translator.add(op);
  }
  translator.add(
      {.kind = Kind::move, .free = true, .dst = translator.named(bank, first), .a = held});
}

// `narrow` is the width of the smaller lanes.
void resize(Issue& issue, Bank bank, Weave how, unsigned narrow) {
  Translator translator(issue);
  MicroOp op = permutation(how, narrow, issue.operand(arg::half));
  op.dst = translator.named(bank, arg::dst);
  op.a = translator.named(bank, arg::src);
  translator.add(op);
}

void predicate_logic(Issue& issue, Kind kind, vector::Binary operation = {}) {
  Translator translator(issue);
  translator.add({.kind = kind,
                  .variant = static_cast<uint8_t>(operation),
                  .dst = translator.predicate(arg::dst),
                  .a = translator.predicate(arg::a),
                  .b = translator.predicate(arg::b),
                  .mask = translator.predicate(arg::mask)});
}

}  // namespace

namespace row {

void vp_set(Issue& issue) {
  Translator translator(issue);
  const unsigned lane = element_bytes(issue);
  const uint64_t bytes =
      std::min<uint64_t>(issue.operand(arg::count), kRegisterBytes / lane) * lane;
  // The function's own scalar unit makes these, beside the vector ports.
  translator.add({.kind = Kind::pattern,
                  .variant = static_cast<uint8_t>(issue.operand(arg::step) * lane),
                  .free = true,
                  .dst = translator.predicate(arg::dst),
                  .scalar = bytes});
}

void vp_from_mask(Issue& issue) {
  Translator translator(issue);
  const std::array<uint64_t, 2> mask = {issue.special(isa::SpecialRegister::mask_low),
                                        issue.special(isa::SpecialRegister::mask_high)};
  Register predicate{};
  const auto shift = static_cast<unsigned>(std::countr_zero(element_bytes(issue)));
  for (unsigned i = 0; i < kRegisterBytes; ++i) {
    const unsigned bit = i >> shift;
    predicate[i] = static_cast<std::byte>(bit_field(mask[bit / 64], bit % 64, 1));
  }
  translator.set_constant(translator.predicate(arg::dst), predicate);
}

void vp_from_bits(Issue& issue) {
  Translator translator(issue);
  const unsigned lane = element_bytes(issue);
  if (issue.operand(arg::group) >= 8 * lane) {
    throw Fault(FindingKind::illegal,
                fmt::format("{} has no group {}", issue.mnemonic(), issue.operand(arg::group)),
                fmt::format("use a group below {}", 8 * lane));
  }
  translator.add({.kind = Kind::from_bits,
                  .dst = translator.predicate(arg::dst),
                  .a = translator.data(arg::src),
                  .place = {.share = static_cast<uint8_t>(lane)},
                  .scalar = issue.operand(arg::group) * (kRegisterBytes / lane)});
}

void vp_copy(Issue& issue) {
  Translator translator(issue);
  const Slot from = translator.predicate(arg::src);
  translator.copy(translator.predicate(arg::dst), from);
}

void vp_not(Issue& issue) {
  Translator translator(issue);
  translator.add({.kind = Kind::binary,
                  .variant = static_cast<uint8_t>(vector::Binary::bit_xor),
                  .dst = translator.predicate(arg::dst),
                  .a = translator.predicate(arg::src),
                  .mask = translator.predicate(arg::mask),
                  .scalar = 1});
}

void vp_and(Issue& issue) { predicate_logic(issue, Kind::binary, vector::Binary::bit_and); }
void vp_or(Issue& issue) { predicate_logic(issue, Kind::binary, vector::Binary::bit_or); }
void vp_xor(Issue& issue) { predicate_logic(issue, Kind::binary, vector::Binary::bit_xor); }
void vp_select(Issue& issue) { predicate_logic(issue, Kind::select); }
void vp_pack(Issue& issue) { resize(issue, Bank::predicate, Weave::pack, 1); }
void vp_unpack(Issue& issue) { resize(issue, Bank::predicate, Weave::unpack, 1); }
void vp_interleave(Issue& issue) { weave(issue, Bank::predicate, Weave::interleave); }
void vp_deinterleave(Issue& issue) { weave(issue, Bank::predicate, Weave::deinterleave); }
void vr_interleave(Issue& issue) { weave(issue, Bank::data, Weave::interleave); }
void vr_deinterleave(Issue& issue) { weave(issue, Bank::data, Weave::deinterleave); }
void vr_pack(Issue& issue) { resize(issue, Bank::data, Weave::pack, element_bytes(issue) / 2); }

void vr_unpack(Issue& issue) {
  resize(issue, Bank::data, Weave::unpack, element_bytes(issue));
  if (is_unsigned(issue.type())) return;
  Translator translator(issue);
  translator.add({.kind = Kind::sign_extend,
                  .lane = static_cast<uint8_t>(2 * element_bytes(issue)),
                  .free = true,
                  .dst = translator.data(arg::dst),
                  .a = translator.data(arg::dst)});
}

void vr_copy(Issue& issue) {
  Translator translator(issue);
  const Slot from = translator.data(arg::src);
  translator.copy(translator.data(arg::dst), from);
}

void vr_broadcast(Issue& issue) {
  Translator translator(issue);
  MicroOp op = permutation(Weave::broadcast, element_bytes(issue), issue.operand(arg::lane));
  op.dst = translator.data(arg::dst);
  op.a = translator.data(arg::src);
  op.mask = translator.predicate(arg::mask);
  op.merge = issue.operand(arg::inactive) != 0;
  translator.add(op);
}

void vr_index(Issue& issue) {
  Translator translator(issue);
  const Type type = issue.type();
  const uint64_t start = issue.number(arg::start, type);
  const unsigned lanes = kRegisterBytes / element_bytes(issue);
  Register values{};
  for (unsigned i = 0; i < lanes; ++i) {
    const uint64_t bits =
        is_integer(type) ? start + i : encode_number(type, decode_number(type, start) + i);
    store_element(type, values.data(), issue.operand(arg::order) == 0 ? i : lanes - 1 - i,
                  bits & low_mask(bits_of(type)));
  }
  translator.set_constant(translator.data(arg::dst), values);
}

void vr_reduce(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::reduce);
  const std::array<uint64_t, 3> group_bytes = {kRegisterBytes, kBlockBytes, 2U * op.lane};
  op.dst = translator.data(arg::dst);
  op.variant = static_cast<uint8_t>(issue.operand(arg::operation));
  op.a = translator.data(arg::src);
  op.mask = translator.predicate(arg::mask);
  op.scalar = group_bytes[issue.operand(arg::over)] / op.lane;
  op.mode = vector::mode_for(issue, op.type);
  translator.add(op);
}

void vr_histogram(Issue& issue) {
  Translator translator(issue);
  translator.add({.kind = Kind::histogram,
                  .variant = static_cast<uint8_t>(issue.operand(arg::cumulative)),
                  .dst = translator.data(arg::bins),
                  .a = translator.data(arg::src),
                  .c = translator.data(arg::bins),
                  .mask = translator.predicate(arg::mask),
                  .scalar = issue.operand(arg::half) * (kRegisterBytes / 2)});
}

void vr_shuffle(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::shuffle);
  op.dst = translator.data(arg::dst);
  op.a = translator.data(arg::src);
  op.b = translator.data(arg::indices);
  translator.add(op);
}

void vr_squeeze(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::squeeze);
  op.dst = translator.data(arg::dst);
  op.a = translator.data(arg::src);
  op.mask = translator.predicate(arg::mask);
  if (issue.operand(arg::count) != 0) op.dst2 = translator.slot(Bank::internal, kSqueezedBytes);
  translator.add(op);
}

void vr_unsqueeze(Issue& issue) {
  Translator translator(issue);
  MicroOp op = translator.start(Kind::unsqueeze);
  op.dst = translator.data(arg::dst);
  op.mask = translator.predicate(arg::mask);
  translator.add(op);
}

}  // namespace row
}  // namespace kiln::emu::registers
