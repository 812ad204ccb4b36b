#include "tools/compiler/program.h"

#include <fmt/core.h>

#include <filesystem>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/outputs.h"
#include "tools/compiler/ascendc.h"
#include "tools/compiler/device.h"
#include "tools/compiler/host_library.h"
#include "tools/compiler/host_object.h"
#include "tools/compiler/launch_headers.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxProgramBytes = uint64_t{4} << 30;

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
  Arguments objects;
  for (const Input& input : command.inputs) {
    link.push_back(input.is_source ? work.file(fmt::format("{}.o", link.size())) : input.text);
    if (input.is_source) {
      const Product object = host_object(input, command);
      warnings += object.warnings;
      write_file(link.back(), object.bytes);
    }
    if (link.back().ends_with(".o") || link.back().ends_with(".a")) objects.push_back(link.back());
  }
  if (!objects.empty()) {
    // What the objects hold and need, with only the members of archives that they use.
    run_or_throw(Arguments{lld_path(), "-r", "-o", work.file("all.o")} + objects);
    const ElfFile all(read_file(work.file("all.o"), kMaxProgramBytes));
    link = link + link_deferred_images(all, work, warnings) +
           host_library_objects(all.undefined_symbols(), command.options, work);
  }
  const Finished linked = run_program(
      link + Arguments{"-L", library, "-lkiln", "-Xlinker", "-rpath", "-Xlinker", library});
  if (!linked.ok) {
    if (linked.output.find("undefined symbol: main") == std::string::npos)
      throw PlacedError(linked.output);
    throw InputError(
        "there is no main(); for an image of the kernels alone, give the output a name that ends "
        "in .elf");
  }
  write_executable(output, work.file("program"));
  return warnings + linked.output;
}

}  // namespace

std::string run_command(Command command) {
  command.options = with_ascendc_located(command.options);
  Arguments sources;
  for (const Input& input : command.inputs) {
    if (!input.text.starts_with('-')) note_input(input.text);
    if (input.is_source) sources.push_back(input.text);
  }
  if (!command.output.empty()) claim_output(command.output, "-o");
  if (!command.dependency_file.empty()) claim_output(command.dependency_file, "-MF");
  if (!command.launch_headers.empty() && !command.compile_only)
    throw InputError("--launch-headers goes with -c");
  const bool bare = command.output.ends_with(".elf") && !command.compile_only;
  if (command.inputs.empty() ||
      (sources.empty() && (bare || command.compile_only || command.check_only))) {
    throw InputError("no C++ source (.cpp or .asc) is given; try `kiln cc K.cpp -o K.elf`");
  }
  if (command.check_only) {
    std::string warnings;
    for (const Input& input : command.inputs) {
      if (input.is_source) warnings += host_object(input, command).warnings;
    }
    return warnings;
  }
  if (bare) {
    for (const Input& input : command.inputs) {
      if (input.is_source || input.text.starts_with('-')) continue;
      throw InputError(
          fmt::format("an image is made from C++ sources alone, not from {}", input.text));
    }
    const Product image = cached_image(sources, command.for_cores());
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
    if (!command.launch_headers.empty()) write_launch_headers(object.bytes, command.launch_headers);
    warnings += object.warnings;
  }
  return warnings;
}

}  // namespace kiln::compiler
