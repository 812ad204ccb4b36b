#include "tools/compiler/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "linker/image.h"
#include "tools/compiler/ascendc.h"
#include "tools/compiler/host_side.h"
#include "tools/compiler/instrument.h"
#include "tools/compiler/link_image.h"
#include "tools/compiler/object.h"
#include "tools/compiler/toolchain.h"

namespace kiln::compiler {
namespace {

// SIMT libraries define these themselves. Clang would replace the calls, and drop the definitions.
Arguments own_mathematics(const Options& options) {
  Arguments flags;
  if (options.npu_arch != 3510) return flags;
  for (const char* name :
       {"acos", "asin", "atan", "cos", "cosh", "exp", "exp10", "exp2", "fmod", "frexp", "ldexp",
        "log", "log10", "log2", "pow", "sin", "sinh", "tan", "tanh"}) {
    flags.push_back(fmt::format("-fno-builtin-{}f", name));
  }
  return flags;
}

// For -O0, see debug_build.h.
Arguments device_compiler(Side side, const Options& options) {
  return clang_for(side) + Arguments{options.optimisation == 2 ? "-O2" : "-O1"} +
         Arguments{"-g", "-gdwarf-4", "-fforce-dwarf-frame", "-ffunction-sections",
                   "-fdata-sections",
                   // Scalar accesses stay as the source wrote them, and UB starts at address 0.
                   "-fno-strict-aliasing", "-fno-delete-null-pointer-checks", "-fwrapv",
                   "-fno-vectorize", "-fno-slp-vectorize", "-ffp-contract=off", "-fno-math-errno",
                   // Every call keeps its frame, so that findings can show it.
                   "-fno-optimize-sibling-calls", "-mllvm", "-enable-tail-merge=false",
                   // A core has no operating system and one thread.
                   "-fno-threadsafe-statics", "-fno-c++-static-destructors", "-fno-stack-protector",
                   "-fno-builtin-printf", "-Xclang", "-fignore-exceptions",
                   "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-mno-outline-atomics",
                   "-fno-convergent-functions", "-fno-unroll-loops",
                   // Noise from preprocessed text, and what the vendor's compiler lets pass.
                   "-Wno-unknown-attributes", "-Wno-ignored-attributes", "-Wno-unused-value",
                   "-Wno-parentheses-equality", "-Wno-tautological-pointer-compare",
                   "-Wno-c++20-extensions", "-Wno-c++11-narrowing", "-Wno-constant-logical-operand",
                   "-Wno-duplicate-decl-specifier", "-Wno-int-to-pointer-cast"} +
         own_mathematics(options) + options.flags;
}

bool defines(const Options& options, std::string_view macro) {
  return std::ranges::any_of(options.defines, [&](std::string_view define) {
    return define.substr(0, define.find('=')) == macro;
  });
}

// The vendor's CMake rules take these two macros to mean that each kernel's last parameters are
// its workspace and its tiling.
unsigned workspace_from_end(const Options& options) {
  if (!defines(options, "HAVE_WORKSPACE")) return 0;
  return defines(options, "HAVE_TILING") ? 2 : 1;
}

struct Unit {
  size_t source;
  Side side;
  Preprocessed text;
  Survey found;
};

// A guess, which saves preprocessing for the AIVs only to find that they have no kernel.
bool seems_cube_only(const std::string& path) {
  const std::string text = read_file(path, kMaxTextFileBytes);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  return has("__cube__") && !has("__vector__") && !has("__mix__");
}

// Preprocesses the sources for each kind of core that their kernels may need.
std::vector<Unit> plan_units(const Arguments& paths, const Options& options) {
  std::vector<Unit> units;
  std::vector<Cores> kernels;
  const auto add = [&](Side side) {
    for (size_t i = 0; i < paths.size(); ++i) {
      Preprocessed text = preprocess(paths[i], side, options);
      const Survey found = survey(text.bytes, ascendc_folders(options));
      kernels.insert(kernels.end(), found.kernels.begin(), found.kernels.end());
      units.push_back({i, side, std::move(text), found});
    }
  };
  const auto all_are = [&](KernelKind kind) {
    if (options.cores != KernelKind::unspecified) return options.cores == kind;
    return !kernels.empty() &&
           std::ranges::count(kernels, kind, &Cores::kind) == std::ssize(kernels);
  };
  const bool aic_first = options.cores == KernelKind::unspecified
                             ? !options.pure_simt && std::ranges::all_of(paths, seems_cube_only)
                             : options.cores == KernelKind::aic;
  add(aic_first ? Side::aic : Side::aiv);
  if (!all_are(aic_first ? KernelKind::aic : KernelKind::aiv) && !options.pure_simt) {
    add(aic_first ? Side::aiv : Side::aic);
  }
  if (all_are(KernelKind::aic)) {
    std::erase_if(units, [](const Unit& unit) { return unit.side == Side::aiv; });
  }
  return units;
}

bool has_mixed_kernel(const std::vector<Unit>& units, unsigned aivs) {
  return std::ranges::any_of(units, [&](const Unit& unit) {
    return std::ranges::any_of(unit.found.kernels, [&](const Cores& kernel) {
      return kernel.kind == KernelKind::mix && kernel.aivs == aivs;
    });
  });
}

// The vendor's library sizes its message queues by a macro that the vendor's build sets.
bool needs_ratio_macro(const std::vector<Unit>& units, const Options& options) {
  return !options.ascendc.empty() && !defines(options, "__MIX_CORE_AIC_RATION__") &&
         has_mixed_kernel(units, 1);
}

std::string instantiations(const Arguments& instances) {
  std::string text = "\n# 1 \"<launched kernels>\"\n";
  for (const std::string& instance : instances) {
    text += fmt::format("static_assert(&{} != nullptr);\n", instance);
  }
  return text;
}

bool leaves_cores_open(const Unit& unit) {
  return std::ranges::count(unit.found.kernels, KernelKind::unspecified, &Cores::kind) != 0;
}

// Unoptimised code keeps the paths that are never taken, so it seems to need both kinds of core.
KnownKinds kinds_when_optimised(const Arguments& paths, Options options, Dialect dialect,
                                const Launched& launched) try {
  options.optimisation = 1;
  const Product image = link_image(compile_for_cores(paths, options, dialect, launched), options);
  if (image.bytes.empty()) return {};
  const linker::ImagePtr optimised = linker::read_image(image.bytes, paths.front());
  KnownKinds kinds;
  for (const isa::Kernel& kernel : optimised->kernels) kinds[kernel.source_name] = kernel.kind;
  return kinds;
} catch (const UndefinedSymbol&) {
  return {};
}

// Clang's words for a name or a header that it cannot find.
bool lacks_a_name(std::string_view errors) {
  constexpr std::string_view kSigns[] = {"in namespace 'AscendC", "undeclared identifier",
                                         "unknown type name",     "no template named",
                                         "in 'AscendC::",         "file not found"};
  return std::ranges::any_of(kSigns, [&](auto sign) { return errors.find(sign) != errors.npos; });
}

}  // namespace

Product startup_object() {
  const std::string path = data_folder() + "/runtime/startup.cpp";
  const CacheEntry entry(cache_key("startup", {path}, {}));
  if (auto found = entry.find()) return *found;
  const Preprocessed source = preprocess(path, Side::aiv, {.flags = {"-DKILN_NO_INTRINSICS"}});
  Product object = compile_text(rewrite(source.bytes, {.library = ascendc_folders({})}),
                                device_compiler(Side::aiv, {.flags = {"-fno-builtin", "-g0"}}));
  object.depend_on(source);
  entry.store(object);
  return object;
}

std::vector<DeviceCode> compile_for_cores(const Arguments& paths, const Options& options,
                                          Dialect dialect, const Launched& launched) {
  if (options.pure_simt && options.npu_arch != 3510) {
    throw InputError(
        "--enable-simt needs the threads of 351x; add --chip 351x or --npu-arch=dav-3510");
  }
  std::vector<Unit> units = plan_units(paths, options);
  std::vector<DeviceCode> code(paths.size());
  if (needs_ratio_macro(units, options) && has_mixed_kernel(units, 2)) {
    code.front().warnings = fmt::format(
        "{}: warning: the vendor's library is set up for two AIVs to a block here, so its Matmul "
        "and SyncAll "
        "will not work in the __mix__(1, 1) kernels; move those to a source of their own\n",
        paths.front());
  } else if (needs_ratio_macro(units, options)) {
    Options one_to_one = options;
    one_to_one.defines.emplace_back("__MIX_CORE_AIC_RATION__=1");
    units = plan_units(paths, one_to_one);
  }
  const bool wanted = std::ranges::any_of(
      units, [](const Unit& unit) { return !unit.found.kernels.empty() || unit.found.exports; });
  const bool both = units.front().side != units.back().side;
  const Rewriting how{both ? Target::both_core_kinds : Target::one_core_kind,
                      dialect,
                      ascendc_folders(options),
                      workspace_from_end(options),
                      options.pure_simt,
                      !options.ascendc.empty(),
                      options.optimisation == 0};
  std::vector<std::future<Product>> jobs;
  for (Unit& unit : units) {
    if (!wanted) break;
    if (dialect == Dialect::strict && unit.found.has_template_kernel) {
      unit.text.bytes += instantiations(launched(unit.source, unit.found));
    }
    jobs.push_back(std::async(std::launch::async, [&] {
      const Instrumentation watched{.all_wraps = defines(options, kWrapsMacro),
                                    .has_scalar_half = options.npu_arch != 2201,
                                    .library_roots = unit.text.library_roots};
      return compile_text(rewrite(unit.text.bytes, how), device_compiler(unit.side, options),
                          &watched);
    }));
  }
  for (const auto& job : jobs) job.wait();
  for (size_t i = 0; i < units.size(); ++i) {
    DeviceCode& source = code[units[i].source];
    source.depend_on(units[i].text);
    source.exports |= units[i].found.exports;
    source.library_roots.merge(units[i].text.library_roots);
    if (!wanted) continue;
    Product object = jobs[i].get();
    if (!source.warnings.ends_with(object.warnings)) source.warnings += object.warnings;
    (units[i].side == Side::aic ? source.aic_object : source.aiv_object) = std::move(object.bytes);
  }
  if (options.optimisation == 0 && both && options.cores == KernelKind::unspecified &&
      std::ranges::any_of(units, leaves_cores_open)) {
    code.front().kinds = kinds_when_optimised(paths, options, dialect, launched);
  }
  return code;
}

Product in_either_dialect(const Options& options, const std::function<Product(Dialect)>& build) {
  std::string errors;
  try {
    return build(Dialect::strict);
  } catch (const PlacedError& error) {
    if (!options.ascendc.empty()) throw;
    errors = error.what();
  }
  try {
    Product product = build(Dialect::lenient);
    const size_t first = errors.rfind('\n', errors.find("error: ")) + 1;
    product.warnings += fmt::format(
        "warning: this source was compiled with __gm__ as ordinary memory, as Kiln 1.0 did, "
        "because "
        "the vendor's rules refuse it:\n  {}\n",
        errors.substr(first, errors.find('\n', first) - first));
    return product;
  } catch (const InputError&) {
    if (lacks_a_name(errors)) {
      errors +=
          "note: Kiln's built-in Ascend C is a subset. If the missing name is in the vendor's "
          "library, add --ascendc DIR, with a checkout of asc-devkit or an installed toolkit\n";
    }
    throw PlacedError(errors);
  }
}

Product cached_image(const Arguments& paths, const Options& given) {
  const Options options = with_ascendc_located(given);
  const CacheEntry entry(cache_key("image", paths, options));
  if (auto found = entry.find()) return *found;
  Product image = in_either_dialect(options, [&](Dialect dialect) {
    std::map<size_t, HostSide> hosts;
    const auto launched = [&](size_t source, const Survey& found) {
      if (!found.launches) return Arguments{};
      if (!hosts.contains(source))
        hosts[source] = compile_host_side(paths[source], options, dialect);
      return launched_instances(hosts[source]);
    };
    Product linked = link_image(compile_for_cores(paths, options, dialect, launched), options);
    for (const auto& [source, host] : hosts) linked.depend_on(host);
    return linked;
  });
  if (image.bytes.empty()) {
    throw PlacedError(fmt::format(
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
