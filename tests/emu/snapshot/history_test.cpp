#include "emu/snapshot/history.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "emu/checker/checker.h"
#include "emu/machine/state.h"
#include "emu/memory/storage.h"
#include "isa/support/arithmetic.h"
#include "linker/memory_map.h"
#include "tests/support/rig.h"

namespace kiln::emu {
namespace {

// Changes every kind of memory: GM by DMA, by write-back and past the cache, UB, stack and globals.
const std::string kKernel = R"(
        .tile   t, ub, f32, 1x512
        .data
total:  .quad   5
        .kernel k, aiv, out:ptr
        core_info x1, block
        add     x0, x0, x1, lsl #12
        mov     x2, #60
        mov     x3, total
1:      tload   t, x0, 512
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        tadds   t, t, 1.0
        set_flag v, mte3, 0
        wait_flag v, mte3, 0
        tstore  t, x0, 512
        pipe_barrier all
        ldr     x4, [x3]
        add     x4, x4, x2
        str     x4, [x3]
        str     x4, [sp, #-16]!
        add     x5, x0, #2048
        str     x4, [x5, x2, lsl #3]
        add     x6, x0, #3072
        store_bypass.u64 x4, x6
        mov     x6, #8192
        str     x4, [x6]
        tbnz    x2, #2, 2f
        dcci.all
        print   "%d ", x4
2:      subs    x2, x2, #1
        b.ne    1b
        ret
)";
constexpr uint32_t kBlocks = 3;

uint64_t digest(test::Rig& rig) {
  Machine& machine = rig.machine;
  uint64_t sum = machine.now();
  const auto add = [&](uint64_t value) { sum = scramble(sum + value); };
  const auto add_bytes = [&](std::span<const std::byte> bytes) {
    add(std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  };
  const Storage& storage = machine.storage();
  for (const auto& [address, buffer] : storage.buffers()) add_bytes(buffer.content());
  for (const CoreId id : std::initializer_list<CoreId>{1, 2, 4}) {
    add_bytes(storage.on_chip(Space::ub, id));
    // The top of the stack, and the first globals.
    add_bytes(
        storage.on_chip(Space::local, id).subspan(memory_map::kStack.bytes - 2048, 2048 + 64));
    for (unsigned index = 0; index < reg::kCount; ++index) add(machine.read_register(id, index));
    const CoreState& core = machine.state().cores[id];
    for (const CacheLine& line : core.dcache.lines)
      add(line.address + static_cast<uint64_t>(line.bytes[0]));
    for (const PipeState& pipe : core.pipes)
      add(pipe.busy + pipe.queue.size() + pipe.running.size());
    for (const Signal& flag : core.flags) add(flag.sets + flag.waits);
  }
  for (const Finding& finding : machine.findings().sorted()) add(finding.count);
  add_bytes(std::as_bytes(std::span(rig.printed)));
  return sum;
}

struct Subject {
  explicit Subject(const Options& options) : rig("220x", options), checker(rig.machine) {
    rig.machine.attach(checker);
    rig.launch(kKernel, {rig.buffer(std::vector<float>(kBlocks * 1024, 2.0F))}, kBlocks);
  }

  test::Rig rig;
  Checker checker;
};

TEST_CASE("going back and forward again reproduces the state exactly, under any cap") {
  for (const uint64_t cap : {uint64_t{0}, uint64_t{1} << 20, uint64_t{1} << 30}) {
    CAPTURE(cap);
    const Options options{.seed = cap == 0 ? std::nullopt : std::optional(cap), .threads = 2};
    Subject plain(options), subject(options);
    REQUIRE(plain.rig.machine.run() == Stop::finished);

    History history({subject.rig.machine, &subject.checker, &subject.rig.printed}, cap);
    std::mt19937 random(1);
    std::vector<std::pair<Moment, uint64_t>> seen = {{history.now(), digest(subject.rig)}};
    while (history.state() == Stop::paused) {
      history.pause_at(history.now().tick + 1 + random() % 400);
      history.advance(random() % 2 == 0 ? kNever : subject.rig.machine.now() + 1 + random() % 3000);
      seen.emplace_back(history.now(), digest(subject.rig));
      REQUIRE(history.bytes() <= cap);
    }
    CHECK(seen.size() > 30);
    CHECK(seen.back().second == digest(plain.rig));

    std::shuffle(seen.begin(), seen.end(), random);
    for (const auto& [moment, wanted] : seen) {
      CAPTURE(moment.tick);
      history.rewind(moment.tick);
      history.replay_to(moment);
      REQUIRE(history.now().tick == moment.tick);
      REQUIRE(digest(subject.rig) == wanted);
    }
  }
}

TEST_CASE("history starts again at a new launch, and keeps what the first one wrote") {
  Subject subject({});
  History history({subject.rig.machine, &subject.checker, &subject.rig.printed}, 1 << 30);
  history.replay_to({UINT64_MAX - 1});
  subject.rig.launch(kKernel, {subject.rig.machine.storage().buffers().begin()->first}, kBlocks);
  const uint64_t between = digest(subject.rig), tick = history.now().tick;
  history.replay_to({UINT64_MAX - 1});
  CHECK(digest(subject.rig) != between);
  history.rewind(0);
  CHECK(history.now().tick == tick);
  CHECK(digest(subject.rig) == between);
}

}  // namespace
}  // namespace kiln::emu
