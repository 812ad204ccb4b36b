#include "tools/debugger/location.h"

#include <dwarf.h>

#include <algorithm>
#include <span>

#include "isa/support/error.h"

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

// One piece. What takes an operation that is not known here counts as optimised out.
Storage locate_piece(std::span<const LocationStep> steps, Debugger& debugger, CoreId core) {
  std::vector<uint64_t> stack;
  for (const auto& [operation, first, second] : steps) {
    if (operation == DW_OP_regx || (operation >= DW_OP_reg0 && operation <= DW_OP_reg31)) {
      const auto index = register_of(operation == DW_OP_regx ? first : operation - DW_OP_reg0);
      if (!index) return {};
      Storage storage = holding(debugger.read_register(core, *index));
      storage.in_register = index;
      return storage;
    }
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
      stack.push_back(debugger.read_register(core, operation - unsigned{DW_OP_breg0}) + first);
    } else if (operation == DW_OP_bregx && register_of(first)) {
      stack.push_back(debugger.read_register(core, *register_of(first)) + second);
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
      stack.back() =
          read_number({stack.back()}, operation == DW_OP_deref ? 8 : first, debugger.look(), core);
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

Storage locate(const linker::Variable& variable, Debugger& debugger, CoreId core) {
  const auto ends_piece = [](const LocationStep& step) { return step.operation == DW_OP_piece; };
  std::span<const LocationStep> rest = variable.location;
  if (std::ranges::none_of(rest, ends_piece)) return locate_piece(rest, debugger, core);
  Storage whole;
  for (auto end = rest.begin(); (end = std::ranges::find_if(rest, ends_piece)) != rest.end();
       rest = {end + 1, rest.end()}) {
    if (end->first > kMaxBytesOutsideMemory) break;
    Storage piece = locate_piece({rest.begin(), end}, debugger, core);
    if (piece.address) {
      for (const std::byte byte : debugger.look().read(core, *piece.address, end->first))
        piece.bytes.emplace_back(byte);
    }
    piece.bytes.resize(end->first);
    whole.bytes.insert(whole.bytes.end(), piece.bytes.begin(), piece.bytes.end());
  }
  return whole;
}

uint64_t read_number(const Storage& storage, uint64_t bytes, Inspector& look, CoreId core) {
  bytes = std::min<uint64_t>(bytes, 8);
  const std::vector<std::byte> stored =
      storage.address ? look.read(core, *storage.address, bytes) : std::vector<std::byte>{};
  uint64_t value = 0;
  for (uint64_t i = 0; i < bytes; ++i) {
    if (!storage.address && (i >= storage.bytes.size() || !storage.bytes[i]))
      throw InputError("The value has been optimised out here.");
    value |= std::to_integer<uint64_t>(storage.address ? stored[i] : *storage.bytes[i]) << 8 * i;
  }
  return value;
}

}  // namespace kiln::debugger
