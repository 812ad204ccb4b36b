// A fuzz target hands bytes to one part of Kiln, which must use them or throw InputError.
// libFuzzer drives the targets in `make fuzz`, and a seeded loop does in `make test`.
// Both run from the root of the source tree.
#pragma once

#include <random>
#include <span>
#include <string>
#include <vector>

#include "linker/image.h"

namespace kiln::fuzz {

using Inputs = std::vector<std::string>;

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t below(uint64_t count) { return engine_() % count; }
  bool one_in(uint64_t count) { return below(count) == 0; }
  template <class Range>
  auto pick(const Range& range) {
    return std::data(range)[below(std::size(range))];
  }

 private:
  std::mt19937_64 engine_;
};

struct Target {
  std::string_view name;
  Inputs (*seeds)();
  void (*run)(const std::string& input);
  // A change that suits the format. By default, mutate_text with pieces of the seeds.
  void (*mutate)(std::string& input, Random& random) = nullptr;
  size_t max_bytes = 4096;
  unsigned quick_rounds = 1000;
};

// One at namespace scope adds a target.
struct Registration {
  explicit Registration(const Target& target);
};
const std::vector<Target>& all_targets();

void mutate(const Target& target, std::string& input, Random& random);
// Changes a number, or puts in a word, a line or a repeat of a piece, or cuts something out.
void mutate_text(std::string& text, std::string_view donor, Random& random);
// Gives false if the text has no number.
bool change_number(std::string& text, Random& random);
// Keeps every offset as it is.
void overwrite_bytes(std::string& bytes, Random& random);

// Throws std::logic_error, which no target catches.
void require(bool holds, std::string_view promise);

// The text of each file under the folder whose name ends so, in order of path.
Inputs files_under(const std::string& folder, std::string_view ending);
// Writes a file in a folder that lasts as long as the process, and gives its path.
std::string scratch_file(const std::string& name, std::string_view content);

// The images of those assembly kernels in firmware/ that need no -D.
Inputs shipped_images();

// Runs the first kernel briefly under the checker, with made-up arguments. The bits of `setup`
// choose the chip and the options.
void run_image(const linker::ImagePtr& image, uint64_t setup);
inline const char* chip_of(uint64_t setup) { return setup % 2 == 0 ? "220x" : "351x"; }

}  // namespace kiln::fuzz
