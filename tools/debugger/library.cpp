#include "tools/debugger/library.h"

#include <fmt/core.h>

#include <algorithm>

#include "emu/memory/storage.h"
#include "linker/memory_map.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

using linker::DataType;

constexpr int kMaxBaseDepth = 16;

const DataType* find_class(const DataType& type, std::string_view name, int depth = 0) {
  if (type.name.starts_with(name) && type.name[name.size()] == '<') return &type;
  for (const DataType::Member& base : type.members) {
    if (!base.name.empty() || depth == kMaxBaseDepth) continue;
    if (const DataType* found = find_class(*base.type, name, depth + 1)) return found;
  }
  return nullptr;
}

// The element may be wrapped, as in LocalTensor<TensorTrait<half, ...>>.
Type element_type(const Object& tensor, std::string_view class_name) {
  const DataType* element = find_class(tensor.type, class_name)->element;
  if (element != nullptr && element->name.starts_with("TensorTrait<")) element = element->element;
  return element == nullptr ? Type::u8 : number_type(*element).value_or(Type::u8);
}

Value elements_at(const Place& place, Type type) {
  const uint64_t address = address_in(place.space, place.address);
  const uint64_t count = place.bytes * 8 / width_of(type);
  Value value = count == 0 ? pointer_value(type, address) : array_value(type, address, {count});
  value.state = place.state;
  return value;
}

// A buffer has no type of its own, so it takes that of the latest command that used it.
Value buffer_value(const Place& place, const Scope& scope) {
  const Type used = scope.debugger.used_type(
      {place.space, place.address, 1, {}, emu::owner_of(place.space, scope.core)});
  return elements_at(place, used == Type::none ? Type::u8 : used);
}

// Few kernels give a GlobalTensor its size. Without one, it reaches to the end of its buffer.
Value global_value(const LibraryAdapter& adapter, const Object& tensor) {
  const Type type = element_type(tensor, "GlobalTensor");
  const auto [tagged, count] = adapter.global_tensor(tensor);
  const uint64_t address = tagged & (memory_map::kBypassL2 / 1024 - 1);  // less the cache hints
  const emu::GmBuffer* buffer = tensor.scope.debugger.machine().storage_layout().buffer_at(address);
  const uint64_t end = buffer == nullptr ? address : buffer->address + buffer->bytes;
  const uint64_t rest = end - std::min(end, address);
  const bool is_sized = count > 0 && count <= rest * 8 / width_of(type);
  return elements_at({Space::gm, address, is_sized ? size_of(type, count) : rest}, type);
}

std::optional<Value> adapted(const LibraryAdapter& adapter, const Object& object) {
  if (object.is_a("LocalTensor"))
    return elements_at(adapter.local_tensor(object), element_type(object, "LocalTensor"));
  if (object.is_a("GlobalTensor")) return global_value(adapter, object);
  if (object.is_a("TBuf")) return buffer_value(adapter.plain_buffer(object), object.scope);
  Value queue{.form = Value::Form::queue};
  for (const Place& place : adapter.queue(object))
    queue.buffers.push_back(buffer_value(place, object.scope));
  return queue;
}

}  // namespace

bool Object::is_a(std::string_view name) const { return find_class(type, name) != nullptr; }

bool Object::has(std::string_view member) const { return find_member(type, member).has_value(); }

Object Object::operator[](std::string_view member) const {
  const auto found = find_member(type, member);
  if (!found) {
    throw InputError(fmt::format("This version of {} has no member {}, so Kiln cannot show it.",
                                 type.name, member));
  }
  return {*found->type, storage.part(found->offset, found->type->bytes), scope};
}

Object Object::at(uint64_t index) const {
  if (type.element == nullptr) throw InputError("The type is damaged.");
  const Storage all = type.kind == DataType::Kind::pointer ? Storage{number()} : storage;
  return {*type.element, all.part(index * type.element->bytes, type.element->bytes), scope};
}

uint64_t Object::number() const { return read_number(storage, type.bytes, scope); }

uint64_t Object::number_if_kept() const {
  try {
    return number();
  } catch (const OptimisedOut&) {
    return 0;
  }
}

std::optional<Value> library_value(const Object& object) {
  constexpr std::string_view kClasses[] = {"LocalTensor", "GlobalTensor", "TBuf", "TQueBind"};
  if (std::ranges::none_of(kClasses, [&](std::string_view name) { return object.is_a(name); }))
    return std::nullopt;
  for (const LibraryAdapter* adapter : {&kBuiltInLibrary, &kVendorLibrary}) {
    if (adapter->owns(object)) return adapted(*adapter, object);
  }
  return std::nullopt;
}

// Both libraries number the positions alike.
Space space_of_position(uint64_t position) {
  using enum Space;
  // GM A1 A2 B1 B2 C1 C2 CO1 CO2 VECIN VECOUT VECCALC SPM TSCM C2PIPE2GM
  constexpr Space kSpaces[] = {gm, l1, l0a, l1, l0b, l1, bt, l0c, gm, ub, ub, ub, l1, l1, fb};
  return position < std::size(kSpaces) ? kSpaces[position] : ub;
}

// A queue's buffers are at its target, unless data leaves the core or L0C through it.
Space space_of_class(const Object& object) {
  const DataType* type = find_class(object.type, object.is_a("TBuf") ? "TBuf" : "TQueBind");
  if (type->constants.empty()) throw InputError("The type is damaged.");
  const Space source = space_of_position(type->constants[0]);
  const Space target = type->constants.size() > 1 ? space_of_position(type->constants[1]) : source;
  return target == Space::gm || source == Space::l0c ? source : target;
}

}  // namespace kiln::debugger
