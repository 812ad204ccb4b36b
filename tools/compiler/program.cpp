#include "tools/compiler/program.h"

#include <fmt/core.h>

#include <filesystem>
#include <future>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tools/compiler/device.h"
#include "tools/compiler/rewrite.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxProgramBytes = uint64_t{4} << 30;
constexpr unsigned kModuleVersion = 1;

// Defines the __kiln_module() of firmware/include/kiln/launch.h. The image goes in as an object
// of its own, so that both sides can be compiled at once.
std::string module_source(const std::string& symbol, unsigned npu_arch) {
  return fmt::format(R"(
# 1 "<kiln module>"
extern "C" const char {0}[], {0}_end[];
static const KilnModule* __kiln_module() {{
  static const KilnModule module = {{{1}, {2}, {0}, {0}_end}};
  return &module;
}}
__attribute__((constructor(101))) static void __kiln_register() {{
  kiln_register_module(__kiln_module());
}}
)",
                     symbol, kModuleVersion, npu_arch);
}

std::string embed_image(const std::string& object, const std::string& symbol,
                        const std::string& image) {
  const WorkFolder work;
  write_file(work.file("host.o"), object);
  write_file(work.file("image"), image);
  write_file(work.file("image.s"),
             fmt::format(".section .rodata.kiln, \"a\"\n.weak {0}, {0}_end\n.hidden {0}, {0}_end\n"
                         "{0}: .incbin \"image\"\n{0}_end:\n.section .note.GNU-stack, \"\"\n",
                         symbol));
  run_or_throw(
      {clang_path(), "-c", "-I", work.path(), work.file("image.s"), "-o", work.file("image.o")});
  run_or_throw(
      {lld_path(), "-r", work.file("host.o"), work.file("image.o"), "-o", work.file("both.o")});
  return read_file(work.file("both.o"), kMaxProgramBytes);
}

Product c_object(const std::string& path, const Command& command) {
  const WorkFolder work;
  Product object;
  object.warnings =
      run_or_throw(Arguments{clang_path(), "-fPIC"} + search_flags(command.options) +
                   command.host_flags + Arguments{"-x", "c", "-c", path, "-o", work.file("c.o")});
  object.bytes = read_file(work.file("c.o"), kMaxProgramBytes);
  object.inputs = {path};
  return object;
}

Product host_object(const Input& source, const Command& command) {
  if (source.text.ends_with(".c")) return c_object(source.text, command);
  Options host = command.options;
  host.flags = host.flags + command.host_flags + Arguments{"-Wno-unused-command-line-argument"};
  const Arguments key =
      cache_key("object", {source.text, std::to_string(index_of(source.language))}, host);
  const CacheEntry entry(key);
  if (auto found = entry.find()) return *found;
  const Arguments compiler = clang_for(Side::host) + host.flags;

  Preprocessed text;
  bool ascend = source.language == Language::ascend;
  if (!ascend) {
    text = preprocess(source.text, Side::plain_host, host);
    const Survey found = survey(text.text);
    ascend = source.language == Language::by_content && (found.launches || found.has_markers);
  }
  Product object;
  if (ascend) {
    Options cores = command.options;
    cores.defines.emplace_back("KILN_HOST_LAUNCHED");
    auto device = std::async(std::launch::async, build_image, Arguments{source.text}, cores);
    text = preprocess(source.text, Side::host, host);
    const std::string symbol =
        "__kiln_image_" + digest(text.text + std::string(name_of(host.cores)));
    std::exception_ptr host_error;
    try {
      // The device compilation has warned about the same text.
      object = compile_text(rewrite(text.text, Target::host) + module_source(symbol, host.npu_arch),
                            compiler + Arguments{"-w", "-Wno-c++11-narrowing"});
    } catch (const InputError&) {
      host_error = std::current_exception();
    }
    const Product image = device.get();
    if (host_error) std::rethrow_exception(host_error);
    object = {embed_image(object.bytes, symbol, image.bytes), image.warnings, image.inputs};
  } else {
    object = compile_text(rewrite(text.text, Target::host),
                          compiler + Arguments{"-Wno-parentheses-equality"});
  }
  object.inputs.insert(text.inputs.begin(), text.inputs.end());
  entry.store(object);
  return object;
}

void write_dependencies(const Command& command, const std::string& output, const Product& product) {
  if (!command.write_dependencies) return;
  const auto escaped = [](std::string_view path) {
    std::string text;
    for (const char c : path) {
      if (c == ' ' || c == '#') text += '\\';
      text.append(c == '$' ? 2 : 1, c);
    }
    return text;
  };
  std::string rule =
      command.dependency_target.empty() ? escaped(output) : command.dependency_target;
  rule += ':';
  for (const std::string& input : product.inputs) {
    if (!file_stamp(input).empty()) rule += " \\\n  " + escaped(input);
  }
  const std::string beside = fs::path(output).replace_extension(".d");
  write_file(command.dependency_file.empty() ? beside : command.dependency_file, rule + '\n');
}

void write_executable(const std::string& path, const std::string& built) {
  write_file(path, read_file(built, kMaxProgramBytes));
  if (fs::is_regular_file(path)) fs::permissions(path, fs::status(built).permissions());
}

std::string link_program(const Command& command, const std::string& output) {
  const std::string library = library_folder();
  const WorkFolder work;
  std::string warnings;
  Arguments link = Arguments{clang_path(), "--ld-path=" + lld_path(), "-o", work.file("program"),
                             "-Wno-unused-command-line-argument"} +
                   command.host_flags;
  for (const Input& input : command.inputs) {
    link.push_back(input.is_source ? work.file(fmt::format("{}.o", link.size())) : input.text);
    if (!input.is_source) continue;
    const Product object = host_object(input, command);
    warnings += object.warnings;
    write_file(link.back(), object.bytes);
  }
  const Finished linked = run_program(
      link + Arguments{"-L", library, "-lkiln", "-Xlinker", "-rpath", "-Xlinker", library});
  if (!linked.ok) {
    const bool lacks_main = linked.output.find("undefined symbol: main") != std::string::npos;
    throw InputError(lacks_main ? "there is no main(); for an image of the kernels alone, give "
                                  "the output a name that ends in .elf"
                                : linked.output);
  }
  write_executable(output, work.file("program"));
  return warnings + linked.output;
}

}  // namespace

std::string run_command(const Command& command) {
  Arguments sources;
  for (const Input& input : command.inputs) {
    std::error_code ignored;
    if (fs::equivalent(input.text, command.output, ignored)) {
      throw InputError(fmt::format("the output would overwrite the input {}", input.text));
    }
    if (input.is_source) sources.push_back(input.text);
  }
  const bool bare = command.output.ends_with(".elf") && !command.compile_only;
  if (command.inputs.empty() || (sources.empty() && (bare || command.compile_only))) {
    throw InputError("no C++ source (.cpp or .asc) is given; try `kiln cc K.cpp -o K.elf`");
  }
  if (bare) {
    const Product image = cached_image(sources, command.options);
    write_file(command.output, image.bytes);
    write_dependencies(command, command.output, image);
    return image.warnings;
  }
  if (!command.compile_only) {
    return link_program(command, command.output.empty() ? "a.out" : command.output);
  }
  if (sources.size() > 1 && !command.output.empty()) {
    throw InputError("-c with -o takes one source; compile them one at a time");
  }
  std::string warnings;
  for (const Input& input : command.inputs) {
    if (!input.is_source) continue;
    const std::string beside = fs::path(input.text).filename().replace_extension(".o");
    const std::string& output = command.output.empty() ? beside : command.output;
    const Product object = host_object(input, command);
    write_file(output, object.bytes);
    write_dependencies(command, output, object);
    warnings += object.warnings;
  }
  return warnings;
}

}  // namespace kiln::compiler
