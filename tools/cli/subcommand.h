// A subcommand is one file that defines one `const Registration`. Only command_line.cpp includes
// CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "isa/support/outputs.h"

namespace CLI {
class App;
}

namespace kiln::cli {

enum ExitStatus : int { kClean = 0, kFindings = 1, kBadInput = 2, kUnfinished = 3 };

// `names` is as in CLI11: "-o,--output", or "kernel" for a required positional argument.
// A positional argument whose `value_name` is in brackets is optional. `value_name` stands for the
// value in the help text.
class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, bool& target, const std::string& help);
  void option(const std::string& names, const std::string& value_name, std::string& target,
              const std::string& help);
  // May be repeated.
  void option(const std::string& names, const std::string& value_name,
              std::vector<std::string>& target, const std::string& help);
  void option(const std::string& names, const std::string& value_name,
              std::optional<uint64_t>& target, const std::string& help);
  void option(const std::string& names, const std::string& value_name,
              std::optional<double>& target, const std::string& help);
  // A file to write. It is checked against every input and every other output; see outputs.h.
  void output(const std::string& names, const std::string& value_name, std::string& target,
              const std::string& help, Overwrite may_overwrite = Overwrite::results);
  // `take` gets each value that is given, in order.
  void each(const std::string& names, const std::string& value_name,
            const std::function<void(const std::string&)>& take, const std::string& help);
  // Collects what no option matches, in order, for a subcommand that takes compiler flags.
  void rest(std::vector<std::string>& target);

 private:
  CLI::App& app_;
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;
  virtual void declare(Flags& flags) = 0;
  // Gives the exit status. An InputError is printed, and exits with kBadInput.
  virtual int run() = 0;
};

struct Registration {
  Registration(const char* name, const char* summary, Subcommand& subcommand);
};

// Parses `words` with the flags that `declare` declares. Throws InputError.
void parse_words(const std::function<void(Flags&)>& declare, std::vector<std::string> words);

// Parses the command line and runs the subcommand that it names.
int run_command_line(int argc, char** argv);

}  // namespace kiln::cli
