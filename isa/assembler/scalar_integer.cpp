// A64 data processing on general registers.
#include <fmt/core.h>

#include <bit>

#include "isa/assembler/scalar.h"
#include "isa/support/arithmetic.h"

namespace kiln::isa::a64 {
namespace {

constexpr uint32_t kSubtract = 1U << 30, kSetsFlags = 1U << 29;
constexpr uint32_t kOrr = 1U << 29, kAnds = 3U << 29, kInvert = 1U << 21;
constexpr uint32_t kMovn = 0x12800000, kMovz = 0x52800000, kMovk = 0x72800000;
constexpr uint32_t kSbfm = 0x13000000, kBfm = 0x33000000, kUbfm = 0x53000000, kExtr = 0x13800000;

// The sf and N bits of a bit-field instruction.
uint32_t sf_n(const Register& r) { return r.kind == 'x' ? 0x80400000 : 0; }

uint32_t shift_fields(const Operands& o, size_t i, const Register& d, uint32_t last_type) {
  const Modifier shift = o.modifier(i);
  if (shift.is_extend || shift.type > last_type)
    o.fail(i, "this kind of shift is not allowed here");
  if (shift.amount >= width_of(d)) o.fail(i, "the shift is outside the range 0..31");
  return shift.type << 22 | shift.amount.value_or(0) << 10;
}

uint32_t add_immediate(const Operands& o, uint32_t base, const Register& d) {
  const int64_t written = o.integer(2);
  uint64_t value = written < 0 ? -static_cast<uint64_t>(written) : static_cast<uint64_t>(written);
  const Modifier shift = o.modifier(3);
  bool high = shift.amount == 12U;
  if (!shift.is_lsl() || (!high && shift.amount > 0U)) o.fail(3, "the shift must be lsl #0 or #12");
  if (!shift.amount && value > 0xfff && value % 0x1000 == 0) {
    value >>= 12;
    high = true;
  }
  if (value > 0xfff) {
    o.fail(2, fmt::format("the constant is {}, outside the range -4095..4095 (which may be shifted "
                          "left by 12); mov it to a register first",
                          written));
  }
  return 0x11000000 | (written < 0 ? base ^ kSubtract : base) | (high ? 1U << 22 : 0) |
         static_cast<uint32_t>(value) << 10 | o.number(1, d.kind, Sp::yes) << 5;
}

uint32_t add_subtract(Operands& o, uint32_t base) {
  o.expect(3, 4);
  const auto is_sp = [&](size_t i) { return o.find_register(i) && o.find_register(i)->is_sp; };
  const auto m = o.find_register(2);
  const Modifier modifier = o.modifier(3);
  const bool extended = is_sp(0) || is_sp(1) || modifier.is_extend;
  const bool may_be_sp = (!m || extended) && (base & kSetsFlags) == 0;
  const Register d = o.general(0, may_be_sp ? Sp::yes : Sp::no);
  if (!m) return sf(d) | add_immediate(o, base, d) | d.number;
  if (!extended) {
    return sf(d) | 0x0b000000 | base | shift_fields(o, 3, d, 2) | o.number(2, d.kind) << 16 |
           o.number(1, d.kind) << 5 | d.number;
  }
  if (!modifier.is_extend && !modifier.is_lsl()) o.fail(3, "with sp, the shift must be lsl");
  if (modifier.amount > 4U) o.fail(3, "the shift is outside the range 0..4");
  const uint32_t option = modifier.is_extend ? modifier.type : d.kind == 'x' ? 3 : 2;
  const char m_kind = d.kind == 'x' && option % 4 == 3 ? 'x' : 'w';
  return sf(d) | 0x0b200000 | base | o.number(2, m_kind) << 16 | option << 13 |
         modifier.amount.value_or(0) << 10 | o.number(1, d.kind, Sp::yes) << 5 | d.number;
}

uint64_t constant_for(const Operands& o, size_t i, const Register& d) {
  if (d.kind == 'x') return static_cast<uint64_t>(o.integer(i));
  return o.field(i, INT32_MIN, UINT32_MAX, "the constant");
}

// N, immr and imms, in place, if the value repeats one rotated run of ones.
std::optional<uint32_t> bitmask_fields(uint64_t value, const Register& d) {
  if (d.kind == 'w') value |= value << 32;
  if (value == 0 || ~value == 0) return std::nullopt;
  unsigned size = 64;
  while (size > 2 && std::rotr(value, static_cast<int>(size / 2)) == value) size /= 2;
  const auto ones = static_cast<unsigned>(std::popcount(value & low_mask(size)));
  for (unsigned rotation = 0; rotation < size; ++rotation) {
    if ((std::rotl(value, static_cast<int>(rotation)) & low_mask(size)) != low_mask(ones)) continue;
    const uint32_t imms = (~(2 * size - 1) & 0x3f) | (ones - 1);
    return (size == 64 ? 1U << 22 : 0) | rotation << 16 | imms << 10;
  }
  return std::nullopt;
}

uint32_t logical(Operands& o, uint32_t base) {
  o.expect(3, 4);
  if (o.find_register(2)) {
    const Register d = o.general(0);
    return sf(d) | 0x0a000000 | base | shift_fields(o, 3, d, 3) | o.number(2, d.kind) << 16 |
           o.number(1, d.kind) << 5 | d.number;
  }
  o.expect(3);
  if ((base & kInvert) != 0 && base != kInvert) o.fail(2, "expected a register");
  const Register d = o.general(0, base == kAnds ? Sp::no : Sp::yes);
  const uint64_t value = constant_for(o, 2, d) ^ (base == kInvert ? low_mask(width_of(d)) : 0);
  const auto fields = bitmask_fields(value, d);
  if (!fields) {
    o.fail(2, "the constant is not a repeated run of ones; mov it to a register first");
  }
  return sf(d) | 0x12000000 | (base & kAnds) | *fields | o.number(1, d.kind) << 5 | d.number;
}

uint32_t move_wide(Operands& o, uint32_t base) {
  o.expect(2, 3);
  const Register d = o.general(0);
  const Modifier shift = o.modifier(2);
  const uint32_t amount = shift.amount.value_or(0);
  if (!shift.is_lsl() || amount % 16 != 0 || amount >= width_of(d)) {
    o.fail(2, "the shift must be lsl by a multiple of 16 within the register");
  }
  return sf(d) | base | amount / 16 << 21 | o.field(1, 0, 0xffff, "the constant") << 5 | d.number;
}

// movz or movn, then a movk for each 16 bits that are still wrong.
Words wide_moves(uint64_t value, const Register& d, bool inverted) {
  Words words;
  const uint32_t blank = inverted ? 0xffff : 0;
  const uint32_t first = sf(d) | (inverted ? kMovn : kMovz) | d.number;
  for (uint32_t half = 0; half < width_of(d) / 16; ++half) {
    const auto bits = static_cast<uint32_t>(bit_field(value, half * 16, 16));
    if (bits == blank) continue;
    words.push_back(half << 21 | (words.empty() ? first | (bits ^ blank) << 5
                                                : sf(d) | kMovk | bits << 5 | d.number));
  }
  return words.empty() ? Words{first} : words;
}

uint32_t move(Operands& o, uint32_t) {
  o.expect(2);
  const bool to_sp = o.find_register(0) && o.find_register(0)->is_sp;
  if (const auto source = o.find_register(1)) {
    const Sp sp = to_sp || source->is_sp ? Sp::yes : Sp::no;
    const Register d = o.general(0, sp);
    const uint32_t m = o.number(1, d.kind, sp);
    return sf(d) | (sp == Sp::yes ? 0x11000000 | m << 5 : 0x2a0003e0 | m << 16) | d.number;
  }
  const Register d = o.general(0, to_sp ? Sp::yes : Sp::no);
  const uint64_t value = constant_for(o, 1, d);
  const Words plain = wide_moves(value, d, false), inverted = wide_moves(value, d, true);
  o.prefix = inverted.size() < plain.size() ? inverted : plain;
  const auto fields = bitmask_fields(value, d);
  if (to_sp && !fields) o.fail(1, "mov this constant to another register first");
  if (to_sp || (o.prefix.size() > 1 && fields && d.number != 31)) {
    o.prefix = {sf(d) | 0x320003e0 | *fields | d.number};
  }
  const uint32_t last = o.prefix.back();
  o.prefix.pop_back();
  return last;
}

uint32_t address_of(Operands& o, uint32_t base) {
  o.expect(2);
  const uint64_t pages = (static_cast<uint64_t>(o.integer(1)) >> 12) - (o.scope().pc() >> 12);
  const uint32_t field =
      base >> 31 == 0 ? o.target(1, 21, 1)
                      : o.scaled(1, static_cast<int64_t>(pages), 21, 1, "the distance in pages");
  return base | (field & 3) << 29 | field >> 2 << 5 | o.number(0, 'x');
}

uint32_t two_registers(const Operands& o) {
  const Register d = o.general(0);
  return sf(d) | o.number(1, d.kind) << 5 | d.number;
}

uint32_t three_registers(Operands& o, uint32_t base) {
  o.expect(3);
  return base | two_registers(o) | o.number(2, o.general(0).kind) << 16;
}

uint32_t unary(Operands& o, uint32_t base) {
  o.expect(2);
  return base | two_registers(o);
}

uint32_t reverse(Operands& o, uint32_t base) {
  return unary(o, base) | (o.general(0).kind == 'x' ? 1U << 10 : 0);
}

uint32_t reverse_words(Operands& o, uint32_t base) { return unary(o, base) | o.number(0, 'x'); }

uint32_t multiply(Operands& o, uint32_t base) {
  o.expect(4);
  const char kind = o.general(0).kind;
  return base | two_registers(o) | o.number(2, kind) << 16 | o.number(3, kind) << 10;
}

uint32_t multiply_long(Operands& o, uint32_t base) {
  o.expect(4);
  return base | o.number(0, 'x') | o.number(1, 'w') << 5 | o.number(2, 'w') << 16 |
         o.number(3, 'x') << 10;
}

uint32_t multiply_high(Operands& o, uint32_t base) {
  return three_registers(o, base) | o.number(0, 'x');
}

uint32_t bit_move(const Operands& o, uint32_t base, uint32_t immr, uint32_t imms) {
  return base | sf_n(o.general(0)) | two_registers(o) | immr << 16 | imms << 10;
}

uint32_t bit_position(const Operands& o, size_t i) {
  return o.field(i, 0, width_of(o.general(0)) - 1, "the bit position");
}

uint32_t bit_field_move(Operands& o, uint32_t base) {
  o.expect(4);
  return bit_move(o, base, bit_position(o, 2), bit_position(o, 3));
}

uint32_t bit_extract(Operands& o, uint32_t base) {
  o.expect(4);
  const uint32_t low = bit_position(o, 2);
  return bit_move(o, base, low, low + o.field(3, 1, width_of(o.general(0)) - low, "the width") - 1);
}

uint32_t bit_insert(Operands& o, uint32_t base) {
  o.expect(4);
  const uint32_t low = bit_position(o, 2), width = width_of(o.general(0));
  return bit_move(o, base, (width - low) % width, o.field(3, 1, width - low, "the width") - 1);
}

uint32_t extract(Operands& o, uint32_t base) {
  o.expect(4);
  return bit_move(o, base, o.number(2, o.general(0).kind), bit_position(o, 3));
}

// `type` is lsl, lsr, asr or ror, as 0 to 3.
uint32_t shift(Operands& o, uint32_t type) {
  o.expect(3);
  if (o.find_register(2)) return three_registers(o, 0x1ac02000 | type << 10);
  const Register d = o.general(0);
  const uint32_t top = width_of(d) - 1, amount = o.field(2, 0, top, "the shift");
  if (type == 0) return bit_move(o, kUbfm, -amount & top, top - amount);
  if (type == 3) return bit_move(o, kExtr, o.number(1, d.kind), amount);
  return bit_move(o, type == 1 ? kUbfm : kSbfm, amount, top);
}

uint32_t sign_extension(Operands& o, uint32_t bits) {
  o.expect(2);
  const Register d = o.any(0, bits == 32 ? "x" : "xw");
  return kSbfm | sf_n(d) | (bits - 1) << 10 | o.number(1, 'w') << 5 | d.number;
}

// Writing the W half clears the rest, so an X destination gives the same word.
uint32_t zero_extension(Operands& o, uint32_t bits) {
  o.expect(2);
  const uint32_t n = o.number(1, 'w');
  return (bits == 32 ? 0x2a0003e0 | n << 16 : kUbfm | (bits - 1) << 10 | n << 5) |
         o.general(0).number;
}

uint32_t select(Operands& o, uint32_t base) {
  o.expect(4);
  return base | two_registers(o) | o.number(2, o.general(0).kind) << 16 | o.condition(3) << 12;
}

uint32_t select_one(Operands& o, uint32_t base) {
  o.expect(3);
  if (o.condition(2) >= 14) o.fail(2, "the condition cannot be al or nv here");
  return base | two_registers(o) | o.general(1).number << 16 | (o.condition(2) ^ 1) << 12;
}

uint32_t compare_if(Operands& o, uint32_t base) {
  o.expect(4);
  const Register n = o.general(0);
  const uint32_t second = o.find_register(1) ? o.number(1, n.kind) << 16
                                             : o.field(1, 0, 31, "the constant") << 16 | 1U << 11;
  return sf(n) | base | second | o.condition(3) << 12 | n.number << 5 |
         o.field(2, 0, 15, "the flags");
}

// clang-format off
constexpr Form kIntegerForms[] = {
    {"add", add_subtract, 0},                {"adds", add_subtract, kSetsFlags},
    {"sub", add_subtract, kSubtract},        {"subs", add_subtract, kSubtract | kSetsFlags},
    {"cmn", add_subtract, kSetsFlags, 0},    {"cmp", add_subtract, kSubtract | kSetsFlags, 0},
    {"neg", add_subtract, kSubtract, 1},     {"negs", add_subtract, kSubtract | kSetsFlags, 1},
    {"adc", three_registers, 0x1a000000},    {"adcs", three_registers, 0x3a000000},
    {"sbc", three_registers, 0x5a000000},    {"sbcs", three_registers, 0x7a000000},
    {"ngc", three_registers, 0x5a000000, 1}, {"ngcs", three_registers, 0x7a000000, 1},
    {"and", logical, 0},                     {"bic", logical, kInvert},
    {"orr", logical, kOrr},                  {"orn", logical, kOrr | kInvert},
    {"eor", logical, 2U << 29},              {"eon", logical, 2U << 29 | kInvert},
    {"ands", logical, kAnds},                {"bics", logical, kAnds | kInvert},
    {"tst", logical, kAnds, 0},              {"mvn", logical, kOrr | kInvert, 1},
    {"mov", move, 0},                        {"movz", move_wide, kMovz},
    {"movn", move_wide, kMovn},              {"movk", move_wide, kMovk},
    {"adr", address_of, 0x10000000},         {"adrp", address_of, 0x90000000},
    {"udiv", three_registers, 0x1ac00800},   {"sdiv", three_registers, 0x1ac00c00},
    {"madd", multiply, 0x1b000000},          {"msub", multiply, 0x1b008000},
    {"mul", multiply, 0x1b000000, 3},        {"mneg", multiply, 0x1b008000, 3},
    {"smaddl", multiply_long, 0x9b200000},   {"smsubl", multiply_long, 0x9b208000},
    {"umaddl", multiply_long, 0x9ba00000},   {"umsubl", multiply_long, 0x9ba08000},
    {"smull", multiply_long, 0x9b200000, 3}, {"smnegl", multiply_long, 0x9b208000, 3},
    {"umull", multiply_long, 0x9ba00000, 3}, {"umnegl", multiply_long, 0x9ba08000, 3},
    {"smulh", multiply_high, 0x9b407c00},    {"umulh", multiply_high, 0x9bc07c00},
    {"lsl", shift, 0}, {"lsr", shift, 1},    {"asr", shift, 2}, {"ror", shift, 3},
    {"lslv", three_registers, 0x1ac02000},   {"lsrv", three_registers, 0x1ac02400},
    {"asrv", three_registers, 0x1ac02800},   {"rorv", three_registers, 0x1ac02c00},
    {"sbfm", bit_field_move, kSbfm},         {"ubfm", bit_field_move, kUbfm},
    {"bfm", bit_field_move, kBfm},           {"extr", extract, kExtr},
    {"sbfx", bit_extract, kSbfm},            {"sbfiz", bit_insert, kSbfm},
    {"ubfx", bit_extract, kUbfm},            {"ubfiz", bit_insert, kUbfm},
    {"bfxil", bit_extract, kBfm},            {"bfi", bit_insert, kBfm},
    {"sxtb", sign_extension, 8},             {"uxtb", zero_extension, 8},
    {"sxth", sign_extension, 16},            {"uxth", zero_extension, 16},
    {"sxtw", sign_extension, 32},            {"uxtw", zero_extension, 32},
    {"rbit", unary, 0x5ac00000},             {"rev16", unary, 0x5ac00400},
    {"rev", reverse, 0x5ac00800},            {"rev32", reverse_words, 0x5ac00800},
    {"clz", unary, 0x5ac01000},              {"cls", unary, 0x5ac01400},
    {"csel", select, 0x1a800000},            {"csinc", select, 0x1a800400},
    {"csinv", select, 0x5a800000},           {"csneg", select, 0x5a800400},
    {"cinc", select_one, 0x1a800400},        {"cset", select_one, 0x1a800400, 1},
    {"cinv", select_one, 0x5a800000},        {"csetm", select_one, 0x5a800000, 1},
    {"cneg", select_one, 0x5a800400},
    {"ccmn", compare_if, 0x3a400000},        {"ccmp", compare_if, 0x7a400000},
};
// clang-format on

}  // namespace

std::span<const Form> integer_forms() { return kIntegerForms; }

}  // namespace kiln::isa::a64
