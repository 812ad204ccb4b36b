#include "tools/debugger/storage.h"

#include <dwarf.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace kiln::debugger {
namespace {

using linker::LocationStep;

constexpr uint64_t kFirstVectorInDwarf = 64;
constexpr uint64_t kMaxBytesOutsideMemory = 4096;

std::optional<unsigned> register_of(uint64_t number) {
  if (number <= emu::reg::kSp) return static_cast<unsigned>(number);
  if (number - kFirstVectorInDwarf >= 32) return std::nullopt;
  return emu::reg::kFirstVector + 2 * static_cast<unsigned>(number - kFirstVectorInDwarf);
}

std::optional<uint64_t> combined(uint8_t operation, uint64_t a, uint64_t b) {
  switch (operation) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_xor:
      return a ^ b;
    case DW_OP_shl:
      return b < 64 ? a << b : 0;
    case DW_OP_shr:
      return b < 64 ? a >> b : 0;
    case DW_OP_shra:
      return static_cast<uint64_t>(static_cast<int64_t>(a) >> std::min<uint64_t>(b, 63));
    default:
      return std::nullopt;
  }
}

Storage holding(uint64_t value) {
  Storage storage;
  for (unsigned i = 0; i < sizeof value; ++i)
    storage.bytes.emplace_back(static_cast<std::byte>(value >> 8 * i));
  return storage;
}

// x19 to x29, and the low halves of v8 to v15.
bool survives_calls(unsigned number) {
  return (number >= 19 && number <= 29) || number - (kFirstVectorInDwarf + 8) < 8;
}

// The registers as one frame had them, by DWARF's numbers. A caller has only those that survive.
class Registers {
 public:
  explicit Registers(const Scope& scope) : scope_(scope), calls_out_(frame_of(scope).calls_out) {
    for (const Frame& frame : scope.look().frames(scope.look().origin(scope.core))) {
      if (frame.calls_out < calls_out_ && frame.inlined_out == 0) leave(frame.pc);
    }
  }

  [[nodiscard]] bool are_the_cores() const { return calls_out_ == 0; }

  [[nodiscard]] std::optional<uint64_t> read(uint64_t number) const {
    if (const auto found = restored_.find(number); found != restored_.end()) return found->second;
    const auto index = register_of(number);
    if (!index || (!restored_.empty() && !survives_calls(static_cast<unsigned>(number))))
      return std::nullopt;
    return scope_.debugger.read_register(scope_.core, *index);
  }

 private:
  void leave(uint64_t pc) {
    const auto rule = scope_.look().variables(scope_.image()).frame_rule(pc);
    const auto base = rule ? read(rule->base_register) : std::nullopt;
    if (!base) {
      throw InputError(
          "The image does not say where a caller's variables are; `finish` first, or build it "
          "again from C++.");
    }
    const uint64_t stack = *base + rule->base_offset;
    for (const auto& [number, offset] : rule->saved) {
      if (survives_calls(number)) restored_[number] = read_number({stack + offset}, 8, scope_);
    }
    restored_[emu::reg::kSp] = stack;
  }

  const Scope& scope_;
  size_t calls_out_;
  std::map<uint64_t, uint64_t> restored_;
};

// One piece. What takes an operation that is not known here counts as optimised out.
Storage locate_piece(std::span<const LocationStep> steps, const Scope& scope) {
  std::vector<uint64_t> stack;
  for (const auto& [operation, first, second] : steps) {
    if (operation == DW_OP_regx || (operation >= DW_OP_reg0 && operation <= DW_OP_reg31)) {
      const uint64_t number = operation == DW_OP_regx ? first : operation - DW_OP_reg0;
      const Registers registers(scope);
      const auto value = registers.read(number);
      Storage storage = value ? holding(*value) : Storage{};
      if (value && registers.are_the_cores()) storage.in_register = register_of(number);
      return storage;
    }
    if (operation == DW_OP_bregx || (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)) {
      const bool is_long = operation == DW_OP_bregx;
      const auto base = Registers(scope).read(is_long ? first : operation - DW_OP_breg0);
      if (!base) return {};
      stack.push_back(*base + (is_long ? second : first));
    } else if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
      stack.push_back(operation - unsigned{DW_OP_lit0});
    } else if (operation == DW_OP_addr ||
               (operation >= DW_OP_const1u && operation <= DW_OP_consts)) {
      stack.push_back(first);
    } else if (stack.empty()) {
      return {};
    } else if (operation == DW_OP_stack_value) {
      return holding(stack.back());
    } else if (operation == DW_OP_plus_uconst) {
      stack.back() += first;
    } else if (operation == DW_OP_not) {
      stack.back() = ~stack.back();
    } else if (operation == DW_OP_deref || operation == DW_OP_deref_size) {
      stack.back() = read_number({stack.back()}, operation == DW_OP_deref ? 8 : first, scope);
    } else {
      const uint64_t right = stack.back();
      stack.pop_back();
      const auto result = stack.empty() ? std::nullopt : combined(operation, stack.back(), right);
      if (!result) return {};
      stack.back() = *result;
    }
  }
  return stack.empty() ? Storage{} : Storage{stack.back()};
}

}  // namespace

Storage Storage::part(uint64_t offset, uint64_t size) const {
  if (address) return {*address + offset};
  Storage result;
  for (uint64_t i = offset; i < bytes.size() && i - offset < size; ++i)
    result.bytes.push_back(bytes[i]);
  return result;
}

Frame frame_of(const Scope& scope) {
  Inspector& look = scope.look();
  if (!look.core(scope.core).used) throw InputError("No frame: this core has not started.");
  const Frames all = look.frames(look.origin(scope.core));
  const size_t index = scope.frame_index();
  if (index >= all.size()) throw InputError(fmt::format("No frame at level {}.", index));
  return all[index];
}

Storage locate(const linker::Variable& variable, const Scope& scope) {
  const auto ends_piece = [](const LocationStep& step) { return step.operation == DW_OP_piece; };
  std::span<const LocationStep> rest = variable.location;
  if (std::ranges::none_of(rest, ends_piece)) return locate_piece(rest, scope);
  Storage whole;
  for (auto end = rest.begin(); (end = std::ranges::find_if(rest, ends_piece)) != rest.end();
       rest = {end + 1, rest.end()}) {
    if (end->first > kMaxBytesOutsideMemory) break;
    Storage piece = locate_piece({rest.begin(), end}, scope);
    if (piece.address) {
      for (const std::byte byte : scope.read(*piece.address, end->first))
        piece.bytes.emplace_back(byte);
    }
    piece.bytes.resize(end->first);
    whole.bytes.insert(whole.bytes.end(), piece.bytes.begin(), piece.bytes.end());
  }
  return whole;
}

uint64_t read_number(const Storage& storage, uint64_t bytes, const Scope& scope) {
  bytes = std::min<uint64_t>(bytes, 8);
  const std::vector<std::byte> stored =
      storage.address ? scope.read(*storage.address, bytes) : std::vector<std::byte>{};
  uint64_t value = 0;
  for (uint64_t i = 0; i < bytes; ++i) {
    if (!storage.address && (i >= storage.bytes.size() || !storage.bytes[i])) throw OptimisedOut();
    value |= std::to_integer<uint64_t>(storage.address ? stored[i] : *storage.bytes[i]) << 8 * i;
  }
  return value;
}

}  // namespace kiln::debugger
