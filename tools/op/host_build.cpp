#include "tools/op/host_build.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/compiler/elf_file.h"
#include "tools/compiler/host_library.h"
#include "tools/compiler/toolchain.h"

namespace kiln::op {
namespace {

using compiler::Arguments;
using compiler::Product;
using compiler::operator+;

constexpr uint64_t kMaxProgramBytes = uint64_t{1} << 30;
constexpr int kMaxLinkRounds = 4;

// Operators are written for GCC, so nothing that clang only dislikes may stop them.
Arguments host_compiler() {
  return {compiler::clang_path(), "-std=gnu++17", "-O0", "-gline-tables-only", "-gdwarf-4", "-fPIE",
          "-fsigned-char", "-fno-strict-return", "-ftrivial-auto-var-init=zero",
          "-ffunction-sections", "-fdata-sections", "-Wno-everything", "-fno-color-diagnostics",
          "-ferror-limit=5",
          // Or else a crash's files are named relative to the folder that compiled them.
          "-fdebug-compilation-dir=/"};
}

Arguments search_in(const char* flag, const Paths& folders) {
  Arguments flags;
  for (const Path& folder : folders) flags = flags + Arguments{flag, folder};
  return flags;
}

Path runtime_file(const char* name) {
  return Path(compiler::data_folder()) / "runtime/operator" / name;
}

void run_jobs(std::vector<std::packaged_task<Product()>>& jobs, size_t threads) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::min(jobs.size(), threads)) {
    workers.emplace_back([&] {
      for (size_t job = next++; job < jobs.size(); job = next++) jobs[job]();
    });
  }
}

// The unqualified names in lld's "undefined symbol" errors.
std::set<std::string> missing_names(std::string_view errors) {
  constexpr std::string_view kMark = "undefined symbol: ";
  std::set<std::string> names;
  for (std::string_view line : split(errors, '\n')) {
    const size_t at = line.find(kMark);
    if (at == line.npos) continue;
    line.remove_prefix(at + kMark.size());
    line = line.substr(0, line.find_first_of("(<["));
    names.emplace(line.substr(line.find_last_of(": ") + 1));
  }
  names.erase("");
  return names;
}

// The flags for some sources, and what stands for them in a key, as generated headers move.
struct Flags {
  Arguments given;
  Arguments key;
};

class HostBuild {
 public:
  HostBuild(Project& project, Chips chips, size_t threads)
      : project_(project), chips_(chips), threads_(threads), sources_(project.host_sources()) {
    runtime_.given = runtime_.key = host_compiler() + search_in("-isystem", toolkit_folders());
    find_headers();
  }

  Product build() {
    Arguments key =
        own_.key + Arguments{chips_ == Chips::all ? "operator" : "operator for one chip",
                             compiler::file_stamp(compiler::clang_path())};
    for (const HostSource& source : sources_) key.push_back(source.path);
    const compiler::CacheEntry entry(key);
    if (auto found = entry.find()) return *found;
    program_.depend_on(project_.library_origin());
    compile(sources_, own_);
    std::vector<HostSource> runtime;
    for (const char* name : {"builders.cpp", "crashes.cpp", "definitions.cpp", "steps.cpp"}) {
      runtime.push_back({runtime_file(name)});
    }
    compile(runtime, runtime_);
    link();
    entry.store(program_);
    return program_;
  }

 private:
  void find_headers() {
    Paths paths;
    for (const HostSource& source : sources_) paths.push_back(source.path);
    headers_ = project_.headers_of(paths, "op_host");
    Arguments common = host_compiler() + search_in("-I", {headers_->include_dirs.begin(),
                                                          headers_->include_dirs.end()});
    for (const std::string& define : project_.options().defines) common.push_back("-D" + define);
    own_ = {common + search_in("-isystem", project_.library_folders()),
            common + Arguments{project_.options().ascendc, compiler::data_folder()}};
  }

  // Runs clang on one file, unless the cache has the result.
  Product compiled(const Flags& flags, const Path& source, bool with_precompiled) {
    const compiler::CacheEntry entry(
        flags.key + Arguments{compiler::file_stamp(compiler::clang_path()), source});
    if (auto found = entry.find()) return *found;
    const compiler::WorkFolder work;
    Product product{.bytes = "", .inputs = {source}};
    write_file(work.file("headers"), "");
    compiler::run_or_throw(
        flags.given + (with_precompiled ? precompiled_flags(product) : Arguments()) +
        Arguments{"-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang",
                  work.file("headers"), "-c", source, "-o", work.file("out")});
    const std::string headers = read_file(work.file("headers"), kMaxTextFileBytes);
    for (const std::string_view line : split(trim(headers), '\n')) {
      const Path header = std::filesystem::weakly_canonical(line);
      if (!project_.is_generated(header)) product.inputs.insert(header);
    }
    product.bytes = read_file(work.file("out"), kMaxProgramBytes);
    entry.store(product);
    return product;
  }

  Arguments precompiled_flags(Product& user) {
    const std::lock_guard lock(precompiling_);
    if (precompiled_.bytes.empty()) {
      const Arguments flags =
          runtime_.given + Arguments{"-fpch-instantiate-templates", "-x", "c++-header"};
      precompiled_ = compiled({flags, flags}, runtime_file("precompiled.h"), false);
      write_file(work_.file("precompiled"), precompiled_.bytes);
    }
    user.depend_on(precompiled_);
    // The cache has checked the headers by their content.
    return {"-include-pch", work_.file("precompiled"), "-Xclang", "-fno-validate-pch"};
  }

  void compile(const std::vector<HostSource>& sources, const Flags& flags) {
    std::vector<std::packaged_task<Product()>> jobs;
    jobs.reserve(sources.size());
    for (const HostSource& source : sources)
      jobs.emplace_back([&] { return compiled(flags, source.path, true); });
    run_jobs(jobs, threads_);
    for (size_t i = 0; i < jobs.size(); ++i) {
      try {
        add_object(jobs[i].get_future().get());
      } catch (const InputError& error) {
        if (sources[i].essential) throw;
        program_.warnings += error.what();
        program_.inputs.insert(headers_->files.begin(), headers_->files.end());
      }
    }
  }

  void add_object(const Product& object) {
    program_.depend_on(object);
    undefined_ = undefined_ + compiler::ElfFile(object.bytes).undefined_symbols();
    objects_.push_back(work_.file(fmt::format("{}.o", objects_.size())));
    write_file(objects_.back(), object.bytes);
  }

  compiler::Finished run_linker(const Arguments& flags) {
    return compiler::run_program(
        Arguments{
            compiler::clang_path(), "--ld-path=" + compiler::lld_path(), "-pie", "-pthread",
            "-Wl,--gc-sections,--threads=1,--error-limit=0,-z,lazy,--allow-multiple-definition",
            "-o", work_.file("program")} +
        objects_ + compiler::host_library_objects(undefined_, project_.options(), work_) + flags);
  }

  // Gives false if the repository has no more sources that could define the names.
  bool add_sources_for(const std::set<std::string>& names) {
    std::vector<HostSource> more;
    for (const Path& path : project_.sources_mentioning(names, headers_->files)) {
      if (chips_ == Chips::this_one && project_.serves_other_chip(path)) continue;
      if (std::ranges::count(sources_, path, &HostSource::path) == 0) more.push_back({path, false});
    }
    sources_.insert(sources_.end(), more.begin(), more.end());
    find_headers();
    compile(more, own_);
    return !more.empty();
  }

  void link() {
    compiler::Finished linked = run_linker({});
    for (int round = 0;
         !linked.ok && round < kMaxLinkRounds && add_sources_for(missing_names(linked.output));
         ++round) {
      linked = run_linker({});
    }
    if (!linked.ok) linked = run_linker({"-Wl,--unresolved-symbols=ignore-all"});
    if (!linked.ok) throw InputError(linked.output);
    program_.bytes = read_file(work_.file("program"), kMaxProgramBytes);
  }

  Project& project_;
  Chips chips_;
  size_t threads_;
  std::vector<HostSource> sources_;
  std::optional<Headers> headers_;
  Flags own_;
  Flags runtime_;

  compiler::WorkFolder work_;
  std::mutex precompiling_;
  Product precompiled_;
  Arguments objects_;
  Arguments undefined_;
  Product program_;
};

}  // namespace

Product build_host_program(Project& project, Chips chips, size_t threads) {
  return HostBuild(project, chips, threads).build();
}

}  // namespace kiln::op
