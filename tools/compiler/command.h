// What `kiln cc` was asked to do. It takes the flags of clang and of the vendor's compiler.
#pragma once

#include "tools/compiler/compile.h"
#include "tools/compiler/process.h"

namespace kiln::compiler {

enum class Language : uint8_t { by_content, ascend, plain };

// A source, or else something for the linker: an object, a library or a flag.
struct Input {
  std::string text;
  bool is_source = false;
  Language language = Language::by_content;
};

struct Command {
  std::vector<Input> inputs;
  std::string output;
  std::string chip;  // empty: what `options.npu_arch` says
  Options options;   // its flags are for both sides
  Arguments host_flags;
  Arguments core_flags;
  bool compile_only = false;
  bool check_only = false;
  bool write_dependencies = false;
  std::string launch_headers;  // a folder for them, if they are wanted
  std::string dependency_file;
  std::string dependency_target;

  [[nodiscard]] Options for_host() const { return with_flags(host_flags); }
  [[nodiscard]] Options for_cores() const { return with_flags(core_flags); }

 private:
  [[nodiscard]] Options with_flags(const Arguments& more) const {
    Options side = options;
    side.flags = side.flags + more;
    return side;
  }
};

// Throws InputError.
Command parse_command(const Arguments& arguments);

}  // namespace kiln::compiler
