// The addresses that scalar code sees. L1, L0 and the other buffers have none: instructions
// address them by offset.
#pragma once

#include <cstdint>

namespace kiln::memory_map {

struct Window {
  uint64_t base;
  uint64_t bytes;

  [[nodiscard]] constexpr uint64_t end() const { return base + bytes; }
  [[nodiscard]] constexpr bool contains(uint64_t address) const { return address - base < bytes; }
};

inline constexpr uint64_t kMiB = 1 << 20;

// At 0, because kernels form UB pointers from small integers.
inline constexpr Window kUb{0, 8 * kMiB};
inline constexpr Window kSsbuf{0x0080'0000, kMiB};
// Code and constants.
inline constexpr Window kCode{0x0100'0000, 64 * kMiB};
// Each core has its own copy of these two.
inline constexpr Window kGlobals{0x0800'0000, 15 * kMiB};
inline constexpr Window kStack{0x0900'0000, kMiB};
// An image's own GM data, within reach of `adrp`. Each device has one copy.
inline constexpr Window kImageGm{0x4000'0000, 1024 * kMiB};

inline constexpr unsigned kMaxDevices = 8;
inline constexpr uint64_t kDeviceGmBytes = uint64_t{64} << 30;
// Device d owns the d-th kDeviceGmBytes.
inline constexpr Window kGm{kDeviceGmBytes, kMaxDevices* kDeviceGmBytes};

// Set in the GM address operand of a transfer, this bit keeps the transfer out of L2.
inline constexpr uint64_t kBypassL2 = uint64_t{1} << 62;

// The return address of a kernel: getting here ends the block.
inline constexpr uint64_t kExit = kCode.base - 0x1000;

}  // namespace kiln::memory_map
