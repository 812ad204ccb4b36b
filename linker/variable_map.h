// The variables of an image, their types and its frames, by its DWARF.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linker/image.h"

namespace kiln::linker {

struct DataType {
  enum class Kind : uint8_t { number, pointer, reference, array, structure };
  struct Member {
    std::string name;  // empty for a base class or an anonymous union
    uint64_t offset = 0;
    const DataType* type = nullptr;
    unsigned first_bit = 0;
    unsigned bits = 0;  // 0 unless it is a bit field
  };

  Kind kind = Kind::structure;
  std::string name = {};
  uint64_t bytes = 0;
  Type number = Type::u64;  // Type::none for double
  // What is pointed to, an array's element, or a class template's first type. May be null.
  const DataType* element = nullptr;
  std::vector<uint64_t> constants = {};  // a class template's other arguments
  uint64_t count = 0;
  std::vector<Member> members = {};
  std::map<int64_t, std::string> enumerators = {};
};

// One step of a DWARF expression.
struct LocationStep {
  uint8_t operation = 0;
  uint64_t first = 0;
  uint64_t second = 0;
};

struct Variable {
  std::string name;
  const DataType* type = nullptr;
  bool is_parameter = false;
  std::vector<LocationStep> location = {};  // empty if it is optimised out
};

// How to find the caller's registers from one address. Registers have DWARF's numbers.
struct FrameRule {
  unsigned base_register = 0;  // plus `base_offset`, it gives the caller's stack pointer
  uint64_t base_offset = 0;
  std::map<unsigned, uint64_t> saved = {};  // at these offsets from that stack pointer
};

// Types live as long as the map.
class VariableMap {
 public:
  explicit VariableMap(const Image& image);
  ~VariableMap();

  // Of the function that is `level` inlined calls out from the address, innermost block first.
  std::vector<Variable> locals(uint64_t pc, size_t level);
  // A variable or an enumerator. The name may have some of its scopes, as in `detail::buffers`.
  std::optional<Variable> global(uint64_t pc, std::string_view name);
  // Null if the image has no such class.
  const DataType* type_named(std::string_view name);
  // Every class that has a member of this name.
  std::vector<const DataType*> types_with_member(std::string_view name);
  // Of a function named like a kernel, as in `add<float,64>`. Empty if there is none.
  std::vector<const DataType*> parameter_types(std::string_view function);
  [[nodiscard]] std::optional<FrameRule> frame_rule(uint64_t pc) const;
  // The first address at which the function's parameters are in their places, if `pc` is before it.
  [[nodiscard]] uint64_t skip_prologue(uint64_t pc) const;
  // Whether any variable or member, anywhere, has the name.
  [[nodiscard]] bool mentions(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::linker
