// The register instructions that work across lanes, and those on predicates.
#include <fmt/core.h>

#include <bit>

#include "emu/units/registers/permutations.h"
#include "emu/units/registers/translator.h"
#include "emu/units/vector/mode.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu {
namespace {

using namespace registers;

MicroOp permutation(Weave weave, unsigned lane, uint64_t half) {
  return {.kind = Kind::permute,
          .variant = static_cast<uint8_t>(weave),
          .lane = static_cast<uint16_t>(lane),
          .scalar = half};
}

void weave(Issue& issue, Bank bank, Weave how) {
  Recorder recorder(issue);
  const isa::OperandName first = how == Weave::interleave ? arg::low : arg::even;
  // Either result may replace a source.
  const Slot held =
      recorder.slot(Bank::internal, bank == Bank::data ? kScratch : kScratchPredicate);
  for (const uint64_t half : {0U, 1U}) {
    MicroOp op = permutation(how, recorder.start(Kind::permute).lane, half);
    op.dst = half == 0 ? held : recorder.named(bank, first.then(1));
    op.a = recorder.named(bank, arg::a);
    op.b = recorder.named(bank, arg::b);
    recorder.add(op);
  }
  recorder.add({.kind = Kind::move, .free = true, .dst = recorder.named(bank, first), .a = held});
}

// `narrow` is the width of the smaller lanes.
void resize(Issue& issue, Bank bank, Weave how, unsigned narrow) {
  Recorder recorder(issue);
  MicroOp op = permutation(how, narrow, issue.operand(arg::half));
  op.dst = recorder.named(bank, arg::dst);
  op.a = recorder.named(bank, arg::src);
  recorder.add(op);
}

void predicate_logic(Issue& issue, Kind kind, vector::Binary operation = {}) {
  Recorder recorder(issue);
  recorder.add({.kind = kind,
                .variant = static_cast<uint8_t>(operation),
                .dst = recorder.predicate(arg::dst),
                .a = recorder.predicate(arg::a),
                .b = recorder.predicate(arg::b),
                .mask = recorder.predicate(arg::mask)});
}

}  // namespace

namespace behaviour {

void vp_set(Issue& issue) {
  Recorder recorder(issue);
  const unsigned lane = element_bytes(issue);
  const uint64_t bytes =
      std::min<uint64_t>(issue.operand(arg::count), kRegisterBytes / lane) * lane;
  // The function's own scalar unit makes these, beside the vector ports.
  recorder.add({.kind = Kind::pattern,
                .variant = static_cast<uint8_t>(issue.operand(arg::step) * lane),
                .free = true,
                .dst = recorder.predicate(arg::dst),
                .scalar = bytes});
}

void vp_from_mask(Issue& issue) {
  Recorder recorder(issue);
  const std::array<uint64_t, 2> mask = {issue.special(isa::SpecialRegister::mask_low),
                                        issue.special(isa::SpecialRegister::mask_high)};
  Register predicate{};
  const auto shift = static_cast<unsigned>(std::countr_zero(element_bytes(issue)));
  for (unsigned i = 0; i < kRegisterBytes; ++i) {
    const unsigned bit = i >> shift;
    predicate[i] = static_cast<std::byte>(bit_field(mask[bit / 64], bit % 64, 1));
  }
  recorder.set_constant(recorder.predicate(arg::dst), predicate);
}

void vp_from_bits(Issue& issue) {
  Recorder recorder(issue);
  const unsigned lane = element_bytes(issue);
  if (issue.operand(arg::group) >= 8 * lane) {
    throw Fault(FindingKind::illegal,
                fmt::format("{} has no group {}", issue.mnemonic(), issue.operand(arg::group)),
                fmt::format("use a group below {}", 8 * lane));
  }
  recorder.add({.kind = Kind::from_bits,
                .dst = recorder.predicate(arg::dst),
                .a = recorder.data(arg::src),
                .place = {.share = static_cast<uint8_t>(lane)},
                .scalar = issue.operand(arg::group) * (kRegisterBytes / lane)});
}

void vp_copy(Issue& issue) {
  Recorder recorder(issue);
  const Slot from = recorder.predicate(arg::src);
  recorder.copy(recorder.predicate(arg::dst), from);
}

void vp_not(Issue& issue) {
  Recorder recorder(issue);
  recorder.add({.kind = Kind::binary,
                .variant = static_cast<uint8_t>(vector::Binary::bit_xor),
                .dst = recorder.predicate(arg::dst),
                .a = recorder.predicate(arg::src),
                .mask = recorder.predicate(arg::mask),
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
  Recorder recorder(issue);
  recorder.add({.kind = Kind::sign_extend,
                .lane = static_cast<uint8_t>(2 * element_bytes(issue)),
                .free = true,
                .dst = recorder.data(arg::dst),
                .a = recorder.data(arg::dst)});
}

void vr_copy(Issue& issue) {
  Recorder recorder(issue);
  const Slot from = recorder.data(arg::src);
  recorder.copy(recorder.data(arg::dst), from);
}

void vr_broadcast(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = permutation(Weave::broadcast, element_bytes(issue), issue.operand(arg::lane));
  op.dst = recorder.data(arg::dst);
  op.a = recorder.data(arg::src);
  op.mask = recorder.predicate(arg::mask);
  op.merge = issue.operand(arg::inactive) != 0;
  recorder.add(op);
}

void vr_index(Issue& issue) {
  Recorder recorder(issue);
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
  recorder.set_constant(recorder.data(arg::dst), values);
}

void vr_reduce(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::reduce);
  const std::array<uint64_t, 3> group_bytes = {kRegisterBytes, kBlockBytes, 2U * op.lane};
  op.dst = recorder.data(arg::dst);
  op.variant = static_cast<uint8_t>(issue.operand(arg::operation));
  op.a = recorder.data(arg::src);
  op.mask = recorder.predicate(arg::mask);
  op.scalar = group_bytes[issue.operand(arg::over)] / op.lane;
  op.mode = vector::mode_for(issue, op.type);
  recorder.add(op);
}

void vr_histogram(Issue& issue) {
  Recorder recorder(issue);
  recorder.add({.kind = Kind::histogram,
                .variant = static_cast<uint8_t>(issue.operand(arg::cumulative)),
                .dst = recorder.data(arg::bins),
                .a = recorder.data(arg::src),
                .c = recorder.data(arg::bins),
                .mask = recorder.predicate(arg::mask),
                .scalar = issue.operand(arg::half) * (kRegisterBytes / 2)});
}

void vr_shuffle(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::shuffle);
  op.dst = recorder.data(arg::dst);
  op.a = recorder.data(arg::src);
  op.b = recorder.data(arg::indices);
  recorder.add(op);
}

void vr_squeeze(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::squeeze);
  op.dst = recorder.data(arg::dst);
  op.a = recorder.data(arg::src);
  op.mask = recorder.predicate(arg::mask);
  if (issue.operand(arg::count) != 0) op.dst2 = recorder.slot(Bank::internal, kSqueezedBytes);
  recorder.add(op);
}

void vr_unsqueeze(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::unsqueeze);
  op.dst = recorder.data(arg::dst);
  op.mask = recorder.predicate(arg::mask);
  recorder.add(op);
}

}  // namespace behaviour
}  // namespace kiln::emu
