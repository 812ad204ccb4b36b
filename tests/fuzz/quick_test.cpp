// Every fuzz target, for a moment.
#include <doctest/doctest.h>

#include "isa/support/error.h"
#include "tests/fuzz/target.h"

namespace kiln::fuzz {
namespace {

bool accepts(const Target& target, const std::string& input) {
  try {
    target.run(input);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const std::exception& error) {
    FAIL_CHECK(std::string(error.what()), " on:\n", input);
    return false;
  }
}

TEST_CASE("fuzz: seeded mutants are used or refused") {
  for (const Target& target : all_targets()) {
    CAPTURE(std::string(target.name));
    const Inputs seeds = target.seeds();
    Random random(1);
    unsigned accepted = 0;
    for (unsigned round = 0; round < target.quick_rounds; ++round) {
      std::string input = random.pick(seeds);
      for (uint64_t left = 1 + random.below(2); left > 0; --left) mutate(target, input, random);
      input.resize(std::min(input.size(), target.max_bytes));
      accepted += accepts(target, input) ? 1 : 0;
    }
    CHECK(accepted > 0);
    CHECK(accepted < target.quick_rounds);
  }
}

}  // namespace
}  // namespace kiln::fuzz
