// An operator's folder: op_host/ holds its definition, inference and tiling, and op_kernel/ its
// kernels. Every failure is an InputError.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/compiler/compile.h"
#include "tools/op/repository.h"

namespace kiln::op {

struct HostSource {
  Path path;
  // If one that is not essential fails to compile, the operator goes without it.
  bool essential = true;
};

struct Headers {
  std::set<Path> files;  // the sources, and what they include from outside the library
  GeneratedFolder forwarding;
  std::vector<std::string> include_dirs;  // to search before the library
};

class Project {
 public:
  // `options` are the user's, for both halves.
  Project(const std::string& folder, compiler::Options options);

  [[nodiscard]] const Path& folder() const { return folder_; }
  [[nodiscard]] const compiler::Options& options() const { return options_; }
  // Where the headers of Ascend C and of the toolkit are. They last as long as this.
  [[nodiscard]] const Paths& library_folders() const { return library_folders_; }
  // What was read to make those that are generated.
  [[nodiscard]] const compiler::Product& library_origin() const { return library_origin_; }
  [[nodiscard]] bool is_generated(const Path& header) const;
  [[nodiscard]] bool serves_other_chip(const Path& source) const;

  // `half` is op_host or op_kernel.
  Headers headers_of(const Paths& sources, const char* half);

  // With these, `kiln cc` finds the headers of the kernels and of their unit tests, as headers_of
  // does.
  std::vector<std::string> unit_test_include_dirs();

  std::vector<HostSource> host_sources();
  // The sources near the headers in use that mention one of these functions or classes.
  Paths sources_mentioning(const std::set<std::string>& names, const std::set<Path>& headers);
  // `name` is what the OpDef or the build calls the file, with or without its extension.
  [[nodiscard]] Path kernel_source(const std::string& name) const;

 private:
  Path folder_;
  compiler::Options options_;
  Repository repository_;
  compiler::WorkFolder work_;
  compiler::Product library_origin_;
  Paths library_folders_;
};

// "AddRmsNorm" gives "add_rms_norm".
std::string snake_case(std::string_view type);

Paths toolkit_folders();

}  // namespace kiln::op
