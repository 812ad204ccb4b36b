#include "emu/cpu/register_file.h"

namespace kiln::emu {
namespace {

constexpr unsigned kFlagsShift = 28;
// The bits that ARMv8.0 has.
constexpr uint32_t kFpsrBits = 0xf800009f;
constexpr uint32_t kFpcrBits = 0x07f70000;

}  // namespace

uint64_t RegisterFile::read(unsigned index) const {
  if (index <= reg::kSp) return x[index];
  if (index == reg::kNzcv) return uint64_t{nzcv} << kFlagsShift;
  if (index == reg::kFpsr) return fpsr;
  if (index == reg::kFpcr) return fpcr;
  const unsigned half = index - reg::kFirstVector;
  return half < reg::kCount - reg::kFirstVector ? v[half / 2][half % 2] : 0;
}

void RegisterFile::write(unsigned index, uint64_t value) {
  const auto low = static_cast<uint32_t>(value);
  if (index <= reg::kSp) x[index] = value;
  if (index == reg::kNzcv) nzcv = low >> kFlagsShift;
  if (index == reg::kFpsr) fpsr = low & kFpsrBits;
  if (index == reg::kFpcr) fpcr = low & kFpcrBits;
  const unsigned half = index - reg::kFirstVector;
  if (half < reg::kCount - reg::kFirstVector) v[half / 2][half % 2] = value;
}

}  // namespace kiln::emu
