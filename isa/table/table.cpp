#include <array>
#include <unordered_map>

#include "isa/table/op.h"
#include "isa/table/special_registers.h"

namespace kiln::isa {
namespace {

constexpr std::string_view kPipes = "s v m mte1 mte2 mte3 fix";
constexpr std::string_view kPipesOrAll = "s v m mte1 mte2 mte3 fix all";
constexpr std::string_view kSpaces = "gm ub l1 l0a l0b l0c bt fb l0a_scale l0b_scale ssbuf";
#define KILN_ANY_TYPE \
  "f32 f16 bf16 i8 u8 i16 u16 i32 u32 i64 u64 i4 e4m3 e5m2 hif8 e8m0 e2m1 e1m2 e2m3 e3m2"

constexpr Operand value(std::string_view name, int64_t min = INT64_MIN, int64_t max = INT64_MAX) {
  return {.name = name, .min = min, .max = max};
}
constexpr Operand choice(std::string_view name, std::string_view keywords) {
  int64_t last = 0;
  for (const char c : keywords) last += c == ' ' ? 1 : 0;
  return {.name = name, .kind = OperandKind::choice, .min = 0, .max = last, .keywords = keywords};
}
constexpr Operand number(std::string_view name) {
  return {.name = name, .kind = OperandKind::number};
}
constexpr Operand result(std::string_view name) {
  return {.name = name, .kind = OperandKind::result};
}

// in("src", Space::ub, 32) is an address; in("src") is a tile.
template <Role kRole>
struct MemoryOperand {
  constexpr Operand operator()(std::string_view name, Space space, uint32_t alignment = 1) const {
    return {name, OperandKind::address, kRole, space, false, alignment};
  }
  constexpr Operand operator()(std::string_view name) const {
    return {name, OperandKind::tile, kRole};
  }
};
constexpr MemoryOperand<Role::in> in;
constexpr MemoryOperand<Role::out> out;
constexpr MemoryOperand<Role::inout> inout;
[[maybe_unused]] constexpr MemoryOperand<Role::none> untouched;

template <class... Operands>
constexpr auto operand_list(Operands... operands) {
  static_assert(sizeof...(operands) <= kMaxOperands);
  return std::array<Operand, sizeof...(operands)>{operands...};
}

#define KILN_OP(opcode, level, identifier, mnemonic, types, pipes, feature, summary, ...) \
  constexpr auto identifier##_operands = operand_list(__VA_ARGS__);
#include "isa/table/ops.def"
#undef KILN_OP

enum Row : uint16_t {
#define KILN_OP(opcode, level, identifier, ...) identifier##_row,
#include "isa/table/ops.def"
#undef KILN_OP
};

constexpr Op kOps[] = {
#define KILN_OP(opcode, level, identifier, mnemonic, types, pipes, feature, summary, ...) \
  {opcode, identifier##_row, Level::level, #identifier,          mnemonic, types,         \
   pipes,  feature,          summary,      identifier##_operands},
#include "isa/table/ops.def"
#undef KILN_OP
};

constexpr size_t kOpcodeCount = 1 << 12;

// Holds row + 1. Two rows with one opcode stop the compilation here.
constexpr auto kRowByOpcode = [] {
  std::array<uint16_t, kOpcodeCount> rows{};
  for (const Op& op : kOps) {
    if (rows.at(op.opcode) != 0) throw "two instructions share an opcode";
    rows[op.opcode] = static_cast<uint16_t>(op.row + 1);
  }
  return rows;
}();

}  // namespace

std::span<const Op> all_ops() { return kOps; }

const Op* find_op(uint16_t opcode) {
  const uint16_t row = opcode < kOpcodeCount ? kRowByOpcode[opcode] : uint16_t{0};
  return row == 0 ? nullptr : &kOps[row - 1];
}

const Op* find_op(std::string_view mnemonic) {
  static const auto by_mnemonic = [] {
    std::unordered_map<std::string_view, const Op*> ops;
    for (const Op& op : kOps) ops.emplace(op.mnemonic, &op);
    return ops;
  }();
  const auto found = by_mnemonic.find(mnemonic);
  return found == by_mnemonic.end() ? nullptr : found->second;
}

}  // namespace kiln::isa
