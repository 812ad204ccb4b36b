// The variables of a C++ image and their types, by its DWARF.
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

// Types live as long as the map.
class VariableMap {
 public:
  explicit VariableMap(const Image& image);
  ~VariableMap();

  // Of the function that is `level` inlined calls out from the address, innermost block first.
  std::vector<Variable> locals(uint64_t pc, size_t level);
  std::optional<Variable> global(uint64_t pc, std::string_view name);
  // Whether any variable or member, anywhere, has the name.
  [[nodiscard]] bool mentions(std::string_view name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::linker
