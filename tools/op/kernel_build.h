// From an operator's op_kernel/ to an image, for one tiling key and one choice of types.
#pragma once

#include "linker/image.h"
#include "tools/op/build_options.h"
#include "tools/op/kernel_facts.h"
#include "tools/op/project.h"
#include "tools/op/signature.h"
#include "tools/op/tiling_fields.h"

namespace kiln::op {

struct Kernel {
  linker::ImagePtr image;
  KernelFacts facts;
  std::vector<TilingLayout> layouts;  // the structs that it reads its tiling data as
};

class KernelBuilder {
 public:
  KernelBuilder(Project& project, const Definition& definition, const Configuration& configuration,
                const BuildOptions& build);

  // The image's one kernel takes a pointer for each input and output, then one for the outputs'
  // shapes if the kernel gives any, then the workspace and the tiling data.
  // Throws Defect if there is no kernel for the key, and InputError with clang's messages.
  const Kernel& get(const Signature& signature, uint64_t key);

 private:
  [[nodiscard]] std::string entry_source(const KernelFacts& facts) const;

  const Definition& definition_;
  const Configuration& configuration_;
  std::string name_;
  Path source_;
  Headers headers_;
  std::string structs_;
  compiler::Options options_;
  std::map<std::vector<std::string>, Kernel> built_;  // by their macros
};

}  // namespace kiln::op
