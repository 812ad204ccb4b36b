// The constants of the timing model. Their values, meanings and sources are in emu/chip/*.toml.
#pragma once

#include <array>
#include <map>
#include <string>

#include "emu/model/work.h"

namespace kiln::emu {

// clang-format off
#define KILN_TIMING_CONSTANTS(X)                                                                  \
  X(launch) X(block_start) X(flag_latency) X(cross_core_latency)                                  \
  X(scalar_instruction) X(scalar_ub_access) X(dcache_hit) X(dcache_miss) X(dcci) X(dcci_all)      \
  X(write_back) X(icache_line_bytes) X(icache_bytes_aic) X(icache_bytes_aiv) X(icache_miss)       \
  X(hbm_tb_per_s) X(hbm_write_cost) X(hbm_min_burst_bytes) X(l2_tb_per_s) X(l2_bytes)             \
  X(unaligned_burst_bytes) X(same_line_cost) X(l2_latency) X(hbm_latency) X(store_latency)        \
  X(dma_issue) X(gm_ub_rate) X(gm_l1_rate) X(ub_gm_rate) X(fix_gm_rate)                           \
  X(hit_burst) X(miss_burst) X(reformat_hit_burst) X(reformat_miss_burst)                         \
  X(l1_l0a_rate) X(l1_l0b_rate) X(l1_transposed_rate) X(l1_table_rate) X(ub_l1_rate) X(fill_rate) \
  X(img2col_l0b_extra) X(fix_elements) X(fix_on_chip_rate) X(on_chip_issue) X(on_chip_latency)    \
  X(mad_issue) X(mad_latency) X(k_16bit) X(k_f32) X(k_hf32) X(k_8bit) X(k_4bit)                   \
  X(counter_mode) X(bank_write_conflict)                                                          \
  X(block_setup) X(scalar_paired) X(scalar_divide) X(scalar_command) X(first_read)                \
  X(hbm_transfer_bytes) X(short_burst_cost) X(reformat_issue) X(same_line_reformat_cost)          \
  X(vector_issue) X(scalar_float)                                                                 \
  X(link_gb_per_s) X(link_latency) X(collective_rate)
// clang-format on

struct TimingProfile {
#define KILN_FIELD(name) double name = 0;
  KILN_TIMING_CONSTANTS(KILN_FIELD)
#undef KILN_FIELD

  // By VectorClass: cycles to start, and cycles for a repeat of 32-bit or of narrower elements.
  std::array<double, kVectorClassCount> vector_start = {};
  std::array<double, kVectorClassCount> vector_repeat = {};
  std::array<double, kVectorClassCount> vector_repeat_narrow = {};

  // Vector and SIMT functions read their own constants by name.
  std::map<std::string, double, std::less<>> registers;
};

constexpr Cycle cycles(double amount) { return static_cast<Cycle>(amount * 2 + 1) / 2; }

}  // namespace kiln::emu
