#include "tools/compiler/link_image.h"

#include <fmt/core.h>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "linker/memory_map.h"
#include "tools/compiler/elf_file.h"
#include "tools/compiler/kernels.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

constexpr uint64_t kMaxLinkedBytes = uint64_t{1} << 30;

constexpr const char* kLinkScript =
#include "linker/cpp.ld.inc"
    ;

// All the objects of one kind of core as one; empty if `sources` have none.
std::string merge_objects(const std::vector<DeviceCode>& sources,
                          const std::vector<DeviceCode>& others, std::string DeviceCode::* kind,
                          const WorkFolder& work) {
  if (sources.size() == 1 && others.empty()) return sources.front().*kind;
  Arguments parts;
  const auto add = [&](const std::vector<DeviceCode>& list) {
    for (const DeviceCode& source : list) {
      if ((source.*kind).empty()) continue;
      write_file(parts.emplace_back(work.file(fmt::format("part{}.o", parts.size()))),
                 source.*kind);
    }
  };
  add(sources);
  if (parts.empty()) return "";
  parts.emplace_back("--start-lib");
  add(others);
  parts.emplace_back("--end-lib");
  run_or_throw(Arguments{lld_path(), "-r", "--unique", "-o", work.file("merged.o")} + parts);
  return read_file(work.file("merged.o"), kMaxLinkedBytes);
}

std::string run_linker(const Arguments& objects, const WorkFolder& work, std::string& warnings) {
  const auto window = [](const char* name, const memory_map::Window& place) {
    return fmt::format("  {} : ORIGIN = {:#x}, LENGTH = {:#x}\n", name, place.base, place.bytes);
  };
  const std::string memory = "MEMORY {\n" + window("code", memory_map::kCode) +
                             window("globals", memory_map::kGlobals) +
                             window("gm", memory_map::kImageGm) + "}\n";
  const Arguments command =
      Arguments{lld_path(), "--gc-sections",       "--threads=1", "--nmagic",        "-e", "0",
                "-T",       work.file("image.ld"), "-o",          work.file("image")} +
      objects + Arguments{device_libgcc_path()};
  write_file(work.file("image.ld"), memory + kLinkScript);
  if (run_program(command).ok) return read_file(work.file("image"), kMaxLinkedBytes);
  // A global that device code names may yet be the host's, with a constructor that no core can run.
  write_file(
      work.file("image.ld"),
      memory + "SECTIONS { /DISCARD/ : { *(.init_array*) *(.text.startup*) } }\n" + kLinkScript);
  const Finished second = run_program(command);
  if (!second.ok) {
    if (second.output.find("undefined symbol") == std::string::npos)
      throw PlacedError(second.output);
    throw UndefinedSymbol(second.output +
                          "note: a kernel can use only what device code defines, in the sources "
                          "and objects of this command\n");
  }
  std::string image = read_file(work.file("image"), kMaxLinkedBytes);
  if (ElfFile(image).has_section(".bss")) {
    warnings +=
        "warning: constructors of globals need the host's libraries, so no core runs "
        "any; give the globals that kernels use constant initialisers\n";
  }
  return image;
}

}  // namespace

Product link_image(const std::vector<DeviceCode>& sources, const Options& options,
                   const std::vector<DeviceCode>& others) {
  Product image;
  std::set<std::string> library_roots;
  for (const DeviceCode& source : sources) {
    image.depend_on(source);
    image.warnings += source.warnings;
    library_roots.insert(source.library_roots.begin(), source.library_roots.end());
  }
  const WorkFolder work;
  std::string aic = merge_objects(sources, others, &DeviceCode::aic_object, work);
  const std::string aiv = merge_objects(sources, others, &DeviceCode::aiv_object, work);
  if (aic.empty() && aiv.empty()) return image;
  if (!aic.empty() && !aiv.empty()) aic = ElfFile(aic).with_definitions_suffixed(".aic");
  const Product startup = startup_object();
  image.depend_on(startup);
  Arguments objects;
  const auto add = [&](const char* name, const std::string& bytes) {
    if (!bytes.empty()) write_file(objects.emplace_back(work.file(name)), bytes);
  };
  add("startup.o", startup.bytes);
  add("kernels.aiv.o", aiv);  // linker/cpp.ld knows these names
  add("kernels.aic.o", aic);
  const ElfFile linked(run_linker(objects, work, image.warnings));
  if (linked.section(".kiln.kernels").empty()) return image;  // only templates that nothing uses
  std::string info = describe_kernels(linked, options.cores, sources.front().kinds);
  if (!options.auto_sync) info += "sync manual\n";
  for (const std::string& root : library_roots) info += fmt::format("library {}\n", root);
  image.bytes = linked.with_section(".kiln.info", info);
  return image;
}

}  // namespace kiln::compiler
