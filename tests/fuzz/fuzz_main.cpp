// libFuzzer's entry points. It leaves alone the arguments that start with `--`:
//   fuzzer --target=NAME [--seed-into=FOLDER] [libFuzzer's options, folders or files]
// With no target, it lists them.
#include <fmt/core.h>

#include <algorithm>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tests/fuzz/target.h"

namespace {

const kiln::fuzz::Target* chosen = nullptr;

std::string_view option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

}  // namespace

extern "C" {

size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::span arguments(*words, static_cast<size_t>(*count));
  const std::string_view name = option(arguments, "--target=");
  for (const auto& target : kiln::fuzz::all_targets()) {
    if (target.name == name) chosen = &target;
  }
  if (chosen == nullptr) {
    for (const auto& target : kiln::fuzz::all_targets()) {
      fmt::print("{} {}\n", target.name, target.max_bytes);
    }
    std::exit(name.empty() ? 0 : 2);
  }
  const std::string_view folder = option(arguments, "--seed-into=");
  if (folder.empty()) return 0;
  size_t number = 0;
  for (const std::string& seed : chosen->seeds()) {
    kiln::write_file(fmt::format("{}/seed-{}", folder, number++), seed);
  }
  std::exit(0);
}

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  try {
    chosen->run({data, size});
  } catch (const kiln::InputError&) {
    return 0;
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  kiln::fuzz::Random random(seed);
  // Most changes to single bytes would stop a stream at the assembler.
  if (random.one_in(chosen->name == "machine" ? 32 : 2)) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  std::string input(data, size);
  mutate(*chosen, input, random);
  return input.copy(data, max_size);
}
}
