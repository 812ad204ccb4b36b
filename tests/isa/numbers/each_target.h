#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

namespace kiln::test {

// Runs `check` once with each SIMD target that this host has and Kiln compiles.
template <class Check>
void for_each_target(Check check) {
  const int64_t supported = hwy::SupportedTargets();
  const int64_t fallback = HWY_SCALAR | HWY_EMU128;
  for (const int64_t target : {int64_t{HWY_AVX3}, int64_t{HWY_AVX2}, int64_t{HWY_STATIC_TARGET}}) {
    if ((supported & target) == 0 && (target & fallback) == 0) continue;
    INFO("target ", hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace kiln::test
