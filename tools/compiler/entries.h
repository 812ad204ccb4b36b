// What a kernel's definition becomes: an entry for the cores, or a stub for the host.
#pragma once

#include <map>

#include "tools/compiler/declarations.h"
#include "tools/compiler/rewrite.h"

namespace kiln::compiler {

// From __vector__, __cube__ or __mix__ on the kernel, or KERNEL_TASK_TYPE_DEFAULT inside it.
Cores declared_cores(const Tokens& tokens, const Declaration& kernel);

class Entries {
 public:
  Entries(const Tokens& tokens, Edits& edits, const Rewriting& how)
      : tokens_(tokens), edits_(edits), how_(how) {}

  // For each kernel's definition, in order.
  void write(const Declaration& declared);

 private:
  struct Kernel;

  void write_stub(const Kernel& kernel);
  void write_launcher(const Kernel& kernel);
  void write_entry(const Kernel& kernel);
  void write_instantiator(const Kernel& kernel);
  [[nodiscard]] std::string workspace_statements(const Kernel& kernel) const;

  const Tokens& tokens_;
  Edits& edits_;
  const Rewriting& how_;
  std::map<std::string_view, unsigned> namesakes_;
};

}  // namespace kiln::compiler
