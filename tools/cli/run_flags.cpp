#include "tools/cli/run_flags.h"

namespace kiln::cli {

void declare_run_flags(Flags& flags, run::RunOptions& options) {
  flags.option("K", "FILE", options.path,
               "Assembly (.s), C++ (.cpp, .asc), an ELF image or a test case (.toml)");
  flags.option("--kernel", "NAME", options.entry, "The entry, if the file has several");
  flags.option("--blocks", "N", options.blocks, "Number of blocks (default 1)");
  flags.option("--cores", "aic|aiv|mix", options.cores,
               "Kind of core (default: what the kernel declares)");
  flags.option("--devices", "N", options.devices, "Run on 1 to 8 devices, each with its own GM");
  flags.option("--arg", "SPEC", options.arguments,
               "The next argument: in:[TYPE:SHAPE:]PATH, out:TYPE:SHAPE:PATH,\n"
               "inout:[TYPE:SHAPE:]PATH:OUTPATH, scratch:BYTES, struct:PATH or TYPE:VALUE");
  flags.option("--expect", "N:PATH", options.expects,
               "Compare argument N (from 0) with a golden file");
  flags.option("--rtol", "X", options.rtol, "Relative tolerance (default: by type)");
  flags.option("--atol", "X", options.atol, "Absolute tolerance (default: by type)");
  flags.option("--report", "FILE", options.report, "Write the result as JSON");
  flags.option("--trace", "FILE", options.trace, "Write a Chrome/Perfetto trace");
  declare_machine_flags(flags, options);
}

void declare_machine_flags(Flags& flags, run::RunOptions& options) {
  flags.option("--chip", "220x|351x|FILE", options.chip, "The chip profile (default 220x)");
  flags.option("-D", "NAME[=VALUE]", options.defines, "Define a symbol or macro");
  flags.option("-I", "DIR", options.include_dirs, "Look here for included files");
  flags.option("--exit-cache", "flush|invalidate|keep", options.exit_cache,
               "What happens to DataCaches when a kernel ends (default flush)");
  flags.option("--sync", "manual|vendor|auto", options.sync,
               "Ordering supplied for the kernel (default: vendor for C++, else manual)");
  flags.option("--seed", "N", options.seed, "Run one perturbed legal schedule");
  flags.option("--explore", "N", options.explore, "Run N perturbed schedules");
  flags.flag("--no-check", options.no_check, "Turn the hazard checker off");
  flags.option("--suppress", "KIND[:FILE[:LINE]]", options.suppressions, "Hide these findings");
  flags.flag("--timing-only", options.timing_only, "Skip payload arithmetic and data movement");
  flags.option("--max-cycles", "N", options.max_cycles, "Stop after this many cycles");
  flags.option("--threads", "N", options.threads, "Host threads (default: all)");
  flags.option("--case", "LABEL", options.case_label,
               "Which run of a test case, as `kiln test --list` names them");
  flags.option("--param", "NAME=VALUE", options.params, "Replace a param of a test case");
}

}  // namespace kiln::cli
