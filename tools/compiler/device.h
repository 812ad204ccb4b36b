// The device side of compilation: sources to objects for each kind of core.
#pragma once

#include <functional>

#include "tools/compiler/kernels.h"
#include "tools/compiler/preprocess.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

// What the linker needs of one source.
struct DeviceCode : Preprocessed {
  std::string aic_object = {};  // empty if it was not compiled for that kind of core
  std::string aiv_object = {};
  bool exports = false;
  KnownKinds kinds = {};
};

// Gives launched_instances of the source at this index. It is called only for template kernels.
using Launched = std::function<Arguments(size_t source, const Survey& found)>;

// Compiles for each kind of core that the sources' kernels may need. Without a kernel that is
// both kinds if they export functions, and otherwise neither.
std::vector<DeviceCode> compile_for_cores(const Arguments& paths, const Options& options,
                                          Dialect dialect, const Launched& launched);

// Builds in the strict dialect. What only the lenient one accepts is built in that, with a warning.
Product in_either_dialect(const Options& options, const std::function<Product(Dialect)>& build);

// As compile_image, for several files.
Product cached_image(const Arguments& paths, const Options& options);

// The start-up code that every image is linked with.
Product startup_object();

}  // namespace kiln::compiler
