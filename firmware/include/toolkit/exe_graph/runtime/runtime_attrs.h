#pragma once

#include <map>

#include "continuous_vector.h"

namespace gert {

// Attributes go by their position in the OpDef. As in the toolkit, types are not checked.
struct RuntimeAttrs {
  size_t GetAttrNum() const { return values.size(); }
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    if constexpr (std::is_same_v<std::remove_const_t<T>, double>) {
      if (doubles.count(index) != 0) return &doubles.at(index);
    }
    return index < values.size() ? static_cast<const T*>(values[index].get()) : nullptr;
  }

  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

  std::vector<std::shared_ptr<const void>> values;
  // By position: the floats, if a hand-written C wrapper could have passed them as doubles.
  std::map<size_t, double> doubles;
};

}  // namespace gert
