// Whatever words a kernel holds, the run ends with a verdict. KILN_RANDOM_STREAMS sets how many.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "emu/checker/checker.h"
#include "isa/encoding.h"
#include "isa/support/arithmetic.h"
#include "isa/support/text.h"
#include "tests/support/rig.h"

namespace kiln::test {
namespace {

using isa::OperandKind;
using isa::Source;

constexpr const char* kTiles = R"(
  .tile u0, ub, f32, 16x64, buffers=2
  .tile u1, ub, f16, 16x64
  .tile u2, ub, i32, 16x64
  .tile m0, l1, f16, 32x32
  .tile a0, l0a, f16, 32x32
  .tile b0, l0b, f16, 32x32
  .tile c0, l0c, f32, 32x32
)";

class Stream {
 public:
  explicit Stream(uint64_t seed) : state_(seed) {}

  uint64_t pick(uint64_t count) { return (state_ = scramble(state_)) % count; }

  // Mostly legal operands, so that the stream gets past the decoder and into the units.
  std::vector<uint32_t> instruction() {
    if (pick(10) == 0) return {static_cast<uint32_t>(pick(uint64_t{1} << 32))};
    isa::Instruction made{&isa::all_ops()[pick(isa::all_ops().size())]};
    if (const auto suffixes = split(made.op->types, ' '); !suffixes.empty()) {
      size_t place = 0;
      for (const auto name : split(suffixes[pick(suffixes.size())], '.')) {
        made.types[place++] = *parse_name<Type>(name);
      }
    }
    for (const isa::Operand& operand : made.op->operands)
      made.arguments.push_back(argument(operand));
    return isa::encode(made);
  }

 private:
  isa::Argument argument(const isa::Operand& operand) {
    if (operand.optional && pick(3) != 0) return {};
    if (operand.kind == OperandKind::result) return {Source::x_register, 5};
    if (operand.kind == OperandKind::tile) {
      return {.tile = static_cast<uint16_t>(pick(2) == 0 ? 0 : pick(7))};
    }
    if (operand.kind == OperandKind::address && pick(16) != 0) {
      if (operand.space == Space::gm) return {Source::x_register, 0};
      return {Source::integer, static_cast<int64_t>(1024 * pick(3))};
    }
    const int64_t values[] = {0, 1, 1, 2, 4, 8, 16, 16, 32, 33, 64, 255, operand.max, operand.min};
    return {Source::integer, std::clamp(values[pick(std::size(values))], operand.min, operand.max)};
  }

  uint64_t state_;
};

TEST_CASE("random instruction streams end with a verdict, and every stop has its finding") {
  const char* wanted = std::getenv("KILN_RANDOM_STREAMS");
  const uint64_t streams = wanted == nullptr ? 600 : std::stoull(wanted);
  std::set<emu::Stop> stops;
  for (uint64_t seed = 0; seed < streams; ++seed) {
    Stream stream(seed);
    std::string source = fmt::format("{}.kernel k, mix\n", kTiles);
    source += fmt::format("core_info x9, is_aic\n {} x9, 1f\n", seed % 3 == 0 ? "cbz" : "cbnz");
    for (uint64_t left = 1 + stream.pick(3); left > 0; --left) {
      for (const uint32_t word : stream.instruction()) source += fmt::format(".inst {:#x}\n", word);
    }
    INFO("seed ", seed, source);
    Rig rig(seed % 2 == 0 ? "220x" : "351x", {.max_cycles = 100'000});
    emu::Checker checker(rig.machine);
    rig.machine.attach(checker);
    const emu::Stop stop = rig.run(source + "1: ret", {rig.buffer(std::vector<float>(4096, 1.5F))});
    REQUIRE((stop == emu::Stop::finished || !rig.findings().empty()));
    stops.insert(stop);
  }
  CHECK(stops.contains(emu::Stop::finished));
  CHECK(stops.contains(emu::Stop::fault));
}

}  // namespace
}  // namespace kiln::test
