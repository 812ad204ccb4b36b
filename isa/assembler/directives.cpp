// Directives for symbols, sections and data.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "isa/assembler/diagnostics.h"
#include "isa/assembler/lexer.h"
#include "isa/assembler/pass.h"
#include "isa/numbers/numbers.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"

namespace kiln::isa {
namespace {

constexpr int64_t kMaxSpace = int64_t{1} << 30;
constexpr int64_t kMaxAlignmentBits = 16;

void expect(const Statement& s, size_t min, size_t max, std::string_view usage) {
  if (s.operands.size() >= min && s.operands.size() <= max) return;
  throw SyntaxError{s.operands.size() > max ? s.operands[max] : s.head,
                    fmt::format("write {} {}", s.name, usage)};
}

std::string_view low_bytes(const uint64_t& bits, size_t count) {
  return {reinterpret_cast<const char*>(&bits), count};
}

std::optional<char> fill_byte(const Pass& pass, const Statement& s) {
  if (s.operands.size() < 2 || s.operands[1].empty()) return std::nullopt;
  return static_cast<char>(evaluate_in_range(s.operands[1], pass, -128, 255, "the fill byte"));
}

// An item that cannot be evaluated yet still takes its room.
template <class Evaluate>
void emit_items(Pass& pass, const Statement& s, size_t bytes, Evaluate evaluate_item) {
  for (size_t i = 0; i < s.operands.size(); ++i) {
    try {
      const uint64_t bits = evaluate_item(s.operands[i]);
      pass.emit_data(low_bytes(bits, bytes));
    } catch (const SyntaxError&) {
      pass.emit_data(std::string(1, '\0'), bytes * (s.operands.size() - i));
      throw;
    }
  }
}

template <unsigned kBits>
void integers(Pass& pass, const Statement& s) {
  emit_items(pass, s, kBits / 8, [&](std::string_view text) {
    const auto max = static_cast<int64_t>(low_mask(std::min(kBits, 63U)));
    const int64_t min = kBits == 64 ? INT64_MIN : -(max / 2) - 1;
    return static_cast<uint64_t>(evaluate_in_range(text, pass, min, max, "the value"));
  });
}

// Type::none stands for double.
template <Type kType>
void reals(Pass& pass, const Statement& s) {
  emit_items(pass, s, kType == Type::none ? 8 : bytes_of(kType), [&](std::string_view text) {
    const double value = evaluate(text, pass).as_real();
    return kType == Type::none ? std::bit_cast<uint64_t>(value) : encode_number(kType, value);
  });
}

template <size_t kTerminators>
void strings(Pass& pass, const Statement& s) {
  for (const std::string_view text : s.operands) {
    pass.emit_data(parse_string(text) + std::string(kTerminators, '\0'));
  }
}

void instruction_words(Pass& pass, const Statement& s) {
  for (const std::string_view text : s.operands) {
    pass.emit_code(
        {static_cast<uint32_t>(evaluate_in_range(text, pass, INT32_MIN, UINT32_MAX, "the word"))});
  }
}

void space(Pass& pass, const Statement& s) {
  expect(s, 1, 2, "BYTES[, FILL]");
  const char fill = fill_byte(pass, s).value_or('\0');
  pass.emit_data({&fill, 1}, static_cast<uint64_t>(
                                 evaluate_in_range(s.operands[0], pass, 0, kMaxSpace, "the size")));
}

void fill(Pass& pass, const Statement& s) {
  expect(s, 1, 3, "COUNT[, SIZE[, VALUE]]");
  const int64_t count = evaluate_in_range(s.operands[0], pass, 0, kMaxSpace, "the count");
  const int64_t size =
      s.operands.size() > 1 ? evaluate_in_range(s.operands[1], pass, 0, 8, "the size") : 1;
  // As in GNU as, the value has 32 bits.
  const uint64_t bits = s.operands.size() > 2
                            ? static_cast<uint32_t>(evaluate_in_range(
                                  s.operands[2], pass, INT32_MIN, UINT32_MAX, "the value"))
                            : 0;
  pass.emit_data(low_bytes(bits, static_cast<size_t>(size)), static_cast<uint64_t>(count));
}

void origin(Pass& pass, const Statement& s) {
  expect(s, 1, 2, "OFFSET[, FILL]");
  const Section& section = pass.section();
  auto offset = static_cast<uint64_t>(evaluate_integer(s.operands[0], pass));
  if (offset >= section.address) offset -= section.address;  // it was written from `.` or a label
  if (offset < section.bytes) {
    throw SyntaxError{s.operands[0],
                      fmt::format(".org cannot go back from offset {}", section.bytes)};
  }
  const char fill = fill_byte(pass, s).value_or('\0');
  pass.emit_data({&fill, 1}, offset - section.bytes);
}

void align_to_power(Pass& pass, const Statement& s) {
  expect(s, 1, 2, "POWER[, FILL]");
  const int64_t power = evaluate_in_range(s.operands[0], pass, 0, kMaxAlignmentBits,
                                          "the power of two (.balign takes bytes)");
  pass.align(uint64_t{1} << power, fill_byte(pass, s));
}

void align_to_bytes(Pass& pass, const Statement& s) {
  expect(s, 1, 2, "BYTES[, FILL]");
  const auto bytes = static_cast<uint64_t>(
      evaluate_in_range(s.operands[0], pass, 1, 1 << kMaxAlignmentBits, "the alignment"));
  if (!std::has_single_bit(bytes))
    throw SyntaxError{s.operands[0], "the alignment must be a power of two"};
  pass.align(bytes, fill_byte(pass, s));
}

void section(Pass& pass, const Statement& s) {
  expect(s, 1, 4, "NAME");
  const auto index = pass.find_section(s.operands[0]);
  if (!index) {
    std::string names;
    for (const Section& known : pass.program().sections) names += " " + known.name;
    throw SyntaxError{s.operands[0],
                      "unknown section " + in_quotes(s.operands[0]) + "; use one of" + names};
  }
  if (s.name == ".pushsection") pass.push_section();
  pass.enter_section(*index);
}

void assign(Pass& pass, const Statement& s) {
  expect(s, 2, 2, "NAME, VALUE");
  pass.define_constant(s.operands[0], evaluate(s.operands[1], pass), s.name == ".equiv");
}

void alias(Pass& pass, const Statement& s) {
  if (s.operands.size() != 2 || s.head.data() != s.operands[0].data()) {
    throw SyntaxError{s.head, "write NAME .req REGISTER"};
  }
  const auto target = pass.find_register(s.operands[1]);
  if (!target) throw SyntaxError{s.operands[1], in_quotes(s.operands[1]) + " is not a register"};
  pass.define_alias(s.operands[0], *target);
}

void remove_aliases(Pass& pass, const Statement& s) {
  for (const std::string_view name : s.operands) pass.remove_alias(name);
}

void global(Pass& pass, const Statement& s) {
  for (const std::string_view name : s.operands) pass.mark_global(name);
}

void symbol_type(Pass& pass, const Statement& s) {
  expect(s, 2, 2, "NAME, %function");
  if (lower_case(s.operands[1]).find("func") != std::string::npos)
    pass.mark_function(s.operands[0]);
}

void symbol_size(Pass& pass, const Statement& s) {
  expect(s, 2, 2, "NAME, BYTES");
  pass.set_size(s.operands[0], static_cast<uint64_t>(evaluate_in_range(s.operands[1], pass, 0,
                                                                       kMaxSpace, "the size")));
}

struct Directive {
  std::string_view names;
  void (*run)(Pass&, const Statement&);
};

const Directive kDirectives[] = {
    {".equ .set .equiv", assign},
    {".req", alias},
    {".unreq", remove_aliases},
    {".global .globl", global},
    {".type", symbol_type},
    {".size", symbol_size},
    {".kernel", declare_kernel},
    {".tile", declare_tile},
    {".byte", integers<8>},
    {".hword .short .2byte", integers<16>},
    {".word .long .int .4byte", integers<32>},
    {".quad .xword .dword .8byte", integers<64>},
    {".float16", reals<Type::f16>},
    {".bfloat16", reals<Type::bf16>},
    {".float .single", reals<Type::f32>},
    {".double", reals<Type::none>},
    {".ascii", strings<0>},
    {".asciz .string", strings<1>},
    {".inst", instruction_words},
    {".space .skip .zero", space},
    {".fill", fill},
    {".org", origin},
    {".align .p2align", align_to_power},
    {".balign", align_to_bytes},
    {".ltorg .pool", [](Pass& pass, const Statement&) { pass.emit_literals(); }},
    {".section .pushsection", section},
    {".popsection", [](Pass& pass, const Statement& s) { pass.pop_section(s.head); }},
    {".previous", [](Pass& pass, const Statement&) { pass.previous_section(); }},
    // These say nothing that an image of one file needs.
    {".arch .cpu .file .ident .local .hidden", [](Pass&, const Statement&) {}},
};

const std::map<std::string_view, const Directive*>& directives() {
  static const auto table = [] {
    std::map<std::string_view, const Directive*> all;
    for (const Directive& directive : kDirectives) {
      for (const std::string_view name : split(directive.names, ' ')) all[name] = &directive;
    }
    return all;
  }();
  return table;
}

}  // namespace

bool run_directive(Pass& pass, const Statement& statement) {
  if (const auto found = directives().find(statement.name); found != directives().end()) {
    found->second->run(pass, statement);
    return true;
  }
  const auto index = pass.find_section(statement.name);
  if (!index || statement.name != pass.program().sections[*index].name) return false;
  expect(statement, 0, 0, "with no operands");
  pass.enter_section(*index);
  return true;
}

std::vector<std::string_view> directive_names() {
  std::vector<std::string_view> names = {".text", ".rodata", ".data", ".bss"};
  for (const auto& [name, directive] : directives()) names.push_back(name);
  return names;
}

}  // namespace kiln::isa
