// Tiling keys that hold the template arguments of a kernel. Each parameter has a field of the key,
// from bit 0 up. An unsigned one is stored as its position in the declared list, and any other as
// its value. tools/op/template_key.cpp decodes the key.
#pragma once

#include <stdint.h>

#include "../graph/c_types.h"

#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// These tie a type to a parameter of the operator. They are no values of a key.
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

#if defined(__CHECK_FEATURE_AT_PRECOMPILE)
// Kiln reads the declarations from preprocessed text, where they stay as they were written.
#elif defined(__CCE_AICORE__) && !defined(KILN_HOST_LAUNCHED)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include <algorithm>
#include <vector>

#include "../base/dlog_pub.h"
#include "../kiln/template_values.h"

namespace AscendC {}  // namespace AscendC

namespace kiln::toolkit {

struct KeyField {
  const char* name;
  unsigned bits;
  std::vector<uint64_t> listed = {};  // for an unsigned parameter
};

inline uint64_t encode_key(const std::vector<KeyField>& fields,
                           const std::vector<uint64_t>& values) {
  uint64_t key = 0;
  unsigned shift = 0;
  for (size_t i = 0; i < std::min(fields.size(), values.size()); shift += fields[i++].bits) {
    const std::vector<uint64_t>& listed = fields[i].listed;
    const auto found = std::find(listed.begin(), listed.end(), values[i]);
    if (!listed.empty() && found == listed.end()) {
      log(nullptr, 0, "ASCENDC_TPL_UINT_DECL(%s) does not list %lu", fields[i].name, values[i]);
      return INVALID_TILING_KEY;
    }
    key |= (listed.empty() ? values[i] : found - listed.begin()) << shift;
  }
  return key;
}

}  // namespace kiln::toolkit

#define ASCENDC_TPL_BOOL_DECL(name, ...) {#name, 1}
#define ASCENDC_TPL_DTYPE_DECL(name, ...) {#name, 8}
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) {#name, 8}
#define ASCENDC_TPL_FORMAT_DECL(name, ...) {#name, 8}
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) {#name, 8}
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
  {#name, bits, ::kiln::op::listed_values({__VA_ARGS__})}
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  static inline std::vector<::kiln::toolkit::KeyField> kiln_key_fields() { return {__VA_ARGS__}; }
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::kiln::toolkit::encode_key(kiln_key_fields(), {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#endif
