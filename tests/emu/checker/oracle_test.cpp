// Seeded random programs, on which the checker must agree with the byte-by-byte oracle.
#include "tests/support/oracle.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <utility>

#include "tests/emu/checker/checked_run.h"

namespace kiln::test {
namespace {

using Pair = std::pair<uint64_t, uint64_t>;

// Straight-line code for the two AIVs of one AI Core, so that each pc is one access. Footprints
// are strided and crowded into a few lines, and a varying share of them is synchronised.
class Generator {
 public:
  Generator(uint64_t seed, bool with_mutexes) : random_(seed), with_mutexes_(with_mutexes) {}

  std::string program() {
    care_ = below(5);
    std::string parts[2];
    const uint64_t cores = 1 + below(2);
    for (uint64_t phase = 1 + below(3); phase > 0; --phase) {
      for (uint64_t core = 0; core < cores; ++core) {
        for (uint64_t count = 1 + below(5); count > 0; --count) parts[core] += access() + syncs();
        parts[core] += drain();
        if (cores == 2) parts[core] += fmt::format("cross_set {}, 1, 0\ncross_wait 0\n", pipe(1));
      }
    }
    return ".kernel k, mix\ncore_info x2, is_aic\ncbnz x2, 9f\ncore_info x2, sub_block\ncbnz x2, "
           "8f\n" +
           parts[0] + "ret\n8:\n" + parts[1] + "9:";
  }

 private:
  uint64_t below(uint64_t limit) { return random_() % limit; }
  const char* pipe(uint64_t first = 0) {
    constexpr const char* kPipes[] = {"s", "v", "mte2", "mte3"};
    return kPipes[first + below(4 - first)];
  }
  uint64_t ub() { return 32 * below(24); }
  std::string gm(uint64_t unit) {
    return fmt::format("add x3, x0, {}\n", unit * below(512 / unit));
  }

  std::string access() {
    const uint64_t bursts = 1 + below(3);
    const uint64_t bytes = 1 + below(70);
    switch (below(11)) {
      case 0:
      case 1:
        return gm(1) + fmt::format("copy_gm_to_ubuf_align.u8 {}, x3, {}, {}, {}, {}\n", ub(),
                                   bursts, bytes, below(90), below(3));
      case 2:
      case 3: {
        const bool atomic = below(4) == 0;
        const std::string copy = fmt::format("copy_ubuf_to_gm_align x3, {}, {}, {}, {}, {}\n", ub(),
                                             bursts, bytes, below(3), below(90));
        return gm(1) + (atomic ? "sreg_set atomic_type, 4\nsreg_set atomic_op, 1\n" + copy +
                                     "sreg_set atomic_op, 0\n"
                               : copy);
      }
      case 4:
        return fmt::format("copy_ubuf_to_ubuf {}, {}, {}, 1, {}, {}\n", ub(), 1024 + ub(), bursts,
                           below(3), below(3));
      case 5:
        return fmt::format("copy_ubuf_to_ubuf {}, {}, {}, 2\n", 1024 + ub(), ub(), bursts);
      case 6:
        return fmt::format("mov x3, {}\n{} x4, [x3]\n", 8 * below(96), below(2) ? "ldr" : "str");
      case 7:
        return gm(8) + (below(2) ? "load_bypass.u64 x4, x3\n" : "store_bypass.u64 x1, x3\n");
      default:
        return gm(4) + (below(2) ? "ldr w4, [x3]\n" : "str w1, [x3]\n") +
               (below(4) < care_ ? "dcci x3\n" : "") + (below(4) < care_ ? "dsb\n" : "");
    }
  }

  std::string syncs() {
    std::string text;
    for (uint64_t count = below(1 + 3 * care_); count > 0; --count) text += sync();
    return text;
  }

  // Sets and their waits may be far apart.
  std::string sync() {
    const uint64_t choice = below(12);
    if (choice == 0) return "pipe_barrier all\n";
    if (choice == 1) return fmt::format("pipe_barrier {}\n", pipe(1));
    if (choice == 2) return below(2) ? "dcci.all\n" : "dsb\n";
    if (choice == 3 && with_mutexes_) {
      return fmt::format("mutex_lock {0}, {1}\nmutex_unlock {0}, {1}\n", pipe(1), below(2));
    }
    const std::string from = pipe();
    const std::string to = pipe();
    if (from == to) return {};
    const std::string flag = fmt::format("{}, {}, {}\n", from, to, below(2));
    if (pending_.erase(flag) != 0) return "wait_flag " + flag;
    if (below(3) != 0) return "set_flag " + flag + "wait_flag " + flag;
    pending_.insert(flag);
    return "set_flag " + flag;
  }

  std::string drain() {
    std::string text;
    for (const std::string& flag : std::exchange(pending_, {})) text += "wait_flag " + flag;
    return text;
  }

  std::mt19937_64 random_;
  bool with_mutexes_;
  uint64_t care_ = 0;
  std::set<std::string> pending_;
};

Pair pair_of(const emu::Origin& a, const emu::Origin& b) { return std::minmax(a.pc, b.pc); }

// $KILN_ORACLE_PROGRAMS asks for a longer run.
TEST_CASE("random programs agree with the byte-by-byte oracle") {
  const char* asked = std::getenv("KILN_ORACLE_PROGRAMS");
  const uint64_t programs = asked != nullptr ? std::strtoull(asked, nullptr, 10) : 600;
  uint64_t clean = 0;
  uint64_t pairs = 0;
  for (uint64_t seed = 1; seed <= programs; ++seed) {
    const bool newer = seed % 4 == 0;
    const std::string source = Generator(seed, newer).program();
    Setup setup{.chip = newer ? "351x" : "220x"};
    if (seed % 3 != 0) setup.options.seed = seed;
    CheckedRun run(setup);
    Oracle oracle(run.machine);
    run.machine.attach(oracle);
    run.launch(source);
    const emu::Stop stop = run.machine.run();

    std::set<Pair> reported;
    for (const emu::Finding& finding : run.machine.findings().sorted()) {
      if (finding.kind > emu::FindingKind::false_sharing) continue;
      reported.insert(pair_of(finding.sites[0].origin, finding.sites[1].origin));
    }
    std::set<Pair> extra = reported;
    std::set<Pair> missed;
    const std::vector<Oracle::Conflict> conflicts = oracle.conflicts();
    for (const Oracle::Conflict& conflict : conflicts) {
      const Pair pair = pair_of(conflict.a, conflict.b);
      extra.erase(pair);
      if (conflict.direct && !reported.contains(pair)) missed.insert(pair);
    }
    if (stop != emu::Stop::finished || !extra.empty() || !missed.empty() ||
        reported.empty() != conflicts.empty()) {
      report::FindingResolver resolver(run.machine);
      std::string text;
      for (const auto& [a, b] : extra.empty() ? missed : extra) {
        text += fmt::format("{} {} and {}\n", extra.empty() ? "missed" : "extra",
                            resolver.resolve(emu::Origin{.pc = a, .core = 1}).place(),
                            resolver.resolve(emu::Origin{.pc = b, .core = 1}).place());
      }
      FAIL(fmt::format("seed {}\n{}{}\n{}", seed, text, source, run.text()));
    }
    clean += conflicts.empty() ? 1 : 0;
    pairs += reported.size();
  }
  if (asked != nullptr)
    MESSAGE(programs, " programs, ", clean, " clean, ", pairs, " conflicting pairs");
  CHECK(clean > programs / 10);
  CHECK(clean < programs * 9 / 10);
}

}  // namespace
}  // namespace kiln::test
