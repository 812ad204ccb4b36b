// Programs built with --enable-simt, in which a kernel is what each thread runs. Its entry takes
// the shape of the launch before the kernel's own parameters.
#pragma once

#include "cce/simt.h"

#ifdef __CCE_AICORE__
#include "kiln/entry.h"

namespace kiln {

template <class... Parameters>
struct GridEntry {
  template <void (*kKernel)(Parameters...)>
  __attribute__((nodebug)) static void start(uint32_t threads_x, uint32_t threads_y,
                                             uint32_t threads_z, uint32_t grid_x, uint32_t grid_y,
                                             Parameters... arguments) {
    const KernelScope scope;
    simt::grid_width = grid_x;
    simt::grid_height = grid_y;
    cce::async_invoke<kKernel>({threads_x, threads_y, threads_z}, arguments...);
  }

  template <void (*kKernel)(Parameters...), class... Description>
  static constexpr auto describe(Description... description) {
    using Whole = Entry<uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, Parameters...>;
    return Whole::template describe<start<kKernel>>(description...);
  }
};

}  // namespace kiln

#else
#include <functional>

#include "kiln/launch.h"

namespace kiln {

// Calling a kernel only keeps its arguments, as the shape is not known until launch().
inline thread_local std::function<void(cce::dim3, cce::dim3)> stage_with_shape;

template <class... Arguments>
void stage(const KilnModule* module, const char* pretty_name, const Arguments&... arguments) {
  stage_with_shape = [=](cce::dim3 grid, cce::dim3 threads) {
    stage_arguments(module, pretty_name, threads.x, threads.y, threads.z, grid.x, grid.y,
                    arguments...);
  };
}

// The third value is the size of the dynamic UB, which changes no result.
template <class Bytes = int>
void launch(cce::dim3 grid, cce::dim3 threads, Bytes = {}, void* stream = nullptr) {
  stage_with_shape(grid, threads);
  kiln_launch_staged(grid.x * grid.y * grid.z, stream);
}

}  // namespace kiln
#endif
