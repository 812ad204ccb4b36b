// The checkout around an operator. Its build copies and flattens folders and lists dozens of
// include paths, all in CMake. Kiln runs no CMake, and instead looks for what the sources name.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "tools/op/generated.h"

namespace kiln::op {

using Path = std::filesystem::path;
using Paths = std::vector<Path>;

// Whether a part of the path, like arch35/ or tiling_arch35.cpp, is for another generation.
bool is_for_other_chip(const Path& path, unsigned npu_arch);

// The checkout; or, of an unpacked archive, the highest folder nearby that CMake builds.
Path root_of(const Path& folder);

struct FoundHeaders {
  // The sources, and whatever they include from outside the library's folders.
  std::set<Path> files;
  // Headers that only include the real one, under each spelling that no search path resolves.
  // They lie below kForwardingFolder, so that a spelling may start with "../".
  Files forwarding;
};

inline constexpr const char* kForwardingFolder = "a/b/c/d/e/f";

class Repository {
 public:
  // `others` are searched as well, after the operator's own checkout.
  Repository(Path operator_folder, Paths others, unsigned npu_arch);

  // Follows every #include, whatever #if it is under. `user` comes before `library`.
  FoundHeaders find_headers(const Paths& sources, const Paths& user, const Paths& library);
  // The C++ sources in or below a folder of the repository.
  Paths sources_under(const Path& folder);

 private:
  const std::multimap<std::string, Path>& index();
  void add_to_index(const Path& root);
  std::optional<Path> nearest(const Path& spelling, const Path& includer);

  Path folder_;
  Paths others_;
  unsigned npu_arch_;
  std::optional<std::multimap<std::string, Path>> index_;  // by file name
};

}  // namespace kiln::op
