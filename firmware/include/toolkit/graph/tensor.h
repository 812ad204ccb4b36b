// The shape that the library's tiling functions take.
#pragma once

#include "types.h"

namespace ge {

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& sizes) : sizes_(sizes) {}

  size_t GetDimNum() const { return sizes_.size(); }
  std::vector<int64_t> GetDims() const { return sizes_; }
  int64_t GetDim(size_t axis) const { return axis < sizes_.size() ? sizes_[axis] : 0; }
  graphStatus SetDim(size_t axis, int64_t size) {
    if (axis >= sizes_.size()) return GRAPH_FAILED;
    sizes_[axis] = size;
    return GRAPH_SUCCESS;
  }

  // 0 for a scalar, and UNKNOWN_DIM if a size is unknown.
  int64_t GetShapeSize() const {
    int64_t elements = sizes_.empty() ? 0 : 1;
    for (const int64_t size : sizes_) {
      if (size < 0) return UNKNOWN_DIM;
      elements *= size;
    }
    return elements;
  }

 private:
  std::vector<int64_t> sizes_;
};

}  // namespace ge
