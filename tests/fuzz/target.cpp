#include "tests/fuzz/target.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "isa/support/files.h"
#include "tools/compiler/process.h"

namespace kiln::fuzz {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::vector<Target>& registry() {
  static std::vector<Target> targets;
  return targets;
}

// At or beside a power of two, where limits and overflows are.
uint64_t edge_number(Random& random) {
  if (random.one_in(4)) return random.below(10);
  const uint64_t power = uint64_t{1} << random.below(random.one_in(4) ? 64 : 13);
  return random.one_in(2) ? power : power - 1 + random.below(3);
}

std::string_view piece_of(std::string_view text, std::string_view separators, Random& random) {
  const size_t at = random.below(text.size() + 1);
  const size_t begin = at == 0 ? 0 : text.find_last_of(separators, at - 1) + 1;
  return text.substr(begin, std::min(text.find_first_of(separators, at), text.size()) - begin);
}

}  // namespace

Registration::Registration(const Target& target) { registry().push_back(target); }
const std::vector<Target>& all_targets() { return registry(); }

bool change_number(std::string& text, Random& random) {
  size_t at = text.find_first_of(kDigits, random.below(text.size() + 1));
  if (at == std::string::npos) at = text.find_first_of(kDigits);
  if (at == std::string::npos) return false;
  at = text.find_last_not_of(kDigits, at) + 1;
  text.replace(at, text.find_first_not_of(kDigits, at) - at,
               (random.one_in(12) ? "-" : "") + std::to_string(edge_number(random)));
  return true;
}

void mutate_text(std::string& text, std::string_view donor, Random& random) {
  if (random.one_in(4) && change_number(text, random)) return;
  const std::string_view separators = random.one_in(2) ? "\n" : " \n,:;()[]{}\"";
  const std::string_view old = piece_of(text, separators, random);
  const auto at = static_cast<size_t>(old.data() - text.data());
  const std::string fresh(piece_of(random.one_in(3) ? text : donor, separators, random));
  switch (random.below(6)) {
    case 0:
      text.erase(at, old.size() + random.below(2));
      break;
    case 1:
      text.insert(at, fresh + separators[0]);
      break;
    case 2: {
      const std::string piece =
          text.substr(at - std::min(at, random.below(2)), 1 + random.below(4));
      for (uint64_t left = uint64_t{1} << random.below(9); left > 0; --left) text.insert(at, piece);
      break;
    }
    case 3:
      text.insert(random.below(text.size() + 1), 1, static_cast<char>(random.below(256)));
      break;
    default:
      text.replace(at, old.size(), fresh);
  }
}

void overwrite_bytes(std::string& bytes, Random& random) {
  if (bytes.empty()) return;
  const size_t width = size_t{1} << random.below(4);
  const size_t at = random.below(bytes.size()) / width * width;
  uint64_t value = random.one_in(2) ? edge_number(random) : random.below(UINT64_MAX);
  for (size_t i = at; i < std::min(at + width, bytes.size()); ++i, value >>= 8) {
    bytes[i] = static_cast<char>(value);
  }
}

void mutate(const Target& target, std::string& input, Random& random) {
  if (target.mutate != nullptr) return target.mutate(input, random);
  static std::map<std::string_view, Inputs> donors;
  Inputs& seeds = donors[target.name];
  if (seeds.empty()) seeds = target.seeds();
  mutate_text(input, seeds[random.below(seeds.size())], random);
}

void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error("broken promise: " + std::string(promise));
}

Inputs files_under(const std::string& folder, std::string_view ending) {
  Inputs files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  for (std::string& file : files) file = read_text_file(file);
  return files;
}

std::string scratch_file(const std::string& name, std::string_view content) {
  static const compiler::WorkFolder folder;
  // Some file systems go to the disk when a file is truncated and written again.
  std::filesystem::remove(folder.file(name));
  std::ofstream(folder.file(name), std::ios::binary) << content;
  return folder.file(name);
}

}  // namespace kiln::fuzz
