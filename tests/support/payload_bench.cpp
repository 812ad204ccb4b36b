#include "tests/support/payload_bench.h"

#include <doctest/doctest.h>

#include <cstring>

#include "emu/memory/memories.h"
#include "emu/model/finding.h"
#include "isa/numbers/simd_targets.h"
#include "isa/support/arithmetic.h"

// After simd_targets.h.
#include <hwy/targets.h>

namespace kiln::test {
namespace {

constexpr size_t kSpaces = index_of(Space::l0b_scale) + 1;
constexpr emu::CoreId kCore = emu::aiv_of(0, 0);  // reaches its UB and the buffers of its AIC

emu::ProfilePtr plain_chip() {
  auto chip = std::make_shared<emu::Profile>();
  chip->ai_cores = 1;
  chip->gm_bytes = uint64_t{1} << 30;
  chip->bytes.fill(PayloadBench::kBytes);
  return chip;
}

}  // namespace

PayloadBench::PayloadBench(uint64_t seed)
    : storage_(plain_chip(), 1), gm_(storage_.allocate("gm", kBytes).address), state_(seed << 32) {
  for (size_t space = 0; space < kSpaces; ++space) {
    auto* words = reinterpret_cast<uint64_t*>(start_of(static_cast<Space>(space)));
    for (uint64_t i = 0; i < kBytes / 8; ++i) words[i] = scramble(++state_);
  }
}

std::byte* PayloadBench::at(const emu::Place& place) const {
  return place.in(emu::Memories(storage_, kCore));
}

std::byte* PayloadBench::start_of(Space space) const {
  return at(space == Space::gm ? gm() : emu::Place{space, 0});
}

PayloadBench::Bytes PayloadBench::copy_of(Space space) const {
  return {start_of(space), start_of(space) + kBytes};
}

uint64_t PayloadBench::random(uint64_t limit) { return scramble(++state_) % limit; }

void PayloadBench::execute(const emu::Payload& payload) const {
  payload.action(emu::Memories(storage_, kCore));
}

void PayloadBench::run(const emu::Payload& payload) {
  const auto copy_regions = [&](const std::vector<Bytes>& from, bool written) {
    for (const emu::Access& access : payload.accesses) {
      if (written ? !access.writes() : !access.reads()) continue;
      const emu::Region& region = access.region;
      const uint64_t origin = region.space == Space::gm ? gm_ : 0;
      REQUIRE(region.end() - origin <= kBytes);
      region.for_each_run([&](uint64_t address) {
        std::memcpy(at({region.space, address}), &from[index_of(region.space)][address - origin],
                    region.run);
      });
    }
  };
  const auto save = [&] {
    std::vector<Bytes> all;
    for (size_t space = 0; space < kSpaces; ++space)
      all.push_back(copy_of(static_cast<Space>(space)));
    return all;
  };
  const auto holds = [&](const std::vector<Bytes>& all) {
    for (size_t space = 0; space < kSpaces; ++space) {
      if (std::memcmp(start_of(static_cast<Space>(space)), all[space].data(), kBytes) != 0)
        return false;
    }
    return true;
  };

  const std::vector<Bytes> before = save();
  execute(payload);
  const std::vector<Bytes> after = save();

  // Again with only the declared reads in place.
  for (size_t space = 0; space < kSpaces; ++space) {
    std::memset(start_of(static_cast<Space>(space)), 0x5a, kBytes);
  }
  copy_regions(before, false);
  execute(payload);
  const std::vector<Bytes> isolated = save();

  for (size_t space = 0; space < kSpaces; ++space) {
    std::memcpy(start_of(static_cast<Space>(space)), before[space].data(), kBytes);
  }
  copy_regions(isolated, true);
  CHECK_MESSAGE(holds(after), "the footprint is not exact");
}

void for_each_simd_target(const std::function<void()>& test) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target | HWY_EMU128 | HWY_SCALAR);
    INFO(std::string(hwy::TargetName(target)));
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::string fault_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const emu::Fault& fault) {
    return std::string(name_of(fault.kind)) + ": " + fault.what();
  }
  return "";
}

}  // namespace kiln::test
