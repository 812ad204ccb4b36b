// One table defines each option for the command line, the environment, test cases and Python.
// The row named `exit_cache` is --exit-cache, KILN_EXIT_CACHE, and the key or keyword exit_cache.
//
//   Options options;
//   option_named("sync").set(options, "manual", "sync");
#pragma once

#include <span>
#include <variant>

#include "tools/host/options.h"

namespace kiln::host {

struct Option {
  enum Trait : uint16_t {
    kRunFlag = 1,        // of the subcommands that run one kernel
    kTestFlag = 2,       // of `kiln test`
    kVariable = 4,       // read by host programs and the C API
    kCaseKey = 8,        // holds for the whole of a test case
    kChoice = 16,        // takes only the words of `value_name`, which | separates
    kInputPath = 32,     // in a case, relative to the case
    kOutputPath = 64,    // must not be an input or another output
    kSameResult = 128,   // left out of the command that repeats a run
    kProfileFlag = 256,  // of `kiln profile` alone
  };

  using Switch = bool Options::*;
  using Text = std::string Options::*;
  using List = std::vector<std::string> Options::*;
  using Count = std::optional<uint64_t> Options::*;
  using Real = std::optional<double> Options::*;

  struct Range {
    uint64_t least = 0;
    uint64_t most = UINT64_MAX;
  };

  std::string_view name;
  std::variant<Switch, Text, List, Count, Real> field;
  std::string_view value_name;  // stands for the value in the help text
  unsigned traits = 0;
  std::string_view help;
  Range range = {0, UINT64_MAX};   // of a Count
  std::string_view spelling = {};  // of the flag, if that is not the name

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(field);
  }
  [[nodiscard]] std::string flag() const;
  [[nodiscard]] std::string variable() const;

  // A List gains an item, and a Switch takes 0 or 1. Throws InputError, in which the option is
  // called `as`.
  void set(Options& options, std::string_view text, std::string_view as) const;
  // The texts that would set it as it is. None if it was not given.
  [[nodiscard]] std::vector<std::string> get(const Options& options) const;
};

std::span<const Option> option_table();

// Throws InputError, with the nearest name.
const Option& option_named(std::string_view name);

// Throws InputError if a field holds a value that its row would refuse.
void check_options(const Options& options);

}  // namespace kiln::host
