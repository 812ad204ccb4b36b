#pragma once

#include <string>

namespace kiln {

// Owns a file or a folder, which goes with its content when this does. Make the path after the
// owner, so that no signal can come between.
class TemporaryPath {
 public:
  // A name that nothing has, which starts with `prefix`.
  explicit TemporaryPath(const std::string& prefix);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// For a program's main(): a signal that ends it first removes every TemporaryPath.
void remove_temporaries_on_signals();

}  // namespace kiln
