#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <map>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/cli/subcommand.h"
#include "tools/version.h"

namespace kiln::cli {
namespace {

struct Entry {
  const char* summary;
  Subcommand* subcommand;
};

std::map<std::string, Entry>& registry() {
  static std::map<std::string, Entry> entries;
  return entries;
}

void require_if_positional(CLI::Option* option, const std::string& value_name) {
  option->type_name(value_name);
  if (option->get_positional() && !value_name.starts_with('[')) option->required();
}

template <class Number>
void add_number(CLI::App& app, const std::string& names, const std::string& value_name,
                std::optional<Number>& target, const std::string& help, const char* wanted) {
  const auto parse = [names, wanted, &target](const std::string& text) {
    target = parse_whole<Number>(text);
    if (!target) throw InputError(fmt::format("{} takes {}, not '{}'", names, wanted, text));
  };
  app.add_option_function<std::string>(names, parse, help)->type_name(value_name);
}

// CLI11 has no long options with one dash, and gdb's users type -ex.
std::vector<std::string> words_last_first(int argc, char** argv) {
  std::vector<std::string> words(std::make_reverse_iterator(argv + argc),
                                 std::make_reverse_iterator(argv + 1));
  if (words.back() != "debug") return words;
  for (std::string& word : words) {
    if (word == "-ex" || word == "-batch") word.insert(0, "-");
  }
  // As commands, -x and -ex keep the order that they were typed in.
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i] != "-x") continue;
    words[i] = "--ex";
    words[i - 1].insert(0, "source ");
  }
  return words;
}

void print_error(std::string_view prefix, std::string_view text) {
  fmt::print(stderr, "{}{}{}", prefix, text, text.ends_with('\n') ? "" : "\n");
}

int dispatch(int argc, char** argv) {
  CLI::App app("Kiln runs firmware for an Ascend-style NPU on an emulated chip.", "kiln");
  app.set_version_flag("--version", std::string("kiln ") + kVersion);
  app.require_subcommand(1);
  std::vector<std::string_view> names;
  for (const auto& [name, entry] : registry()) {
    Flags flags(*app.add_subcommand(name, entry.summary));
    entry.subcommand->declare(flags);
    names.emplace_back(name);
  }
  if (argc < 2) {
    fmt::print(stderr, "{}", app.help());
    return kBadInput;
  }
  if (argv[1][0] != '-' && !registry().contains(argv[1])) {
    throw InputError(fmt::format("no subcommand '{}' (`kiln --help` lists them){}", argv[1],
                                 did_you_mean(argv[1], names)));
  }
  try {
    app.parse(words_last_first(argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kClean : kBadInput;
  }
  return registry().at(app.get_subcommands().front()->get_name()).subcommand->run();
}

}  // namespace

void Flags::flag(const std::string& names, bool& target, const std::string& help) {
  app_.add_flag_callback(names, [&target] { target = true; }, help);
}

void Flags::option(const std::string& names, const std::string& value_name, std::string& target,
                   const std::string& help) {
  CLI::Option* option = app_.add_option(names, target, help);
  require_if_positional(option, value_name);
  if (!option->get_positional()) option->take_last();
}

void Flags::option(const std::string& names, const std::string& value_name,
                   std::vector<std::string>& target, const std::string& help) {
  CLI::Option* option = app_.add_option(names, target, help);
  require_if_positional(option, value_name);
  if (!option->get_positional()) option->allow_extra_args(false);
}

void Flags::option(const std::string& names, const std::string& value_name,
                   std::optional<uint64_t>& target, const std::string& help) {
  add_number(app_, names, value_name, target, help, "a whole number from 0 up");
}

void Flags::option(const std::string& names, const std::string& value_name,
                   std::optional<double>& target, const std::string& help) {
  add_number(app_, names, value_name, target, help, "a number");
}

void Flags::output(const std::string& names, const std::string& value_name, std::string& target,
                   const std::string& help, Overwrite may_overwrite) {
  const auto claim = [name = names.substr(0, names.find(',')), may_overwrite,
                      &target](const std::string& path) {
    if (!path.empty()) claim_output(path, name, may_overwrite);
    target = path;
  };
  app_.add_option_function<std::string>(names, claim, help)->type_name(value_name)->take_last();
}

void Flags::each(const std::string& names, const std::string& value_name,
                 const std::function<void(const std::string&)>& take, const std::string& help) {
  const auto take_all = [take](const CLI::results_t& values) {
    for (const std::string& value : values) take(value);
    return true;
  };
  app_.add_option(names, take_all, help)->type_name(value_name)->take_all();
}

void Flags::rest(std::vector<std::string>& target) {
  app_.allow_extras();
  app_.final_callback([&app = app_, &target] { target = app.remaining(); });
}

Registration::Registration(const char* name, const char* summary, Subcommand& subcommand) {
  registry().emplace(name, Entry{summary, &subcommand});
}

void parse_words(const std::function<void(Flags&)>& declare, std::vector<std::string> words) {
  CLI::App app;
  Flags flags(app);
  declare(flags);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what());
  }
}

int run_command_line(int argc, char** argv) {
  try {
    const int status = dispatch(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    throw InputError("cannot write to standard output; check that its disk has room");
  } catch (const PlacedError& error) {
    print_error("", error.what());
  } catch (const InputError& error) {
    print_error("kiln: error: ", error.what());
  } catch (const std::bad_alloc&) {
    fmt::print(stderr, "kiln: error: out of memory; use smaller tensors or raise the limit\n");
  } catch (const std::system_error& error) {
    fmt::print(stderr, "kiln: error: {}\n", error.what());
  }
  return kBadInput;
}

}  // namespace kiln::cli
