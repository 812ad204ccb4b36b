#include "isa/support/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>
#include <vector>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/text.h"

namespace kiln {
namespace {

struct Claim {
  std::string path;
  std::string option;
  Overwrite may_overwrite = Overwrite::results;
  std::string target;  // empty for a device, a pipe or a descriptor
};

struct Ledger {
  std::mutex mutex;
  bool guarding = false;
  std::set<std::string> inputs;
  std::vector<Claim> outputs;
  std::string clash;

  [[noreturn]] void refuse(std::string message) {
    clash = std::move(message);
    throw InputError(clash);
  }
};

Ledger& ledger() {
  static Ledger only;
  return only;
}

bool same_regular_file(const std::string& one, const std::string& other) {
  std::error_code missing;
  return std::filesystem::is_regular_file(one, missing) &&
         std::filesystem::equivalent(one, other, missing);
}

bool is_source(const std::string& path) {
  constexpr std::string_view kExtensions[] = {".s", ".asm", ".inc", ".c",   ".cc",   ".cpp",
                                              ".h", ".hpp", ".asc", ".cce", ".toml", ".py"};
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  std::error_code missing;
  return std::ranges::count(kExtensions, extension) != 0 &&
         std::filesystem::is_regular_file(path, missing);
}

void check_against_input(const Claim& output, const std::string& input) {
  if (output.may_overwrite == Overwrite::inputs || !same_regular_file(output.path, input)) return;
  ledger().refuse(fmt::format("{} {}: the output would overwrite the input {}; name another file",
                              output.option, output.path, input));
}

void check_against_outputs(const Claim& claim) {
  if (claim.target.empty()) return;
  const auto refuse = [&](std::string_view other) {
    ledger().refuse(fmt::format("{}: named for two outputs, {} and {}; give each its own file",
                                claim.path, other, claim.option));
  };
  for (const Claim& other : ledger().outputs) {
    if (other.target == claim.target || same_regular_file(other.path, claim.path)) {
      refuse(other.option);
    }
  }
  if (same_regular_file(claim.path, "/dev/stdout")) refuse("standard output");
  if (same_regular_file(claim.path, "/dev/stderr")) refuse("standard error");
}

}  // namespace

void guard_files() {
  const std::lock_guard lock(ledger().mutex);
  ledger().guarding = true;
}

void claim_output(const std::string& path, const std::string& option, Overwrite may_overwrite) {
  const Claim claim{path, option, may_overwrite, AtomicFile(path).target()};
  const std::lock_guard lock(ledger().mutex);
  const auto is_repeat = [&](const Claim& old) { return old.path == path && old.option == option; };
  if (!ledger().guarding || std::ranges::any_of(ledger().outputs, is_repeat)) return;
  for (const std::string& input : ledger().inputs) check_against_input(claim, input);
  check_against_outputs(claim);
  if (may_overwrite == Overwrite::results && is_source(claim.target)) {
    ledger().refuse(
        fmt::format("{} {}: the output would overwrite the input {}, a source or a case; name "
                    "another file, or remove this one first",
                    option, path, path));
  }
  ledger().outputs.push_back(claim);
}

void note_input(const std::string& path) {
  const std::lock_guard lock(ledger().mutex);
  if (!ledger().guarding) return;
  ledger().inputs.insert(path);
  for (const Claim& output : ledger().outputs) check_against_input(output, path);
}

void require_no_clash(const std::string& path) {
  const std::lock_guard lock(ledger().mutex);
  if (!ledger().clash.empty() && std::ranges::count(ledger().outputs, path, &Claim::path) != 0) {
    throw InputError(ledger().clash);
  }
}

}  // namespace kiln
