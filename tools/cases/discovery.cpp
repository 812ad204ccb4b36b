#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "isa/support/files.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/cases/suite.h"

namespace kiln::cases {
namespace {

namespace fs = std::filesystem;

bool is_toml(const fs::path& path) { return lower_case(path.extension().string()) == ".toml"; }

std::set<std::string> toml_files_in(const std::string& folder) {
  std::set<std::string> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_directory() && !entry->is_symlink() &&
               access(entry->path().c_str(), R_OK | X_OK) != 0) {
      throw InputError(fmt::format(
          "{}: cannot read this folder; change its permissions, or name the folders beside it",
          entry->path().string()));
    } else if (is_toml(entry->path()) && !entry->is_directory()) {
      files.insert(entry->path());
    }
  }
  return files;
}

// A folder or a wildcard also brings in chip profiles, and files such as pyproject.toml.
void add_tests(std::vector<Test>& tests, const std::string& path, bool is_the_only_path,
               const run::RunOptions& options) {
  constexpr std::string_view kTellingKeys = "kernel operator arg variant launch task finding chips";
  try {
    const std::string text = read_text_file(path, kMaxCaseBytes);
    if (!is_the_only_path && is_foreign_toml(text, kTellingKeys)) return;
    const Item document = parse_document(text, path);
    if (!is_the_only_path && (document.has("extends") || document.has("measured"))) return;
    const std::vector<CaseRun> runs = unfold_case(document, options);
    const bool exact = std::ranges::count(runs, options.case_label, &CaseRun::label) != 0;
    for (const CaseRun& run : runs) {
      if (exact ? run.label == options.case_label : run.matches(options.case_label)) {
        tests.push_back({run});
      }
    }
  } catch (const InputError& error) {
    Test& broken = tests.emplace_back();
    broken.run.path = path;
    broken.load_error = error.what();
  }
}

// Shard N is shard 0, so that counting from 0 and counting from 1 both cover the suite.
std::vector<Test> shard_of(const std::vector<Test>& tests, const std::string& shard) {
  const std::vector<std::string_view> parts = split(shard, '/');
  const size_t count = parts.size() == 2 ? parse_whole<unsigned>(parts[1]).value_or(0) : 0;
  const size_t index = count == 0 ? 0 : parse_whole<size_t>(parts[0]).value_or(SIZE_MAX);
  if (count == 0 || index > count) {
    throw InputError(fmt::format("--shard takes I/N with I from 1 to N, not '{}'", shard));
  }
  std::vector<Test> chosen;
  for (size_t i = 0; i < tests.size(); ++i) {
    if ((i + 1) % count == index % count) chosen.push_back(tests[i]);
  }
  return chosen;
}

}  // namespace

std::string Test::name() const { return run.label.empty() ? run.path : run.path + " " + run.label; }

std::vector<Test> find_tests(const Selection& selection, const run::RunOptions& options) {
  std::vector<Test> tests;
  std::set<fs::path> seen;
  for (const std::string& path : selection.paths) {
    const bool is_folder = fs::is_directory(path);
    if (!is_folder && (!fs::exists(path) || !is_toml(path))) {
      throw InputError(
          fmt::format("{}: {}; name a test case (.toml) or a folder of them", path,
                      fs::exists(path) ? "not a test case" : "no such file or folder"));
    }
    for (const std::string& file : is_folder ? toml_files_in(path) : std::set{path}) {
      if (seen.insert(fs::absolute(file).lexically_normal()).second) {
        add_tests(tests, file, !is_folder && selection.paths.size() == 1, options);
      }
    }
  }
  const size_t before_filters = tests.size();
  std::erase_if(tests, [&](const Test& test) {
    const std::string name = test.name();
    const auto fits = [&](const std::string& filter) {
      return name.find(filter) != name.npos ||
             fnmatch(("*" + filter + "*").c_str(), name.c_str(), 0) == 0;
    };
    return !selection.filters.empty() && std::ranges::none_of(selection.filters, fits);
  });
  if (tests.empty()) {
    throw InputError(before_filters > 0 || !options.case_label.empty()
                         ? "no test matches --filter or --case; --list shows the names"
                         : "there are no test cases (.toml) in these paths");
  }
  return selection.shard.empty() ? tests : shard_of(tests, selection.shard);
}

}  // namespace kiln::cases
