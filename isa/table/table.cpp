#include <array>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "isa/table/rows.h"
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

// A `throw` in these functions stops the compilation at the row that is wrong.
template <size_t kCount>
consteval auto keys_of(const std::array<Operand, kCount>& operands) {
  std::array<uint32_t, kCount + 1> keys{};
  for (size_t i = 0; i < kCount; ++i) {
    keys[i] = OperandName::key_of(operands[i].name);
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (keys[earlier] == keys[i]) throw "two operands of a row share a name or its key";
    }
  }
  return keys;
}

// In the order of Route. A fixed route is written as its pipe.
constexpr std::string_view kRouteWords[] = {
    "",     "",   "by path",    "mte3; fix from L0C", "v; mte2 in L1", "engine",       "pipe",
    "from", "to", "s, or pipe", "the producer",       "the consumer",  "that of tpush"};
constexpr std::string_view kPipeWords[] = {"s", "v", "m", "mte1", "mte2", "mte3", "fix"};

template <size_t kCount>
consteval size_t position_in(const std::string_view (&words)[kCount], std::string_view word) {
  size_t position = 0;
  while (position < kCount && words[position] != word) ++position;
  return position;
}

consteval Pipe pipe_of(std::string_view word) {
  return static_cast<Pipe>(position_in(kPipeWords, word));
}

consteval Route route_of(std::string_view words) {
  if (pipe_of(words) != Pipe::all) return Route::fixed;
  if (position_in(kRouteWords, words) == std::size(kRouteWords)) throw "no such route";
  return static_cast<Route>(position_in(kRouteWords, words));
}

consteval Feature feature_of(std::string_view name) {
  if (position_in(kFeatureNames, name) == kFeatureCount) throw "no such feature";
  return static_cast<Feature>(position_in(kFeatureNames, name));
}

consteval uint32_t traits_of(Row row) {
  using enum Row;
  uint32_t traits = 0;
#define KILN_TRAIT(trait, ...)                                 \
  for (const Row member : {__VA_ARGS__}) {                     \
    if (member == row) traits |= 1U << index_of(Trait::trait); \
  }
#include "isa/table/traits.def"
#undef KILN_TRAIT
  return traits;
}

#define KILN_OP(opcode, level, identifier, mnemonic, types, pipes, feature, summary, ...) \
  constexpr auto identifier##_operands = operand_list(__VA_ARGS__);                       \
  constexpr auto identifier##_keys = keys_of(identifier##_operands);                      \
  constexpr Op identifier##_row{opcode,                                                   \
                                index_of(Row::identifier),                                \
                                Level::level,                                             \
                                #identifier,                                              \
                                mnemonic,                                                 \
                                types,                                                    \
                                route_of(pipes),                                          \
                                pipe_of(pipes),                                           \
                                feature_of(feature),                                      \
                                traits_of(Row::identifier),                               \
                                summary,                                                  \
                                identifier##_operands,                                    \
                                identifier##_keys.data()};
#include "isa/table/ops.def"
#undef KILN_OP

constexpr Op kOps[] = {
#define KILN_OP(opcode, level, identifier, ...) identifier##_row,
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

std::string_view Op::pipes() const {
  return route == Route::fixed ? kPipeWords[index_of(pipe)] : kRouteWords[index_of(route)];
}

void Op::lacks_operand(OperandName name) const {
  throw std::logic_error(std::string(mnemonic) + " has no operand named " + name.text);
}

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
