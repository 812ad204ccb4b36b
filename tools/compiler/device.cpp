#include "tools/compiler/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <future>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "linker/memory_map.h"
#include "tools/compiler/elf_file.h"
#include "tools/compiler/kernels.h"
#include "tools/compiler/rewrite.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

constexpr uint64_t kMaxObjectBytes = uint64_t{1} << 30;

constexpr const char* kLinkScript =
#include "linker/cpp.ld.inc"
    ;

Arguments device_compiler(Side side, const Options& options) {
  return clang_for(side) +
         Arguments{"-O1", "-g", "-gdwarf-4", "-ffunction-sections", "-fdata-sections",
                   // Scalar accesses stay as the source wrote them, and UB starts at address 0.
                   "-fno-strict-aliasing", "-fno-delete-null-pointer-checks", "-fwrapv",
                   "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off", "-fno-math-errno",
                   // Every call keeps its frame, so that findings can show it.
                   "-fno-optimize-sibling-calls", "-mllvm", "-enable-tail-merge=false",
                   // A core has no operating system and one thread.
                   "-fno-threadsafe-statics", "-fno-c++-static-destructors", "-fno-stack-protector",
                   "-fno-builtin-printf", "-Xclang", "-fignore-exceptions",
                   "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-mno-outline-atomics",
                   // Noise from preprocessed text, and what the vendor's compiler lets pass.
                   "-Wno-unknown-attributes", "-Wno-ignored-attributes", "-Wno-unused-value",
                   "-Wno-parentheses-equality", "-Wno-c++20-extensions", "-Wno-c++11-narrowing",
                   "-Wno-constant-logical-operand", "-Wno-unused-command-line-argument",
                   "-Wno-duplicate-decl-specifier", "-Wno-int-to-pointer-cast"} +
         options.flags;
}

Product startup_object() {
  const std::string path = data_folder() + "/runtime/startup.cpp";
  const CacheEntry entry(cache_key("startup", {path}, {}));
  if (auto found = entry.find()) return *found;
  const Preprocessed source = preprocess(path, Side::aiv, {.flags = {"-DKILN_NO_INTRINSICS"}});
  Product object = compile_text(rewrite(source.text, Target::one_core_kind),
                                device_compiler(Side::aiv, {.flags = {"-fno-builtin", "-g0"}}));
  object.inputs = source.inputs;
  entry.store(object);
  return object;
}

struct Unit {
  Side side;
  Preprocessed source;
};

// Preprocesses the sources for each kind of core that their kernels may need.
std::vector<Unit> plan_units(const Arguments& paths, const Options& options, Product& image) {
  std::vector<Unit> units;
  std::vector<KernelKind> kinds;
  const auto add = [&](Side side) {
    for (const std::string& path : paths) {
      units.push_back({side, preprocess(path, side, options)});
      const Preprocessed& source = units.back().source;
      image.inputs.insert(source.inputs.begin(), source.inputs.end());
      for (const KernelKind kind : survey(source.text).kernels) kinds.push_back(kind);
    }
  };
  const auto all_are = [&](KernelKind kind) {
    if (options.cores != KernelKind::unspecified) return options.cores == kind;
    return !kinds.empty() && std::ranges::count(kinds, kind) == std::ssize(kinds);
  };
  if (options.cores != KernelKind::aic) add(Side::aiv);
  if (!all_are(KernelKind::aiv)) add(Side::aic);
  if (all_are(KernelKind::aic)) {
    std::erase_if(units, [](const Unit& unit) { return unit.side == Side::aiv; });
  }
  if (kinds.empty()) units.clear();
  return units;
}

std::string link(const Arguments& objects, const WorkFolder& work, std::string& warnings) {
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
  if (!run_program(command).ok) {
    // A whole program's globals may be the host's, with constructors that no core could run.
    write_file(work.file("image.ld"),
               memory + "SECTIONS { /DISCARD/ : { *(.init_array*) } }\n" + kLinkScript);
    const Finished second = run_program(command);
    if (!second.ok) {
      throw InputError(second.output +
                       "note: a kernel can use only what its own source and headers define\n");
    }
    if (ElfFile(read_file(work.file("image"), kMaxObjectBytes)).has_section(".bss")) {
      warnings +=
          "warning: constructors of globals need the host's libraries, so no core runs "
          "any; give the globals that kernels use constant initialisers\n";
    }
  }
  return read_file(work.file("image"), kMaxObjectBytes);
}

}  // namespace

Product compile_text(const std::string& text, const Arguments& command) {
  const CacheEntry entry(command +
                         Arguments{file_stamp(command[0]), text, std::filesystem::current_path()});
  if (auto found = entry.find()) return *found;
  const WorkFolder work;
  write_file(work.file("in.ii"), text);
  Product object;
  object.warnings =
      run_or_throw(command + Arguments{"-c", work.file("in.ii"), "-o", work.file("out.o")});
  object.bytes = read_file(work.file("out.o"), kMaxObjectBytes);
  entry.store(object);
  return object;
}

Product build_image(const Arguments& paths, const Options& options) {
  Product image;
  const std::vector<Unit> units = plan_units(paths, options, image);
  if (units.empty()) return image;
  const bool both = units.front().side != units.back().side;
  std::vector<std::future<Product>> jobs;
  jobs.reserve(units.size());
  for (const Unit& unit : units) {
    jobs.push_back(std::async(std::launch::async, [&] {
      const Target target = both ? Target::both_core_kinds : Target::one_core_kind;
      return compile_text(rewrite(unit.source.text, target), device_compiler(unit.side, options));
    }));
  }
  const WorkFolder work;
  const Product startup = startup_object();
  image.inputs.insert(startup.inputs.begin(), startup.inputs.end());
  Arguments objects{work.file("startup.o")};
  write_file(objects.back(), startup.bytes);
  for (size_t i = 0; i < units.size(); ++i) {
    Product compiled = jobs[i].get();
    if (image.warnings.find(compiled.warnings) == std::string::npos) {
      image.warnings += compiled.warnings;
    }
    ElfFile object(std::move(compiled.bytes));
    if (both && units[i].side == Side::aic) object.suffix_definitions(".aic");
    objects.push_back(
        work.file(fmt::format("{}.{}.o", i, units[i].side == Side::aic ? "aic" : "aiv")));
    write_file(objects.back(), object.bytes());
  }
  ElfFile linked(link(objects, work, image.warnings));
  if (linked.section(".kiln.kernels").empty()) return image;  // only templates that nothing uses
  linked.replace_section(".kiln.info", describe_kernels(linked, options.cores));
  image.bytes = linked.bytes();
  return image;
}

Product cached_image(const Arguments& paths, const Options& options) {
  const CacheEntry entry(cache_key("image", paths, options));
  if (auto found = entry.find()) return *found;
  Product image = build_image(paths, options);
  if (image.bytes.empty()) {
    throw InputError(fmt::format(
        "{}: error: there is no kernel; mark one __global__, and launch or explicitly instantiate "
        "it if it is a template",
        paths.front()));
  }
  entry.store(image);
  return image;
}

std::string compile_image(const std::string& path, const Options& options, std::string* warnings) {
  Product image = cached_image({path}, options);
  if (warnings != nullptr) *warnings = image.warnings;
  return std::move(image.bytes);
}

}  // namespace kiln::compiler
