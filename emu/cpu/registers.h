#pragma once

namespace kiln::emu {

// The scalar registers: X0 to X30, then these, then the halves of Q0 to Q31, low half first.
namespace reg {
inline constexpr unsigned kLink = 30, kSp = 31, kPc = 32, kNzcv = 33, kFpsr = 34, kFpcr = 35;
inline constexpr unsigned kFirstVector = 36, kCount = kFirstVector + 64;
}  // namespace reg

}  // namespace kiln::emu
