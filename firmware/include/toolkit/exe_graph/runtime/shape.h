#pragma once

#include "../../graph/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(std::initializer_list<int64_t> sizes) {
    for (const int64_t size : sizes) AppendDim(size);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }

  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? sizes_[axis] : kInvalidDimValue; }
  const int64_t& operator[](size_t axis) const { return sizes_[axis]; }
  int64_t& operator[](size_t axis) { return sizes_[axis]; }
  // As in the toolkit, the rank grows to `axis`, which is one too few to include it.
  void SetDim(size_t axis, int64_t size) {
    if (axis >= kMaxDimNum) return;
    sizes_[axis] = size;
    rank_ = std::max(rank_, axis);
  }
  Shape& AppendDim(int64_t size) {
    if (rank_ < kMaxDimNum) sizes_[rank_++] = size;
    return *this;
  }

  int64_t GetShapeSize() const {
    int64_t elements = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (__builtin_mul_overflow(elements, sizes_[axis], &elements)) return kInvalidDimValue;
    }
    return elements;
  }

  bool operator==(const Shape& other) const {
    return std::equal(sizes_, sizes_ + rank_, other.sizes_, other.sizes_ + other.rank_);
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t sizes_[kMaxDimNum] = {};
};

struct Stride : Shape {
  int64_t GetStride(size_t axis) const { return GetDim(axis); }
};

// The origin is the shape as the model knows it. The storage differs for a fractal format.
class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

}  // namespace gert
