#pragma once

#include "../../platform/platform_infos_def.h"
#include "extended_kernel_context.h"
#include "tiling_data.h"

namespace gert {

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(ComputeNodeInfo& node, const void* compile_info)
      : ExtendedKernelContext(node), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return &fe::PlatFormInfos::emulated(); }
  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }

  const StorageShape* GetInputShape(size_t index) const { return of(GetInputTensor(index)); }
  const StorageShape* GetRequiredInputShape(size_t ir) const { return GetOptionalInputShape(ir); }
  const StorageShape* GetOptionalInputShape(size_t ir) const { return GetDynamicInputShape(ir, 0); }
  const StorageShape* GetDynamicInputShape(size_t ir, size_t item) const {
    return of(GetDynamicInputTensor(ir, item));
  }
  const StorageShape* GetOutputShape(size_t index) const { return of(node_->outputs.at(index)); }

  // Kiln's tensors are contiguous: none is a view.
  bool InputIsView(size_t) const { return false; }
  bool OutputIsView(size_t) const { return false; }
  bool RequiredInputIsView(size_t) const { return false; }
  bool OptionalInputIsView(size_t) const { return false; }
  bool DynamicInputIsView(size_t, size_t) const { return false; }
  const Stride* GetInputStride(size_t) const { return nullptr; }
  const Stride* GetOutputStride(size_t) const { return nullptr; }
  const Stride* GetRequiredInputStride(size_t) const { return nullptr; }
  const Stride* GetOptionalInputStride(size_t) const { return nullptr; }
  const Stride* GetDynamicInputStride(size_t, size_t) const { return nullptr; }
  int64_t GetInputOffset(size_t) const { return -1; }

  TilingData* GetRawTilingData() { return &data_; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }

  size_t GetWorkspaceNum() const { return workspace_count_; }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > workspaces_.size()) return nullptr;
    workspace_count_ = count;
    return workspaces_.data();
  }

  uint64_t GetTilingKey() const { return key_; }
  ge::graphStatus SetTilingKey(uint64_t key) { return set(key_, key); }
  uint32_t GetBlockDim() const { return blocks_; }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return set(blocks_, blocks); }
  uint32_t GetSimdNumBlocks() const { return blocks_; }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return set(blocks_, blocks); }

  // These are for a card's launcher, and change nothing in an emulated launch.
  uint32_t GetScheduleMode() const { return schedule_mode_; }
  ge::graphStatus SetScheduleMode(uint32_t mode) { return set(schedule_mode_, mode); }
  uint32_t GetLocalMemorySize() const { return local_bytes_; }
  ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return set(local_bytes_, bytes); }
  uint32_t GetDynUBufSize() const { return local_bytes_; }
  ge::graphStatus SetDynUBufSize(uint32_t bytes) { return set(local_bytes_, bytes); }
  int32_t GetTilingCond() const { return condition_; }
  ge::graphStatus SetTilingCond(int32_t condition) { return set(condition_, condition); }
  bool NeedAtomic() const { return atomic_; }
  ge::graphStatus SetNeedAtomic(bool atomic) { return set(atomic_, atomic); }
  uint32_t GetAicpuBlockDim() const { return cpu_blocks_; }
  ge::graphStatus SetAicpuBlockDim(uint32_t blocks) { return set(cpu_blocks_, blocks); }

 private:
  static const StorageShape* of(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape() : nullptr;
  }
  template <class T>
  static ge::graphStatus set(T& setting, T value) {
    setting = value;
    return ge::GRAPH_SUCCESS;
  }

  const void* compile_info_;
  TilingData data_;
  std::array<size_t, 16> workspaces_ = {};
  size_t workspace_count_ = 0;
  uint64_t key_ = 0;
  uint32_t blocks_ = 0;
  uint32_t schedule_mode_ = 0;
  uint32_t local_bytes_ = 0;
  uint32_t cpu_blocks_ = 0;
  int32_t condition_ = 0;
  bool atomic_ = false;
};

}  // namespace gert
