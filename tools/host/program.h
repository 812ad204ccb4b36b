// From a kernel file of any kind to an image.
#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "emu/chip/profile.h"
#include "linker/image.h"
#include "tools/compiler/compile.h"

namespace kiln::host {

inline constexpr uint64_t kMaxImageBytes = uint64_t{1200} << 20;

struct Program {
  std::string path;  // .s, .cpp, .asc or ELF
  std::vector<std::string> defines = {};
  std::vector<std::string> include_dirs = {};
  KernelKind cores = KernelKind::unspecified;
  std::string ascendc = {};  // these two as in compiler::Options
  int optimisation = 1;

  auto operator<=>(const Program&) const = default;
};

compiler::Options compiler_options(const Program& program, const emu::Profile& chip);

// Throws InputError.
linker::ImagePtr build_program(const Program& program, const emu::Profile& chip);

// Builds each program once for each chip. Safe on any thread.
class ProgramCache {
 public:
  linker::ImagePtr get(const Program& program, const emu::Profile& chip);

 private:
  struct Entry {
    std::mutex building;
    linker::ImagePtr image;
  };

  // With all that an image takes from its chip.
  using Key = std::tuple<Program, std::string, unsigned, decltype(emu::Profile::bytes)>;

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace kiln::host
