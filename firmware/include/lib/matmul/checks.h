// The mistakes with a Matmul object that the vendor's library, or the chip, would not forgive.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
#include "kiln/inner_axis.h"
#include "lib/matmul/types.h"

namespace kiln::matmul {

constexpr Declared::Memory memory_of(Space space) {
  if (space == Space::gm) return Declared::gm;
  return space == Space::ub ? Declared::ub : (space == Space::l1 ? Declared::l1 : Declared::l0c);
}

inline constexpr const char* kMemoryNames[] = {"GM", "UB", "TSCM", "CO1"};
inline constexpr const char* kFormatNames[16] = {
    "ND", "NZ", "ZN", "ZZ", "NN", "ND_ALIGN", "SCALAR", "VECTOR", "COLUMN_MAJOR"};

constexpr const char* transposition_name(bool transposed) {
  return transposed ? "transposed" : "not transposed";
}

KILN_INLINE void disagree(Severity severity, const char* operand, const char* here,
                          const char* there, const char* message) {
  __kiln_report_finding(Finding::layout, severity, message,
                        "make the MatmulType, the call and the tiling say the same", operand, here,
                        there);
}

template <class Type>
KILN_INLINE void check_position(const char* operand, Space given) {
  constexpr Space kDeclared = space_of(Type::pos);
  if (given == kDeclared) return;
  disagree(Severity::error, operand, kMemoryNames[memory_of(given)],
           kMemoryNames[memory_of(kDeclared)],
           "Matmul's %s is a tensor in %s, but its MatmulType says %s");
}

template <class Type>
KILN_INLINE void check_tiling(const char* operand, const Declared& noted) {
  constexpr Declared::Memory kMemory = memory_of(space_of(Type::pos));
  constexpr const char* kMessage =
      "Matmul's %s is %s in its MatmulType, but the tiling was made for %s";
  if (noted.memory != kMemory) {
    disagree(Severity::error, operand, kMemoryNames[kMemory], kMemoryNames[noted.memory], kMessage);
  } else if (noted.format != uint32_t(Type::format)) {
    disagree(Severity::error, operand, kFormatNames[uint32_t(Type::format)],
             kFormatNames[noted.format], kMessage);
  }
}

// An object for 16-bit operands outside TSCM may leave a declared transposition unused.
template <class Type>
KILN_INLINE void check_transposition(const char* operand, bool called, const Declared* noted) {
  constexpr bool kStrict = sizeof(typename Type::T) != 2 || space_of(Type::pos) == Space::l1;
  if (called != Type::isTrans && (called || kStrict)) {
    disagree(Severity::error, operand, transposition_name(called), transposition_name(!called),
             "Matmul's %s is %s in this call, but %s in its MatmulType");
  } else if (noted != nullptr && noted->transposed != called) {
    disagree(kStrict ? Severity::error : Severity::warning, operand, transposition_name(called),
             transposition_name(!called), "Matmul's %s is %s in this call, but %s in the tiling");
  }
}

// The vendor's object streams tiles through L1 by these counts. Kiln's does not need them.
KILN_INLINE void check_l1_plan(const TCubeTiling& tiling) {
  const bool one_tile = tiling.singleCoreM <= tiling.baseM && tiling.singleCoreN <= tiling.baseN &&
                        tiling.singleCoreK <= tiling.baseK;
  if (one_tile ||
      (tiling.depthA1 > 0 && tiling.depthB1 > 0 && tiling.stepM > 0 && tiling.stepN > 0)) {
    return;
  }
  __kiln_report_finding(Finding::queue, Severity::error,
                        "the tiling has depthA1 = %d, depthB1 = %d, stepM = %d and stepN = %d, but "
                        "each must be above 0",
                        "take the tiling from MatmulApiTiling, or set each to at least 1",
                        tiling.depthA1, tiling.depthB1, tiling.stepM, tiling.stepN);
}

KILN_INLINE void report_no_workspace() {
  __kiln_report_finding(Finding::state, Severity::error,
                        "Iterate<false> keeps its results in a workspace, and none has been given",
                        "call SetWorkspace first, with room for this core's share of C");
}

KILN_INLINE void report_endless_wait() {
  __kiln_report_finding(Finding::deadlock, Severity::fatal,
                        "WaitIterateAll waits for a signal that the AIC was not asked to send",
                        "call IterateAll<false> with waitIterateAll = true before each wait");
}

}  // namespace kiln::matmul
