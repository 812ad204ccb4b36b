#include "tools/compiler/builtins.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "isa/support/text.h"
#include "isa/table/encoding.h"
#include "isa/table/special_registers.h"

namespace kiln::compiler {
namespace {

using isa::OperandKind;

constexpr size_t kNoResult = isa::kMaxOperands;

constexpr const char* kSupport = R"(
#define KILN_BUILTIN inline __attribute__((always_inline, nodebug))
#ifdef __CCE_AICORE__
#define KILN_ASM(...) [[clang::nomerge]] asm volatile(__VA_ARGS__ : "memory")
#else
#define KILN_ASM(...) __builtin_trap()
#endif

namespace kiln::detail {

template <class T>
KILN_BUILTIN uint64_t raw(T value) {
  if constexpr (__is_pointer(T) || __is_integral(T) || __is_enum(T)) {
    return (uint64_t)value;
  } else if constexpr (__is_same(T, decltype(nullptr))) {
    return 0;
  } else if constexpr (sizeof(T) == 1) {
    return __builtin_bit_cast(uint8_t, value);
  } else if constexpr (sizeof(T) == 2) {
    return __builtin_bit_cast(uint16_t, value);
  } else if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(uint32_t, value);
  } else {
    return __builtin_bit_cast(uint64_t, value);
  }
}

template <Type kFirst = Type::none, Type kSecond = Type::none, Type kThird = Type::none>
struct Suffix {
  static constexpr uint32_t bits = uint32_t(kFirst) | uint32_t(kSecond) << 5 | uint32_t(kThird) << 10;
};

constexpr bool among(uint32_t suffix, const char16_t* legal) {
  while (*legal != 0 && *legal != suffix) ++legal;
  return *legal != 0;
}

}  // namespace kiln::detail
)";

std::string enumeration(std::string_view name, const std::vector<std::string_view>& values) {
  std::string text = fmt::format("enum class {} : uint8_t {{", name);
  for (const std::string_view value : values) text += fmt::format(" {},", value);
  return text + " };\n";
}

// The compiler prints an operand as a register's name or a number of at most 24 bits. These
// assembler macros turn that text into a slot, and into a literal word where one is needed.
std::string assembler_macros() {
  std::string text = fmt::format(".set .Lkiln_absent, {}\n", isa::slot::kAbsent);
  for (uint32_t i = 0; i < 31; ++i) {
    text += fmt::format(".set .Lkiln_x{}, {}\n", i, isa::slot::kXRegister + i);
  }
  for (uint32_t code = isa::slot::kSmallInteger; code < isa::slot::kInteger; ++code) {
    text += fmt::format(".set .Lkiln_{}, {}\n", code - isa::slot::kSmallInteger, code);
  }
  text += ".macro kiln_slots a, b=absent, c=absent, d=absent\n";
  for (const char slot : {'a', 'b', 'c', 'd'}) {
    text += fmt::format(
        ".ifdef .Lkiln_\\{0}\n.set .Lslot_{0}, .Lkiln_\\{0}\n.else\n.set .Lslot_{0}, {1}\n.endif\n",
        slot, isa::slot::kInteger);
  }
  text += fmt::format(
      ".inst {0} | .Lslot_a | (.Lslot_b << 7) | (.Lslot_c << 14) | ((.Lslot_d & 15) << 21) | "
      "((.Lslot_d >> 4) << 29)\n.endm\n"
      ".macro kiln_literal a\n.ifndef .Lkiln_\\a\n.inst {0} | \\a\n.endif\n.endm\n",
      isa::operand_word(0));
  std::string quoted;
  for (const char c : text) quoted += c == '\n' ? "\\n" : c == '\\' ? "\\\\" : std::string(1, c);
  // Clang's SYCL mode drops assembly outside functions. This one is the first to be generated.
  return fmt::format(
      "#ifdef __CCE_AICORE__\n__attribute__((used, nodebug)) static void __kiln_define_macros() "
      "{{ asm(\"{}\"); }}\n#endif\n",
      quoted);
}

std::string emitter_name(size_t result) {
  return result == kNoResult ? "emit" : fmt::format("emit_result_{}", result);
}

// Emits an instruction with `count` operands. A set bit of `kNumbers` keeps that operand in a
// register, where it means raw bits; as a constant it would be converted.
std::string emitter(size_t count, size_t result) {
  std::string parameters;
  std::string pins;
  std::string inputs;
  std::string code;
  std::string literals;
  for (size_t i = 0; i < count; ++i) {
    code += fmt::format("{}%[a{}]", i % isa::kSlotsPerWord == 0 ? "\\nkiln_slots " : ", ", i);
    if (i != result) {
      parameters += fmt::format("{}uint64_t a{}", parameters.empty() ? "" : ", ", i);
      pins += fmt::format(" if constexpr ((kNumbers & {}) != 0) asm(\"\" : \"+r\"(a{}));",
                          uint64_t{1} << i, i);
      inputs += fmt::format(", [a{0}] \"rI\"(a{0})", i);
      literals += fmt::format("\\nkiln_literal %[a{}]", i);
    }
    if (i + 1 == count || (i + 1) % isa::kSlotsPerWord == 0) code += std::exchange(literals, "");
  }
  const bool returns = result != kNoResult;
  return fmt::format(
      "template <uint64_t kWord, uint32_t kNumbers>\nKILN_BUILTIN {} {}({}) {{{}{}\n"
      "  KILN_ASM(\".inst %[word]{}\" : {} : [word] \"i\"(kWord){});{}\n}}\n",
      returns ? "uint64_t" : "void", emitter_name(result), parameters, pins,
      returns ? " uint64_t value;" : "", code,
      returns ? fmt::format("[a{}] \"=r\"(value)", result) : "", inputs,
      returns ? " return value;" : "");
}

std::string suffix_check(const isa::Op& op) {
  if (op.types.empty()) {
    return fmt::format("static_assert(sizeof...(kTypes) == 0, \"{} takes no type\");", op.mnemonic);
  }
  std::string legal;
  for (const std::string_view suffix : split(op.types, ' ')) {
    size_t bits = 0;
    unsigned shift = 0;
    for (const std::string_view type : split(suffix, '.')) {
      bits |= index_of(parse_name<Type>(type).value_or(Type::none)) << shift;
      shift += 5;
    }
    legal += fmt::format("\\x{:x}", bits);
  }
  return fmt::format(
      "static_assert(::kiln::detail::among(kSuffix, u\"{}\"), \"{} takes only: {}\");", legal,
      op.mnemonic, op.types);
}

// The shape of a row: what its builtin must know.
struct Shape {
  size_t required = 0;
  size_t result = kNoResult;
  uint32_t numbers = 0;
  bool callable = true;
};

Shape shape_of(const isa::Op& op) {
  Shape shape;
  for (size_t i = 0; i < op.operands.size(); ++i) {
    const OperandKind kind = op.operands[i].kind;
    if (!op.operands[i].optional) shape.required = i + 1;
    if (kind == OperandKind::number) shape.numbers |= 1U << i;
    if (kind == OperandKind::tile) shape.callable = false;
    if (kind == OperandKind::result) {
      shape.callable &= shape.result == kNoResult;
      shape.result = i;
    }
  }
  return shape;
}

std::string builtin(const isa::Op& op, const Shape& shape) {
  const size_t results = shape.result == kNoResult ? 0 : 1;
  const size_t least = shape.required - results;
  const size_t most = op.operands.size() - results;
  return fmt::format(
      "template <::kiln::Type... kTypes, class... Operands>\n"
      "KILN_BUILTIN {0} __kiln_{1}(Operands... operands) {{\n"
      "  constexpr uint32_t kSuffix = ::kiln::detail::Suffix<kTypes...>::bits; {2}\n"
      "  static_assert(sizeof...(Operands) - {3} <= {4}, \"{5} takes {3} to {6} operands\");\n"
      "  return ::kiln::detail::{7}<{8:#x} | kSuffix, {9}>("
      "::kiln::detail::raw(operands)...);\n}}\n",
      results == 0 ? "void" : "uint64_t", op.identifier, suffix_check(op), least, most - least,
      op.mnemonic, most, emitter_name(shape.result), isa::opcode_word(uint32_t{op.opcode} << 16),
      shape.numbers);
}

}  // namespace

std::string builtins_header() {
  std::set<std::pair<size_t, size_t>> emitters;
  std::string builtins;
  for (const isa::Op& op : isa::all_ops()) {
    const Shape shape = shape_of(op);
    if (!shape.callable) continue;
    builtins += builtin(op, shape);
    for (size_t count = shape.required; count <= op.operands.size(); ++count) {
      emitters.emplace(count, shape.result);
    }
  }
  std::string text = "#pragma once\nnamespace kiln {\n" + enumeration("Type", names_of<Type>()) +
                     enumeration("Space", names_of<Space>()) +
                     enumeration("Pipe", names_of<Pipe>()) +
                     enumeration("SpecialRegister", split(isa::kSpecialRegisterNames, ' ')) +
                     "}\n" + kSupport + assembler_macros() + "namespace kiln::detail {\n";
  for (const auto& [count, result] : emitters) text += emitter(count, result);
  return text + "}\n" + builtins;
}

}  // namespace kiln::compiler
