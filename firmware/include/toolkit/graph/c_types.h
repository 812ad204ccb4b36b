// The numbers of the toolkit's element types and formats. Tiling keys hold them.
#pragma once

// clang-format off
// X(name, number, bits); 0 bits where elements have no fixed size.
#define KILN_DATA_TYPES(X) \
  X(FLOAT, 0, 32) X(FLOAT16, 1, 16) X(INT8, 2, 8) X(INT32, 3, 32) X(UINT8, 4, 8) X(INT16, 6, 16) \
  X(UINT16, 7, 16) X(UINT32, 8, 32) X(INT64, 9, 64) X(UINT64, 10, 64) X(DOUBLE, 11, 64) \
  X(BOOL, 12, 8) X(STRING, 13, 0) X(DUAL_SUB_INT8, 14, 8) X(DUAL_SUB_UINT8, 15, 8) \
  X(COMPLEX64, 16, 64) X(COMPLEX128, 17, 128) X(QINT8, 18, 8) X(QINT16, 19, 16) X(QINT32, 20, 32) \
  X(QUINT8, 21, 8) X(QUINT16, 22, 16) X(RESOURCE, 23, 64) X(STRING_REF, 24, 0) X(DUAL, 25, 40) \
  X(VARIANT, 26, 64) X(BF16, 27, 16) X(UNDEFINED, 28, 0) X(INT4, 29, 4) X(UINT1, 30, 1) \
  X(INT2, 31, 2) X(UINT2, 32, 2) X(COMPLEX32, 33, 32) X(HIFLOAT8, 34, 8) X(FLOAT8_E5M2, 35, 8) \
  X(FLOAT8_E4M3FN, 36, 8) X(FLOAT8_E8M0, 37, 8) X(FLOAT6_E3M2, 38, 6) X(FLOAT6_E2M3, 39, 6) \
  X(FLOAT4_E2M1, 40, 4) X(FLOAT4_E1M2, 41, 4) X(HIFLOAT4, 42, 4) X(MAX, 43, 0)

// X(name, number)
#define KILN_FORMATS(X) \
  X(NCHW, 0) X(NHWC, 1) X(ND, 2) X(NC1HWC0, 3) X(FRACTAL_Z, 4) X(NC1C0HWPAD, 5) X(NHWC1C0, 6) \
  X(C1HWNC0, 9) X(NC1HWC0_C04, 12) X(FRACTAL_Z_C04, 13) X(CHWN, 14) X(HWCN, 16) X(C1HWNCoC0, 25) \
  X(MD, 26) X(NDHWC, 27) X(FRACTAL_ZZ, 28) X(FRACTAL_NZ, 29) X(NCDHW, 30) X(DHWCN, 31) \
  X(NDC1HWC0, 32) X(FRACTAL_Z_3D, 33) X(CN, 34) X(NC, 35) X(DHWNC, 36) X(FRACTAL_ZN_LSTM, 38) \
  X(FRACTAL_Z_G, 39) X(RESERVED, 40) X(ALL, 41) X(NULL, 42) X(ND_RNN_BIAS, 43) \
  X(FRACTAL_ZN_RNN, 44) X(NCL, 47) X(C1HWC0, 49) X(FRACTAL_NZ_C0_16, 50) X(FRACTAL_NZ_C0_32, 51) \
  X(FRACTAL_NZ_C0_2, 52) X(FRACTAL_NZ_C0_4, 53) X(FRACTAL_NZ_C0_8, 54) X(END, 55) X(MAX, 255)
// clang-format on

#define KILN_ROW(name, number, bits) C_DT_##name = (number),
enum C_DataType : unsigned char { KILN_DATA_TYPES(KILN_ROW) };
#undef KILN_ROW

#define KILN_ROW(name, number) C_FORMAT_##name = (number),
enum C_Format : unsigned char { KILN_FORMATS(KILN_ROW) };
#undef KILN_ROW
