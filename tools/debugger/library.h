// Shows Ascend C's tensors, buffers and queues as what they hold. Kiln's library and the vendor's
// give these classes the same names and different members, and only an adapter knows the members.
#pragma once

#include "tools/debugger/value.h"

namespace kiln::debugger {

// A C++ object of a stopped core. Reading it may throw OptimisedOut.
struct Object {
  const linker::DataType& type;
  Storage storage;
  const Scope& scope;

  // Whether it is an instance of this class template, or derives from one.
  [[nodiscard]] bool is_a(std::string_view name) const;
  [[nodiscard]] bool has(std::string_view member) const;
  // A member.
  [[nodiscard]] Object operator[](std::string_view member) const;
  // An element of an array, or what lies `index` objects after where a pointer points.
  [[nodiscard]] Object at(uint64_t index) const;
  [[nodiscard]] uint64_t number() const;
  // 0 if it is optimised out.
  [[nodiscard]] uint64_t number_if_kept() const;
};

// Where a tensor's or a buffer's bytes are.
struct Place {
  Space space = Space::gm;
  uint64_t address = 0;
  uint64_t bytes = 0;           // 0 if that is not known
  std::string_view state = {};  // of a queue's buffer
};

struct LibraryAdapter {
  bool (*owns)(const Object& object);
  Place (*local_tensor)(const Object& tensor);
  // The address, and the number of elements.
  std::pair<uint64_t, uint64_t> (*global_tensor)(const Object& tensor);
  Place (*plain_buffer)(const Object& buffer);
  std::vector<Place> (*queue)(const Object& queue);
};
extern const LibraryAdapter kBuiltInLibrary;
extern const LibraryAdapter kVendorLibrary;

// Nothing for an object of any other class.
std::optional<Value> library_value(const Object& object);

// For adapters: the memory of a TPosition, by its number, and that of a class that has positions
// among its template arguments.
Space space_of_position(uint64_t position);
Space space_of_class(const Object& object);

}  // namespace kiln::debugger
