// The machine's own containers, against the standard library's.
#include <doctest/doctest.h>

#include <map>
#include <memory>
#include <random>

#include "emu/machine/event_queue.h"
#include "emu/model/pool.h"
#include "emu/model/radix_map.h"

namespace kiln::emu {
namespace {

TEST_CASE("a radix map holds what an ordered map does") {
  using Pairs = std::vector<std::pair<uint64_t, int>>;
  std::mt19937_64 random(1);
  RadixMap<int> map;
  std::map<uint64_t, int> reference;
  for (int round = 1; round <= 3000; ++round) {
    // Keys grow with the rounds, so the tree gains levels both when empty and when not.
    const uint64_t key = 0x1234'5678 + (random() % 3 << round / 80) + random() % 200;
    if (random() % 8 != 0) {
      REQUIRE((map[key] += round) == (reference[key] += round));
      const int* next = map.find(key + 1);
      REQUIRE((next == nullptr ? 0 : *next) ==
              (reference.contains(key + 1) ? reference[key + 1] : 0));
      continue;
    }
    const bool clears = round % 100 < 5;
    const uint64_t first = clears ? 0 : key, last = clears ? UINT64_MAX : key + random() % 5000;
    const auto stays = [&](int value) { return !clears && value % 2 == 0; };
    const Pairs expected(reference.lower_bound(first), reference.upper_bound(last));
    Pairs swept;
    map.sweep(first, last, [&](uint64_t at, int value) {
      swept.emplace_back(at, value);
      if (!stays(value)) reference.erase(at);
      return stays(value);
    });
    REQUIRE(swept == expected);
    REQUIRE(map.size() == reference.size());
  }
  Pairs all;
  map.for_each([&](uint64_t key, int value) { all.emplace_back(key, value); });
  CHECK(all == Pairs(reference.begin(), reference.end()));
}

TEST_CASE("a pooled value lives for as long as a pointer of any type holds it") {
  using Witness = std::shared_ptr<int>;
  const Witness witness = std::make_shared<int>(7);
  Pooled<Witness> first = make_pooled<Witness>(witness);
  Pooled<const Witness> second = first;
  Pooled<const void> third = second;
  CHECK(**second == 7);
  CHECK(first.use_count() == 3);
  first.reset();
  second = make_pooled<Witness>();
  CHECK(witness.use_count() == 2);
  third = nullptr;
  CHECK(witness.use_count() == 1);
}

TEST_CASE("events come by cycle and then by agent, whichever core has the focus") {
  constexpr unsigned kCores = 5;
  std::mt19937_64 random(2);
  EventQueue events(kCores);
  std::map<EventQueue::Agent, Cycle> wake_ups;
  for (int round = 0; round < 3000; ++round) {
    const auto agent = random() % 20 == 0 ? events.dispatcher()
                                          : EventQueue::agent(random() % kCores, random() % 9);
    if (random() % 3 == 0) {
      events.cancel(agent);
      wake_ups.erase(agent);
    } else {
      const Cycle cycle = random() % 30;
      events.wake(agent, cycle);
      Cycle& earliest = wake_ups.try_emplace(agent, cycle).first->second;
      earliest = std::min(earliest, cycle);
    }
    if (wake_ups.empty() || random() % 2 == 0) continue;
    const auto first =
        std::ranges::min_element(wake_ups, {}, [](auto pair) { return pair.second; });
    REQUIRE_FALSE(events.is_next(events.dispatcher(), first->second));
    const EventQueue::Event event = events.focus_on_next();
    REQUIRE(event.agent == first->first);
    REQUIRE(event.cycle == first->second);
    REQUIRE(events.precedes_other_cores(events.next_in_focus()));
    events.cancel(event.agent);
    wake_ups.erase(first);
  }
}

}  // namespace
}  // namespace kiln::emu
