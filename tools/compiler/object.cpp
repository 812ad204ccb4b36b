#include "tools/compiler/object.h"

#include <algorithm>
#include <filesystem>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tools/compiler/instrument.h"
#include "tools/compiler/standard_headers.h"

namespace kiln::compiler {
namespace {

constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 30;

// Less than this is parsed faster than a precompiled header is loaded.
constexpr size_t kWorthPrecompiling = 200'000;

// Empty if the text does not compile alone.
std::string precompiled(const std::string& standard, const Arguments& command) {
  const CacheEntry entry(command +
                         Arguments{"precompiled header", file_stamp(command[0]), standard});
  if (auto found = entry.find()) return std::move(found->bytes);
  const WorkFolder work;
  const std::string input = work.file("standard.ii");
  const std::string output = work.file("standard.pch");
  write_file(input, standard);
  // With `-x c++-header`, clang would apply the user's -include and -D a second time.
  const Arguments flags{"-S",
                        "-Xclang",
                        "-emit-pch",
                        "-Xclang",
                        "-fpch-instantiate-templates",
                        "-Xclang",
                        "-fmodules-embed-all-files"};
  Product header;
  if (run_program(command + flags + Arguments{input, "-o", output}).ok) {
    header.bytes = read_file(output, kMaxObjectBytes);
  }
  entry.store(header);
  return std::move(header.bytes);
}

// Runs clang's front end.
Finished parse(const std::string& text, const Arguments& command, const Arguments& output,
               const WorkFolder& work) {
  const std::string input = work.file("in.ii");
  const SeparatedText parts =
      cache_folder().empty() ? SeparatedText{} : separate_standard_headers(text);
  const std::string header =
      parts.standard.size() < kWorthPrecompiling ? "" : precompiled(parts.standard, command);
  if (!header.empty()) {
    const std::string path = work.file("standard.pch");
    write_file(path, header);
    write_file(input, parts.rest);
    const Arguments use{"-Xclang", "-include-pch", "-Xclang", path, "-Xclang", "-fno-validate-pch"};
    Finished quick = run_program(command + use + output + Arguments{input});
    if (quick.ok) return quick;
  }
  // Only the headers' own order decides what is an error.
  write_file(input, text);
  return run_program(command + output + Arguments{input});
}

// Errors in the source are a product too, with no bytes, since many test cases may share it.
Product object_or_errors(const std::string& text, const Arguments& command,
                         const Instrumentation* how) {
  const WorkFolder work;
  const Arguments to_object{"-c", "-o", work.file("out.o")};
  const std::string ir = work.file("in.ll");
  const Arguments to_ir{"-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", ir};
  Finished parsed = how == nullptr ? parse(text, command, to_object, work)
                                   : parse(text, command + instrumented_front_end(), to_ir, work);
  Product object{.bytes = "", .warnings = std::move(parsed.output)};
  if (!parsed.ok) {
    // A crash or a full disk may not happen again.
    object.inputs_complete = object.warnings.ends_with(" generated.\n") &&
                             object.warnings.find(work.path()) == std::string::npos;
    return object;
  }
  if (how != nullptr) {
    write_file(ir, instrument(read_file(ir, kMaxObjectBytes), object.warnings, *how));
    object.warnings += run_or_throw(command + to_object + Arguments{ir});
  }
  object.bytes = read_file(work.file("out.o"), kMaxObjectBytes);
  return object;
}

}  // namespace

Product compile_text(const std::string& text, const Arguments& command,
                     const Instrumentation* how) {
  // Debug information names the working folder.
  const bool debug =
      std::ranges::any_of(command, [](auto& flag) { return flag.starts_with("-g"); });
  const CacheEntry entry(command + Arguments{file_stamp(command[0]), digest(text),
                                             debug ? std::filesystem::current_path() : "",
                                             how == nullptr ? "" : how->key()});
  std::optional<Product> object = entry.find();
  if (!object) {
    object = object_or_errors(text, command, how);
    entry.store(*object);
  }
  if (object->bytes.empty()) throw PlacedError(object->warnings);
  return std::move(*object);
}

}  // namespace kiln::compiler
