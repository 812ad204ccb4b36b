#include <fmt/format.h>

#include <filesystem>

#include "isa/support/files.h"
#include "tools/cases/case_plan.h"
#include "tools/cli/run.h"
#include "tools/cli/run_flags.h"
#include "tools/op/description.h"
#include "tools/op/project.h"
#include "tools/sweep/sweep.h"

namespace kiln::cli {
namespace {

class Op final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.option("DIR", "FOLDER", options_.path,
                 "Holds the operator's op_host/ and op_kernel/; or a test case that names one");
    flags.flag("--describe", describe_, "List the inputs, outputs, attributes and types");
    flags.flag("--tiling-header", tiling_header_,
               "Print the kernel's tiling structs, for a unit test to include");
    flags.flag("--include-flags", include_flags_,
               "Print the -I flags with which `kiln cc` builds the kernel for a unit test");
    flags.option("--sweep", "NAME=LOW..HIGH", ranges_,
                 "Try the sizes of this dimension at which bugs live");
    flags.output("--coverage", "FILE", coverage_, "Write the lines that a sweep reached, for lcov");
    declare_run_options(flags, options_);
  }

  int run() override {
    if (!coverage_.empty() && ranges_.empty()) throw InputError("--coverage goes with --sweep");
    if (include_flags_) return print_include_flags();
    cases::OperatorCache operators;
    if (describe_ || tiling_header_) {
      const op::Operator& described =
          operators.get(options_.path, host::settings_of(options_), options_.entry, options_);
      fmt::print("{}", tiling_header_
                           ? described.tiling_header()
                           : op::describe(described.definition(), described.configuration()));
      return kClean;
    }
    if (!ranges_.empty()) return sweep();
    const bool is_case = std::filesystem::path(options_.path).extension() == ".toml";
    return run_plan(
        is_case ? cases::make_plan(options_) : cases::plan_operator_folder(options_, operators),
        options_);
  }

 private:
  [[nodiscard]] int print_include_flags() const {
    const host::Settings settings = host::settings_of(options_);
    op::Project project(options_.path, host::compiler_options(settings.build, *settings.chip));
    fmt::print("-I{}\n", fmt::join(project.unit_test_include_dirs(), " -I"));
    return kClean;
  }

  int sweep() {
    if (!options_.outputs.empty())
      fmt::print(stderr, "kiln: note: a sweep checks its outputs, and saves none\n");
    const sweep::Summary summary = sweep::sweep(options_, ranges_);
    if (!coverage_.empty()) write_file(coverage_, summary.coverage.lcov());
    fmt::print(stderr, "{}", summary.failures);
    fmt::print("{}", summary.totals);
    return summary.exit_status;
  }

  run::RunOptions options_;
  bool describe_ = false;
  bool tiling_header_ = false;
  bool include_flags_ = false;
  std::vector<std::string> ranges_;
  std::string coverage_;
} op_command;

const Registration op_registration("op", "Run an operator project, from its tiling to its kernel",
                                   op_command);

}  // namespace
}  // namespace kiln::cli
