// Seeded random tile programs must come out silent, and equal to running one instruction at a time.
// KILN_RANDOM_PROGRAMS sets how many.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <cstdlib>

#include "emu/checker/checker.h"
#include "isa/autosync/auto_sync.h"
#include "isa/support/arithmetic.h"
#include "linker/build.h"
#include "tests/support/rig.h"

namespace kiln::test {
namespace {

constexpr unsigned kTiles = 4;
constexpr size_t kElements = 4 * 256;

class Generator {
 public:
  explicit Generator(uint64_t seed) : state_(seed), cube_(seed % 3 == 0) {
    for (const std::string_view name : {"t", "a", "b", "c"}) declare(name);
    line(fmt::format(".kernel random, {}, x:ptr, y:ptr, z:ptr", cube_ ? "aic" : "aiv"));
    for (const char* setup : {"mov x28, x30", "mov x4, #0", "mov x5, #1"}) line(setup);
    for (const std::string& fill : fills_) work(fill);
    block(0);
    if (!cube_) {
      for (unsigned i = 0; i < kTiles; ++i)
        work(fmt::format("tstore t{}[x4], x2, 16, row={}", i, 16 * i));
    }
    for (const char* text : {"mov x30, x28", "ret", "routine:"}) line(text);
    operation();
    line("ret");
  }

  std::string plain;
  std::string serial;

 private:
  unsigned pick(unsigned count) {
    return static_cast<unsigned>((state_ = scramble(state_)) % count);
  }
  void line(const std::string& text) {
    plain += text + '\n';
    serial += text + '\n';
  }
  void work(const std::string& text) {
    line(text);
    serial += "pipe_barrier all\n";
  }

  void declare(std::string_view name) {
    if (!cube_ && name != "t") return;
    const char* place = name == "a"   ? "l0a, f16"
                        : name == "b" ? "l0b, f16"
                        : name == "c" ? "l0c, f32"
                        : cube_       ? "l1, f16"
                                      : "ub, f16";
    for (unsigned i = 0; i < (name == "t" ? kTiles : 1); ++i) {
      const unsigned buffers = 1 + pick(3);
      line(fmt::format(".tile {}{}, {}, 16x16, buffers={}", name, i, place, buffers));
      for (unsigned b = 0; b < buffers; ++b) {
        fills_.push_back(name == "t"   ? fmt::format("tload t{}[{}], x0, 16", i, b)
                         : name == "c" ? fmt::format("tmatmul c0[{}], a0, b0", b)
                                       : fmt::format("textract {}0[{}], t0", name, b));
      }
    }
  }

  std::string tile(std::string_view name) {
    constexpr const char* kIndices[] = {"", "[1]", "[x4]", "[x4]", "[x4]", "[x5]"};
    return fmt::format("{}{}{}", name, name == "t" ? pick(kTiles) : 0, kIndices[pick(6)]);
  }

  // One value at a time, since a compiler may evaluate arguments in any order.
  void operation() {
    const std::string t = tile("t"), u = tile("t"), v = tile("t");
    const std::string a = tile("a"), b = tile("b"), c = tile("c");
    const unsigned row = 16 * pick(4), buffer = pick(2), kind = pick(6);
    const std::string on_vector[] = {fmt::format("tload {}, x{}, 16, row={}", t, buffer, row),
                                     fmt::format("tstore {}, x{}, 16, row={}", t, buffer + 1, row),
                                     fmt::format("tadd {}, {}, {}", t, u, v),
                                     fmt::format("tmuls {}, {}, 0.5", t, u),
                                     fmt::format("tmax {}, {}, {}", t, u, v),
                                     fmt::format("tload {}, x0, 16", t)};
    const std::string on_cube[] = {
        on_vector[0],
        fmt::format("tstore {}, x{}, 16, row={}, type=f16", c, buffer + 1, row),
        fmt::format("textract {}, {}", a, t),
        fmt::format("textract {}, {}", b, t),
        fmt::format("tmatmul {}, {}, {}", c, a, b),
        fmt::format("tmatmul.acc {}, {}, {}", c, a, b)};
    work(cube_ ? on_cube[kind] : on_vector[kind]);
  }

  void block(unsigned depth) {
    for (unsigned left = 2 + pick(5); left > 0; --left) {
      const unsigned kind = pick(depth < 3 ? 12 : 8), label = labels_++, counter = 10 + depth;
      if (kind < 6) {
        operation();
      } else if (kind == 6) {
        line(fmt::format("add x{0}, x{0}, #1", 4 + pick(2)));
      } else if (kind == 7) {
        line(pick(2) == 0 ? "bl routine" : "eor x4, x4, #1");
      } else if (kind < 10) {
        line(fmt::format("mov x{0}, #{2}\ncbz x{0}, end{1}\nloop{1}:", counter, label, pick(4)));
        block(depth + 1);
        line(fmt::format("subs x{0}, x{0}, #1\nb.ne loop{1}\nend{1}:", counter, label));
      } else {
        line(fmt::format("tbz x{}, #0, else{}", 4 + pick(2), label));
        block(depth + 1);
        line(fmt::format("b end{0}\nelse{0}:", label));
        if (pick(2) == 0) block(depth + 1);
        line(fmt::format("end{}:", label));
      }
    }
  }

  uint64_t state_;
  bool cube_;
  unsigned labels_ = 0;
  std::vector<std::string> fills_;
};

// The buffers afterwards, as the bits of their fp16 values.
std::vector<uint16_t> run(const std::string& source, const std::string& chip,
                          std::optional<uint64_t> seed) {
  Rig rig(chip, {.seed = seed});
  emu::Checker checker(rig.machine);
  if (seed) rig.machine.attach(checker);
  std::vector<uint16_t> values(kElements);
  std::vector<uint64_t> buffers;
  for (uint64_t salt = 0; salt < 3; ++salt) {
    for (size_t i = 0; i < kElements; ++i) {
      values[i] = static_cast<uint16_t>(0x2c00 + (scramble(i * 3 + salt) & 0x87ff));
    }
    buffers.push_back(rig.buffer(values));
  }
  REQUIRE(rig.run(source, buffers) == emu::Stop::finished);
  REQUIRE(rig.findings() == "");
  values = rig.read<uint16_t>(buffers[1], kElements);
  const auto more = rig.read<uint16_t>(buffers[2], kElements);
  values.insert(values.end(), more.begin(), more.end());
  return values;
}

TEST_CASE("random tile programs auto-sync to silent kernels that match serial execution") {
  const char* wanted = std::getenv("KILN_RANDOM_PROGRAMS");
  const uint64_t programs = wanted == nullptr ? 100 : std::stoull(wanted);
  for (uint64_t seed = 0; seed < programs; ++seed) {
    const Generator program(seed);
    const std::string chip = seed % 5 == 0 ? "351x" : "220x";
    isa::AutoSync job{.reorder = seed % 2 == 0};
    linker::assemble_and_link(program.plain, "random.s", {.chip = chip}, &job);
    INFO("seed ", seed, "\n", job.source);
    REQUIRE((run(job.source, chip, seed) == run(program.serial, chip, {})));
  }
}

}  // namespace
}  // namespace kiln::test
