#include <fmt/core.h>

#include <filesystem>

#include "isa/support/files.h"
#include "tools/calibrate/calibration.h"
#include "tools/cli/run_flags.h"
#include "tools/host/option_table.h"

namespace kiln::cli {
namespace {

class Calibrate final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.option("TIMES", "FILE", times_, "The times that were measured on a card, as TOML");
    flags.option("-o,--output", "FILE", output_, "Write the fitted chip profile");
    flags.option("--chip", "220x|351x|FILE", options_.chip,
                 "The profile to start from (default 220x)");
    flags.option("--threads", "N", options_.threads, "Rows to run at once (default: all cores)");
  }

  int run() override {
    if (output_.empty()) throw InputError("name the new profile, with -o FILE");
    // The rows run in the folder of their file.
    const std::string output = std::filesystem::absolute(output_);
    claim_output(output, "-o", Overwrite::sources);
    const auto rows = calibrate::parse_times(read_text_file(times_, cases::kMaxCaseBytes), times_);
    const unsigned threads = host::settings_of(options_).options.threads;
    const calibrate::FreeConstants chip(options_.chip.empty() ? host::kDefaultChip : options_.chip);

    std::filesystem::current_path(std::filesystem::absolute(times_).parent_path());
    const calibrate::Calibration result = calibrate::calibrate(rows, chip, parse_run, threads);
    write_file(output, result.profile);
    fmt::print("{}", result.summary);
    return kClean;
  }

 private:
  static host::Options parse_run(const std::vector<std::string>& words) {
    host::Options options;
    parse_words([&](Flags& flags) { declare_run_flags(flags, options); }, words);
    for (const host::Option& option : host::option_table()) {
      if (option.has(host::Option::kOutputPath) && !option.get(options).empty()) {
        throw InputError(fmt::format("a calibration writes no {}; leave it out", option.flag()));
      }
    }
    return options;
  }

  std::string times_;
  std::string output_;
  host::Options options_;
} calibrate_command;

const Registration calibrate_registration(
    "calibrate", "Fit a chip profile to times that were measured on a card", calibrate_command);

}  // namespace
}  // namespace kiln::cli
