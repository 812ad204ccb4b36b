// The form in which host code gets an attribute that is a list.
#pragma once

#include "../../graph/types.h"

namespace gert {

// Its elements follow it in memory.
class ContinuousVector {
 public:
  template <class T>
  static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
    auto bytes = std::make_unique<uint8_t[]>(sizeof(ContinuousVector) + capacity * sizeof(T));
    (new (bytes.get()) ContinuousVector)->capacity_ = capacity;
    return bytes;
  }

  size_t GetCapacity() const { return capacity_; }
  size_t GetSize() const { return size_; }
  ge::graphStatus SetSize(size_t size) {
    if (size > capacity_) return ge::GRAPH_FAILED;
    size_ = size;
    return ge::GRAPH_SUCCESS;
  }
  const void* GetData() const { return this + 1; }
  void* MutableData() { return this + 1; }

 private:
  size_t capacity_ = 0;
  size_t size_ = 0;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
  T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

struct ContinuousVectorVector {
  size_t GetSize() const { return rows.size(); }
  const ContinuousVector* Get(size_t row) const {
    return row < rows.size() ? reinterpret_cast<const ContinuousVector*>(rows[row].get()) : nullptr;
  }

  std::vector<std::unique_ptr<uint8_t[]>> rows;
};

}  // namespace gert
