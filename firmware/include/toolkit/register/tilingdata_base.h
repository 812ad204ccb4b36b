// BEGIN_TILING_DATA_DEF: tiling data that host code fills through accessors, and from which Kiln
// makes the kernel's plain struct. A field is aligned to its size, and a nested struct and the
// whole to 8 bytes.
#pragma once

#include "../../securec.h"
#include "../graph/types.h"

namespace kiln::toolkit {
struct TilingLayout;
}

namespace optiling {

class TilingDef {
 public:
  const char* GetTilingClassName() const { return name_; }
  size_t GetDataSize() const { return own_.size(); }

  void SaveToBuffer(void* buffer, size_t capacity) const {
    if (capacity < GetDataSize())
      throw std::length_error("the tiling data does not fit its buffer");
    memmove(buffer, bytes(), GetDataSize());
    for (const Field& field : fields_) {
      if (field.save != nullptr)
        field.save(member(field), static_cast<char*>(buffer) + field.offset);
    }
  }

  // From now on, the fields live there.
  void SetDataPtr(void* buffer) {
    outside_ = static_cast<char*>(buffer);
    for (const Field& field : fields_) {
      if (field.save == nullptr) continue;
      if (!field.is_tiling_def) {
        throw std::logic_error("SetDataPtr on a struct that holds TCubeTiling needs --ascendc");
      }
      static_cast<TilingDef*>(member(field))->SetDataPtr(outside_ + field.offset);
    }
  }

 protected:
  explicit TilingDef(const char* name) : name_(name) {}

  template <class T>
  T* kiln_field(size_t offset) const {
    return reinterpret_cast<T*>(bytes() + offset);
  }

  size_t kiln_add(const char* type, const char* name, size_t item_bytes, size_t count) {
    return place({type, name, count}, item_bytes, item_bytes * std::max<size_t>(count, 1));
  }

  template <class T>
  size_t kiln_add(const char* type, const char* name, T& nested) {
    Field field{type, name};
    field.is_tiling_def = std::is_base_of_v<TilingDef, T>;
    field.distance = reinterpret_cast<char*>(&nested) - reinterpret_cast<char*>(this);
    field.save = [](void* from, void* to) { static_cast<T*>(from)->SaveToBuffer(to, SIZE_MAX); };
    return place(field, 8, nested.GetDataSize());
  }

 private:
  friend struct ::kiln::toolkit::TilingLayout;

  struct Field {
    const char* type;
    const char* name;
    size_t count = 0;
    size_t offset = 0;
    // For a nested struct, which keeps its own bytes. The built-in TCubeTiling is no TilingDef.
    void (*save)(void* from, void* to) = nullptr;
    ptrdiff_t distance = 0;  // from its holder, so that a copy finds its own
    bool is_tiling_def = false;
  };

  char* bytes() const { return outside_ != nullptr ? outside_ : own_.data(); }
  void* member(const Field& field) const { return (char*)this + field.distance; }

  size_t place(Field field, size_t alignment, size_t size) {
    field.offset = (end_ + alignment - 1) / alignment * alignment;
    end_ = field.offset + size;
    own_.resize((end_ + 7) / 8 * 8);
    fields_.push_back(field);
    return field.offset;
  }

  const char* name_;
  std::vector<Field> fields_;
  mutable std::vector<char> own_;
  char* outside_ = nullptr;
  size_t end_ = 0;
};

}  // namespace optiling

namespace kiln::toolkit {

using TilingDefMaker = std::shared_ptr<optiling::TilingDef> (*)();

// By the operator's type; by TYPE_KEY for one tiling key; by NAMEOpApi for the library's own.
inline std::map<std::string, TilingDefMaker>& tiling_classes() {
  static std::map<std::string, TilingDefMaker> classes;
  return classes;
}

inline bool add_tiling_class(const char* name, TilingDefMaker make) {
  return tiling_classes().emplace(name, make).second;
}

}  // namespace kiln::toolkit

#define BEGIN_TILING_DATA_DEF(name)              \
  class name : public ::optiling::TilingDef {    \
   public:                                       \
    explicit name(void* buffer) : name() {       \
      if (buffer != nullptr) SetDataPtr(buffer); \
    }                                            \
    name() : ::optiling::TilingDef(#name) {}

#define TILING_DATA_FIELD_DEF(type, name)                                \
  void set_##name(type value) { *kiln_field<type>(name##_at_) = value; } \
  type get_##name() const { return *kiln_field<type>(name##_at_); }      \
  size_t name##_at_ = kiln_add(#type, #name, sizeof(type), 0);

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                                             \
  void set_##name(const type* values) { memmove(get_##name(), values, sizeof(type) * (count)); } \
  type* get_##name() const { return kiln_field<type>(name##_at_); }                              \
  size_t name##_at_ = kiln_add(#type, #name, sizeof(type), count);

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
  type name;                                     \
  size_t name##_at_ = kiln_add(#type, #name, name);

#define END_TILING_DATA_DEF \
  }                         \
  ;

#define REGISTER_TILING_DATA_CLASS(op, name)                                           \
  static const bool kiln_registered_##op##_##name = ::kiln::toolkit::add_tiling_class( \
      #op, [] { return std::shared_ptr<::optiling::TilingDef>(new name); });
