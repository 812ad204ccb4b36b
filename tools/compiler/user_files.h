// The user's own sources and headers, followed through their #include lines without regard to
// conditions. That tells two things that clang does not: which files must be converted before it
// can read them, and which files it looks for in vain.
#pragma once

#include "tools/compiler/cache.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

class UserFiles {
 public:
  // The files, and those whose absence matters, become inputs of `product`.
  UserFiles(const Arguments& include_dirs, const WorkFolder& work, Product& product)
      : include_dirs_(include_dirs), work_(work), product_(product) {}

  void follow(const std::string& path);

  // For clang: shows it converted copies of the files that need one.
  [[nodiscard]] const Arguments& remapping_flags() const { return remapping_flags_; }

 private:
  void read(const std::string& path);
  void look_for(std::string_view operand, const std::string& includer);

  const Arguments& include_dirs_;
  const WorkFolder& work_;
  Product& product_;
  std::set<std::string> seen_;  // by stamp, as a file has many paths
  Arguments pending_;
  Arguments remapping_flags_;
};

}  // namespace kiln::compiler
