#include "tools/cli/run_flags.h"

#include "tools/host/option_table.h"

namespace kiln::cli {
namespace {

using host::Option;

void declare_rows(Flags& flags, run::RunOptions& options, Option::Trait trait) {
  for (const Option& option : host::option_table()) {
    if (!option.has(trait)) continue;
    const std::string value_name(option.value_name);
    const std::string help(option.help);
    if (option.is<Option::Switch>()) {
      flags.flag(option.flag(), options.*std::get<Option::Switch>(option.field), help);
    } else if (option.has(Option::kOutputPath)) {
      flags.output(option.flag(), value_name, options.*std::get<Option::Text>(option.field), help);
    } else {
      const auto set = [&](const std::string& text) { option.set(options, text, option.flag()); };
      flags.each(option.flag(), value_name, set, help);
    }
  }
}

}  // namespace

void declare_run_flags(Flags& flags, run::RunOptions& options) {
  flags.option("K", "FILE", options.path,
               "Assembly (.s), C++ (.cpp, .asc), an ELF image, a test case (.toml) or an operator");
  declare_run_options(flags, options);
}

void declare_run_options(Flags& flags, run::RunOptions& options) {
  declare_rows(flags, options, Option::kRunFlag);
}

void declare_profile_flags(Flags& flags, run::RunOptions& options) {
  declare_rows(flags, options, Option::kProfileFlag);
}

void declare_machine_flags(Flags& flags, run::RunOptions& options) {
  declare_rows(flags, options, Option::kTestFlag);
}

}  // namespace kiln::cli
