// From a kernel file of any kind to an image.
#pragma once

#include <map>
#include <mutex>

#include "emu/chip/profile.h"
#include "linker/image.h"

namespace kiln::run {

inline constexpr uint64_t kMaxImageBytes = uint64_t{1200} << 20;

struct Program {
  std::string path;  // .s, .cpp, .asc or ELF
  std::vector<std::string> defines = {};
  std::vector<std::string> include_dirs = {};
  KernelKind cores = KernelKind::unspecified;
};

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

  std::mutex mutex_;
  std::map<std::vector<std::string>, Entry> entries_;
};

}  // namespace kiln::run
