// A64 loads and stores.
#include <fmt/core.h>

#include "isa/assembler/lexer.h"
#include "isa/assembler/scalar.h"
#include "isa/support/text.h"

namespace kiln::isa::a64 {
namespace {

// A form's base says what it moves. Without kSized, the register's kind gives the size.
constexpr uint32_t kLoad = 1U << 22, kSigned = 1U << 23, kVector = 1U << 26;
constexpr uint32_t kSized = 1, kUnscaled = 2;
constexpr uint32_t kByte = kSized, kHalf = kSized | 1U << 30, kWord = kSized | 2U << 30;

struct Address {
  enum class Mode : uint8_t { offset, pre_index, post_index };

  Operands parts;  // base, then an offset or an index, then its extension
  uint32_t base = 0;
  Mode mode = Mode::offset;

  [[nodiscard]] int64_t offset() const {
    parts.expect(1, 2);
    return parts.size() == 2 ? parts.integer(1) : 0;
  }
};

Address parse_address(const Operands& o, size_t i) {
  o.expect(i + 1, i + 2);
  std::string_view text = o.text(i);
  const bool pre = text.ends_with('!'), post = o.size() > i + 1;
  if (pre) text = trim(text.substr(0, text.size() - 1));
  if (!text.starts_with('[') || !text.ends_with(']')) {
    o.fail(i, "expected an address such as [x0], [x0, #8] or [x0, x1, lsl #3]");
  }
  auto parts = split_operands(text.substr(1, text.size() - 2));
  if (post && (pre || parts.size() != 1)) o.fail(i + 1, "post-indexing is written [x0], #8");
  if (pre && parts.size() != 2) o.fail(i, "pre-indexing is written [x0, #8]!");
  if (post) parts.push_back(o.text(i + 1));
  Address address{Operands(text, std::move(parts), o.scope())};
  address.parts.expect(1, 3);
  address.base = address.parts.number(0, 'x', Sp::yes);
  if (pre || post) address.mode = pre ? Address::Mode::pre_index : Address::Mode::post_index;
  return address;
}

uint32_t log_bytes(char kind) {
  return kind == 'x'   ? 3
         : kind == 'w' ? 2
                       : static_cast<uint32_t>(std::string_view("bhsdq").find(kind));
}

uint32_t literal(const Operands& o, uint32_t form) {
  o.expect(2);
  const bool signed_word = form == (kWord | kSigned);
  if (form != kLoad && !signed_word) o.fail(1, "expected an address in brackets");
  const Register t = o.any(0, signed_word ? "x" : "xwsdq");
  const uint32_t size = signed_word ? 2 : log_bytes(t.kind) - 2;
  const uint32_t word = 0x18000000 | size << 30 | (t.is_general() ? 0 : kVector) | t.number;
  if (!o.text(1).starts_with('=')) return word | o.target(1, 19) << 5;
  if (t.kind == 'q') o.fail(0, "a literal has at most 64 bits");
  const uint64_t address = o.scope().store_literal(o.text(1).substr(1), size == 1 ? 8 : 4);
  return word | o.scaled(1, static_cast<int64_t>(address - o.scope().pc()), 19, 4,
                         "the distance to the literal pool (.ltorg places one)")
                    << 5;
}

uint32_t index_fields(const Operands& parts, uint32_t scale) {
  const Modifier extend = parts.modifier(2);
  const uint32_t option = extend.is_lsl() ? 3 : extend.type;
  if (!extend.is_lsl() && (!extend.is_extend || (option != 2 && option < 6))) {
    parts.fail(2, "an index takes lsl, uxtw, sxtw or sxtx");
  }
  if (extend.amount > 0U && extend.amount != scale) {
    parts.fail(2, fmt::format("the shift must be 0 or {} for this size", scale));
  }
  return 0x00200800 | parts.number(1, option % 2 == 1 ? 'x' : 'w') << 16 | option << 13 |
         (extend.amount == scale ? 1U << 12 : 0);
}

uint32_t single(Operands& o, uint32_t form) {
  if (!o.text(1).starts_with('[')) return literal(o, form);
  const bool sized = (form & kSized) != 0, is_signed = (form & kSigned) != 0;
  const Register t = o.any(0, !sized ? "xwbhsdq" : !is_signed ? "w" : form >> 30 == 2 ? "x" : "xw");
  const uint32_t scale = sized ? form >> 30 : log_bytes(t.kind);
  const Address address = parse_address(o, 1);
  const Operands& parts = address.parts;
  uint32_t word =
      0x38000000 | scale % 4 << 30 | (form & (kLoad | kSigned)) | address.base << 5 | t.number;
  if (is_signed && t.kind == 'w') word |= kLoad;
  if (!t.is_general()) word |= kVector | (t.kind == 'q' ? kSigned : 0);

  const bool unscaled = (form & kUnscaled) != 0;
  if (address.mode != Address::Mode::offset) {
    if (unscaled) o.fail(1, "this instruction cannot write its address back");
    word |= address.mode == Address::Mode::pre_index ? 0xc00U : 0x400U;
  } else if (!unscaled) {
    if (parts.size() > 1 && parts.find_register(1)) return word | index_fields(parts, scale);
    const int64_t offset = address.offset(), bytes = int64_t{1} << scale;
    if (offset >= 0 && offset % bytes == 0 && offset / bytes < 4096) {
      return word | 1U << 24 | static_cast<uint32_t>(offset / bytes) << 10;
    }
    if (offset < -256 || offset > 255) {
      parts.fail(1, fmt::format("the offset is {}; it must be in -256..255, or a multiple of {} "
                                "in 0..{}",
                                offset, bytes, 4095 * bytes));
    }
  }
  return word | parts.scaled(1, address.offset(), 9, 1, "the offset") << 12;
}

// Bit 30 of the base marks ldpsw; bit 24 is clear for the non-temporal forms.
uint32_t pair(Operands& o, uint32_t base) {
  const bool signed_words = (base >> 30) != 0;
  const Register t = o.any(0, signed_words ? "x" : "xwsdq");
  const uint32_t scale = signed_words ? 2 : log_bytes(t.kind);
  const Address address = parse_address(o, 2);
  uint32_t word = base | o.number(1, t.kind) << 10 | address.base << 5 | t.number;
  if (!signed_words) word |= t.is_general() ? sf(t) : kVector | (scale - 2) << 30;
  if (address.mode != Address::Mode::offset) {
    if ((base & 1U << 24) == 0) o.fail(2, "this instruction cannot write its address back");
    word ^= address.mode == Address::Mode::pre_index ? 1U << 23 : 3U << 23;
  }
  return word | address.parts.scaled(1, address.offset(), 7, 1 << scale, "the offset") << 15;
}

// The data register is operand `i`. A base whose size is 2 takes W or X.
uint32_t ordered_access(const Operands& o, size_t i, uint32_t base) {
  o.expect(i + 2);
  const Register t = o.any(i, base >> 31 == 1 ? "xw" : "w");
  const Address address = parse_address(o, i + 1);
  if (address.mode != Address::Mode::offset || address.offset() != 0) {
    o.fail(i + 1, "this instruction takes only a base register");
  }
  return base | sf(t) >> 1 | address.base << 5 | t.number;
}

uint32_t ordered(Operands& o, uint32_t base) { return ordered_access(o, 0, base); }

uint32_t store_exclusive(Operands& o, uint32_t base) {
  return ordered_access(o, 1, base) | o.number(0, 'w') << 16;
}

// clang-format off
constexpr Form kMemoryForms[] = {
    {"str", single, 0},                 {"stur", single, kUnscaled},
    {"strb", single, kByte},            {"sturb", single, kByte | kUnscaled},
    {"strh", single, kHalf},            {"sturh", single, kHalf | kUnscaled},
    {"ldr", single, kLoad},             {"ldur", single, kLoad | kUnscaled},
    {"ldrb", single, kByte | kLoad},    {"ldurb", single, kByte | kLoad | kUnscaled},
    {"ldrh", single, kHalf | kLoad},    {"ldurh", single, kHalf | kLoad | kUnscaled},
    {"ldrsb", single, kByte | kSigned}, {"ldursb", single, kByte | kSigned | kUnscaled},
    {"ldrsh", single, kHalf | kSigned}, {"ldursh", single, kHalf | kSigned | kUnscaled},
    {"ldrsw", single, kWord | kSigned}, {"ldursw", single, kWord | kSigned | kUnscaled},
    {"stp", pair, 0x29000000},  {"ldp", pair, 0x29400000},  {"ldpsw", pair, 0x69400000},
    {"stnp", pair, 0x28000000}, {"ldnp", pair, 0x28400000},
    {"ldar", ordered, 0x88dffc00},  {"ldarb", ordered, 0x08dffc00},  {"ldarh", ordered, 0x48dffc00},
    {"stlr", ordered, 0x889ffc00},  {"stlrb", ordered, 0x089ffc00},  {"stlrh", ordered, 0x489ffc00},
    {"ldxr", ordered, 0x885f7c00},  {"ldxrb", ordered, 0x085f7c00},  {"ldxrh", ordered, 0x485f7c00},
    {"ldaxr", ordered, 0x885ffc00},
    {"stxr", store_exclusive, 0x88007c00},  {"stlxr", store_exclusive, 0x8800fc00},
    {"stxrb", store_exclusive, 0x08007c00}, {"stxrh", store_exclusive, 0x48007c00},
};
// clang-format on

}  // namespace

std::span<const Form> memory_forms() { return kMemoryForms; }

}  // namespace kiln::isa::a64
