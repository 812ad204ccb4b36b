#pragma once

#include "shape.h"

namespace gert {

struct ExpandDimsType {};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin, ge::Format storage, ExpandDimsType)
      : origin_(origin), storage_(storage) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }

 private:
  ge::Format origin_ = ge::FORMAT_ND;
  ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc() = default;
  CompileTimeTensorDesc(StorageFormat format, ge::DataType type) : format_(format), type_(type) {}

  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  bool IsExist() const { return true; }

 private:
  StorageFormat format_;
  ge::DataType type_ = ge::DT_UNDEFINED;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
  static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
  static bool IsOnDevice(TensorPlacement place) { return !IsOnHost(place); }
};

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const StorageShape& shape, StorageFormat format, TensorPlacement place, ge::DataType type,
         void* address)
      : CompileTimeTensorDesc(format, type), shape_(shape), place_(place), address_(address) {}

  const StorageShape& GetShape() const { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }

  TensorPlacement GetPlacement() const { return place_; }
  const void* GetAddr() const { return address_; }
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(address_);
  }
  template <class T>
  T* GetData() {
    return static_cast<T*>(address_);
  }

 private:
  StorageShape shape_;
  TensorPlacement place_ = kOnDeviceHbm;
  void* address_ = nullptr;
};

}  // namespace gert
