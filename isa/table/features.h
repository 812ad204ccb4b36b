// What one chip has and another lacks. A profile's [lacks] table and the rows name these.
#pragma once

#include <string_view>

#include "isa/types/types.h"

namespace kiln::isa {

// clang-format off
#define KILN_FEATURES(FEATURE)                                                                   \
  FEATURE(ub_to_l1) FEATURE(l1_to_ub) FEATURE(l0c_to_ub) FEATURE(l1_to_gm) FEATURE(gm_to_l0)     \
  FEATURE(fill_l0) FEATURE(transpose_to_l0a) FEATURE(nddma) FEATURE(loop_mode) FEATURE(dn2nz)    \
  FEATURE(nz2dn) FEATURE(compact_copy) FEATURE(load2d_v2) FEATURE(l1_boundary)                   \
  FEATURE(image_load) FEATURE(mx) FEATURE(sparse) FEATURE(gemv_off) FEATURE(fix_scaled_float)    \
  FEATURE(extended_vector) FEATURE(registers) FEATURE(simt) FEATURE(mutex) FEATURE(cross_mode4)  \
  FEATURE(scalar_atomics) FEATURE(ssbuf) FEATURE(ub_check)
// clang-format on

#define KILN_ENUMERATOR(name) name,
#define KILN_SPELLING(name) #name,
// Every chip has `none`.
enum class Feature : uint8_t { none, KILN_FEATURES(KILN_ENUMERATOR) };
inline constexpr std::string_view kFeatureNames[] = {"", KILN_FEATURES(KILN_SPELLING)};
#undef KILN_ENUMERATOR
#undef KILN_SPELLING
#undef KILN_FEATURES

inline constexpr size_t kFeatureCount = std::size(kFeatureNames);

constexpr std::string_view name_of(Feature feature) { return kFeatureNames[index_of(feature)]; }

}  // namespace kiln::isa
