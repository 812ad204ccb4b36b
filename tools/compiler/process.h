// Running other programs, never through a shell.
#pragma once

#include <string>
#include <vector>

#include "isa/support/temporary.h"

namespace kiln::compiler {

using Arguments = std::vector<std::string>;

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Finished {
  bool ok = false;
  std::string output;  // stdout and stderr together
};

// `arguments[0]` is the program's path.
Finished run_program(const Arguments& arguments);
// Gives the output of a program that succeeds, and throws it as a PlacedError otherwise.
std::string run_or_throw(const Arguments& arguments);

// A private temporary folder, removed with its content.
class WorkFolder {
 public:
  WorkFolder();

  [[nodiscard]] const std::string& path() const { return folder_.path(); }
  [[nodiscard]] std::string file(const std::string& name) const { return path() + "/" + name; }

 private:
  TemporaryPath folder_;
};

}  // namespace kiln::compiler
