#pragma once

#include <map>
#include <memory>
#include <string>

#include "tools/compiler/process.h"

namespace kiln::op {

using Files = std::map<std::string, std::string>;  // content, by relative path

// Sources that Kiln writes for an operator. The same files get the same folder in the cache, so
// that what is compiled from them is found again. Without a cache, they last as long as this.
class GeneratedFolder {
 public:
  explicit GeneratedFolder(const Files& files);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] bool is_temporary() const { return temporary_ != nullptr; }

 private:
  std::shared_ptr<compiler::WorkFolder> temporary_;
  std::string path_;
};

// `#include "PATH"`, with its line end. Throws InputError for a path that C++ cannot spell.
std::string include_line(const std::string& path);

}  // namespace kiln::op
