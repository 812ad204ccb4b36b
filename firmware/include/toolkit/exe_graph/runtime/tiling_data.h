#pragma once

#include "../../graph/types.h"

namespace gert {

// The bytes that the kernel's `tiling` argument will point to.
class TilingData {
 public:
  size_t GetCapacity() const { return bytes_.size(); }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return bytes_.data(); }
  const void* GetData() const { return bytes_.data(); }

  void* Expand(size_t bytes) {
    if (size_ > GetCapacity() || bytes > GetCapacity() - size_) return nullptr;
    size_ += bytes;
    return bytes_.data() + size_ - bytes;
  }
  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    void* room = Expand(count * sizeof(T));
    if (room == nullptr) return ge::GRAPH_FAILED;
    memcpy(room, values, count * sizeof(T));
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  std::vector<uint8_t> bytes_ = std::vector<uint8_t>(1 << 20);
  size_t size_ = 0;
};

template <class T>
TilingData& operator<<(TilingData& data, const T& value) {
  data.Append(value);
  return data;
}

}  // namespace gert
