// The register instructions that work across lanes, and those on predicates.
#include <fmt/core.h>

#include "emu/units/registers/recorder.h"
#include "emu/units/vector/mode.h"
#include "isa/support/arithmetic.h"
#include "isa/table/special_registers.h"

namespace kiln::emu {
namespace {

using namespace registers;

// Names a table that the instructions of a function share.
enum Table : uint8_t { kPattern, kInterleave, kDeinterleave, kPack, kUnpack, kBroadcast };

// `source(i)` gives the lane of a then b that lane i takes, or -1 for zero.
template <class Source>
MicroOp permutation(Recorder& recorder, Table table, unsigned lane, uint64_t half, Source source) {
  const auto make = [&] {
    Permutation from{};
    const auto width = static_cast<int>(lane);
    for (int byte = 0; byte < int{kRegisterBytes}; ++byte) {
      const int taken = source(byte / width, int{kRegisterBytes} / width, static_cast<int>(half));
      from[static_cast<size_t>(byte)] =
          static_cast<int16_t>(taken < 0 ? -1 : taken * width + byte % width);
    }
    return from;
  };
  MicroOp op{.kind = Kind::permute, .lane = static_cast<uint8_t>(lane)};
  op.scalar =
      recorder.shared(recorder.recording().function.permutations, {table, lane, half}, make);
  return op;
}

void weave(Issue& issue, Bank bank, Table table) {
  Recorder recorder(issue);
  const auto source = [table](int i, int lanes, int half) {
    return table == kInterleave ? i % 2 * lanes + (half * lanes + i) / 2 : 2 * i + half;
  };
  // Either result may replace a source.
  const Slot held =
      recorder.slot(Bank::internal, bank == Bank::data ? kScratch : kScratchPredicate);
  for (const uint64_t half : {0U, 1U}) {
    MicroOp op = permutation(recorder, table, recorder.start(Kind::permute).lane, half, source);
    op.dst = half == 0 ? held : recorder.named(bank, 1);
    op.a = recorder.named(bank, 2);
    op.b = recorder.named(bank, 3);
    recorder.add(op);
  }
  recorder.copy(recorder.named(bank, 0), held);
}

// `narrow` is the width of the smaller lanes.
void resize(Issue& issue, Bank bank, Table table, unsigned narrow) {
  Recorder recorder(issue);
  const auto source = [table](int i, int lanes, int half) {
    if (table == kUnpack) return i % 2 != 0 ? -1 : (half * lanes + i) / 2;
    return 2 * i / lanes == half ? 2 * i % lanes : -1;
  };
  MicroOp op = permutation(recorder, table, narrow, issue.operand(2), source);
  op.dst = recorder.named(bank, 0);
  op.a = recorder.named(bank, 1);
  recorder.add(op);
}

void predicate_logic(Issue& issue, Kind kind, vector::Binary operation = {}) {
  Recorder recorder(issue);
  recorder.add({.kind = kind,
                .variant = static_cast<uint8_t>(operation),
                .dst = recorder.predicate(0),
                .a = recorder.predicate(1),
                .b = recorder.predicate(2),
                .mask = recorder.predicate(3)});
}

unsigned element_bytes(const Issue& issue) { return static_cast<unsigned>(bytes_of(issue.type())); }

}  // namespace

namespace behaviour {

void vp_set(Issue& issue) {
  Recorder recorder(issue);
  const unsigned lane = element_bytes(issue);
  const uint64_t bytes = std::min<uint64_t>(issue.operand(1), kRegisterBytes / lane) * lane;
  const uint64_t step = issue.operand(2) * lane;
  const auto make = [&] {
    Register pattern{};
    for (uint64_t i = 0; i < bytes; i += step) pattern[i] = std::byte{1};
    return pattern;
  };
  const uint64_t table =
      recorder.shared(recorder.recording().function.constants, {kPattern, bytes, step}, make);
  // The function's own scalar unit makes these, beside the vector ports.
  recorder.add(
      {.kind = Kind::constant, .free = true, .dst = recorder.predicate(0), .scalar = table});
}

void vp_from_mask(Issue& issue) {
  Recorder recorder(issue);
  const std::array<uint64_t, 2> mask = {issue.special(isa::SpecialRegister::mask_low),
                                        issue.special(isa::SpecialRegister::mask_high)};
  Register predicate{};
  for (unsigned i = 0; i < kRegisterBytes; ++i) {
    const unsigned bit = i / element_bytes(issue);
    predicate[i] = static_cast<std::byte>(bit_field(mask[bit / 64], bit % 64, 1));
  }
  recorder.set_constant(recorder.predicate(0), predicate);
}

void vp_from_bits(Issue& issue) {
  Recorder recorder(issue);
  const unsigned lane = element_bytes(issue);
  if (issue.operand(2) >= 8 * lane) {
    throw Fault(FindingKind::illegal,
                fmt::format("{} has no group {}", issue.mnemonic(), issue.operand(2)),
                fmt::format("use a group below {}", 8 * lane));
  }
  recorder.add({.kind = Kind::from_bits,
                .dst = recorder.predicate(0),
                .a = recorder.data(1),
                .place = {.share = static_cast<uint8_t>(lane)},
                .scalar = issue.operand(2) * (kRegisterBytes / lane)});
}

void vp_copy(Issue& issue) {
  Recorder recorder(issue);
  const Slot from = recorder.predicate(1);
  recorder.copy(recorder.predicate(0), from);
}

void vp_not(Issue& issue) {
  Recorder recorder(issue);
  recorder.add({.kind = Kind::binary,
                .variant = static_cast<uint8_t>(vector::Binary::bit_xor),
                .dst = recorder.predicate(0),
                .a = recorder.predicate(1),
                .mask = recorder.predicate(2),
                .scalar = 1});
}

void vp_and(Issue& issue) { predicate_logic(issue, Kind::binary, vector::Binary::bit_and); }
void vp_or(Issue& issue) { predicate_logic(issue, Kind::binary, vector::Binary::bit_or); }
void vp_xor(Issue& issue) { predicate_logic(issue, Kind::binary, vector::Binary::bit_xor); }
void vp_select(Issue& issue) { predicate_logic(issue, Kind::select); }
void vp_pack(Issue& issue) { resize(issue, Bank::predicate, kPack, 1); }
void vp_unpack(Issue& issue) { resize(issue, Bank::predicate, kUnpack, 1); }
void vp_interleave(Issue& issue) { weave(issue, Bank::predicate, kInterleave); }
void vp_deinterleave(Issue& issue) { weave(issue, Bank::predicate, kDeinterleave); }
void vr_interleave(Issue& issue) { weave(issue, Bank::data, kInterleave); }
void vr_deinterleave(Issue& issue) { weave(issue, Bank::data, kDeinterleave); }
void vr_pack(Issue& issue) { resize(issue, Bank::data, kPack, element_bytes(issue) / 2); }

void vr_unpack(Issue& issue) {
  resize(issue, Bank::data, kUnpack, element_bytes(issue));
  if (is_unsigned(issue.type())) return;
  Recorder recorder(issue);
  recorder.add({.kind = Kind::sign_extend,
                .lane = static_cast<uint8_t>(2 * element_bytes(issue)),
                .free = true,
                .dst = recorder.data(0),
                .a = recorder.data(0)});
}

void vr_copy(Issue& issue) {
  Recorder recorder(issue);
  const Slot from = recorder.data(1);
  recorder.copy(recorder.data(0), from);
}

void vr_broadcast(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = permutation(recorder, kBroadcast, element_bytes(issue), issue.operand(3),
                           [](int, int lanes, int highest) { return highest * (lanes - 1); });
  op.dst = recorder.data(0);
  op.a = recorder.data(1);
  op.mask = recorder.predicate(2);
  op.merge = issue.operand(4) != 0;
  recorder.add(op);
}

void vr_index(Issue& issue) {
  Recorder recorder(issue);
  const Type type = issue.type();
  const uint64_t start = issue.number(1, type);
  const unsigned lanes = kRegisterBytes / element_bytes(issue);
  Register values{};
  for (unsigned i = 0; i < lanes; ++i) {
    const uint64_t bits =
        is_integer(type) ? start + i : encode_number(type, decode_number(type, start) + i);
    store_element(type, values.data(), issue.operand(2) == 0 ? i : lanes - 1 - i,
                  bits & low_mask(bits_of(type)));
  }
  recorder.set_constant(recorder.data(0), values);
}

void vr_reduce(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::reduce);
  const std::array<uint64_t, 3> group_bytes = {kRegisterBytes, kBlockBytes, 2U * op.lane};
  op.dst = recorder.data(0);
  op.variant = static_cast<uint8_t>(issue.operand(1));
  op.a = recorder.data(2);
  op.mask = recorder.predicate(3);
  op.scalar = group_bytes[issue.operand(4)] / op.lane;
  op.mode = vector::mode_for(issue, op.type);
  recorder.add(op);
}

void vr_histogram(Issue& issue) {
  Recorder recorder(issue);
  recorder.add({.kind = Kind::histogram,
                .variant = static_cast<uint8_t>(issue.operand(4)),
                .dst = recorder.data(0),
                .a = recorder.data(1),
                .c = recorder.data(0),
                .mask = recorder.predicate(2),
                .scalar = issue.operand(3) * (kRegisterBytes / 2)});
}

void vr_shuffle(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::shuffle);
  op.dst = recorder.data(0);
  op.a = recorder.data(1);
  op.b = recorder.data(2);
  recorder.add(op);
}

void vr_squeeze(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::squeeze);
  op.dst = recorder.data(0);
  op.a = recorder.data(1);
  op.mask = recorder.predicate(2);
  if (issue.operand(3) != 0) op.dst2 = recorder.slot(Bank::internal, kSqueezedBytes);
  recorder.add(op);
}

void vr_unsqueeze(Issue& issue) {
  Recorder recorder(issue);
  MicroOp op = recorder.start(Kind::unsqueeze);
  op.dst = recorder.data(0);
  op.mask = recorder.predicate(1);
  recorder.add(op);
}

}  // namespace behaviour
}  // namespace kiln::emu
