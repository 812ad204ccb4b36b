// What the kind of a device function (scalar, vector function or thread) means inside its body.
#pragma once

#include <map>
#include <set>

#include "tools/compiler/declarations.h"

namespace kiln::compiler {

class Contexts {
 public:
  // With `pure_simt`, every device function is a thread's.
  Contexts(const Tokens& tokens, Edits& edits, bool pure_simt)
      : tokens_(tokens), edits_(edits), pure_simt_(pure_simt) {}

  // For each declaration, in order.
  void enter(const Declaration& declared);

 private:
  void show_namespace(const Declaration& function, std::string_view space);

  const Tokens& tokens_;
  Edits& edits_;
  bool pure_simt_;
  std::multimap<std::string_view, std::string_view> spaces_;  // of the functions so far, by name
  std::set<std::string_view> global_scalar_;  // scalar device functions outside any namespace
};

}  // namespace kiln::compiler
