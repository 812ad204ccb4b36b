#include "tools/compiler/rewrite.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "isa/support/error.h"

namespace kiln::compiler {
namespace {

std::string squeezed(std::string text) {
  std::erase(text, ' ');
  return text;
}

bool gives(std::string_view source, Target target, const char* part) {
  return squeezed(rewrite(source, target)).find(squeezed(part)) != std::string::npos;
}

constexpr std::string_view kProgram = R"source(# 1 "app.asc"
namespace space {
struct Worker {
  [aicore] Worker() : a{1}, b(2) { start(); }
  [aicore] inline int run(__kiln_gm int* p) const {
    return p[aicore];
  }
  [aicore] constexpr bool operator<(int) const { return true; }
  int a, b;
};
}
template <class T, int N = (1 < 2), class = void>
__kiln_global __kiln_cores(1, 2) void kernel(__kiln_gm T* in, std::pair<int, T>, unsigned long,
                                             const Tiling t = {}) {
# 30 "app.asc"
#pragma unroll COUNT
  asm volatile("MOV %0, SYS_CNT\n" : "+l"(time));
  const char* text = R"(<<< __kiln_global })";
}
int main() {
  if (x) kernel<float, 1>
      <<<blocks >> 1, nullptr, stream>>>(p, {}, 1'000); else return 1;
}
)source";

TEST_CASE("rewriting: the host keeps declarations and loses device bodies") {
  CHECK(gives(kProgram, Target::host, "Worker() : a{1}, b(2) {}"));
  CHECK(gives(kProgram, Target::host, "const { ::kiln::device_only(__func__); }"));
  CHECK(gives(kProgram, Target::host, "operator<(int) const { return true; }"));
  CHECK(gives(kProgram, Target::host, "__PRETTY_FUNCTION__, in, unnamed1, unnamed2, t); }"));
  CHECK(
      gives(kProgram, Target::host, "1'000), ::kiln::launch(blocks >> 1, nullptr, stream); else"));
  CHECK(gives(kProgram, Target::host, "\n# 30 \"app.asc\"\n"));
}

TEST_CASE("rewriting: a core keeps device bodies and describes each kernel") {
  const Target core = Target::one_core_kind;
  CHECK(gives(kProgram, core, "run(int* p) const {\n return p[aicore];"));
  CHECK(gives(kProgram, core, "describe<kernel<T, N, Unnamed2>>"));
  CHECK(gives(kProgram, core, "::kiln::assembly::read_counter((time));"));
  CHECK(gives(kProgram, core, "R\"(<<< __kiln_global })\""));
  CHECK(gives(kProgram, core, "inline int __kiln_main()"));
  CHECK_FALSE(gives(kProgram, core, "unroll"));
  CHECK(survey(kProgram).kernels == std::vector{KernelKind::mix});
  CHECK(survey(kProgram).launches);
  CHECK_FALSE(survey("template <> bool operator<<<int>(A, int);").launches);
}

TEST_CASE("rewriting: a misused marker is refused with its place") {
  CHECK_THROWS_WITH(survey("# 7 \"k.cpp\"\n\n__kiln_global __kiln_cores(2, 2) void k() {}"),
                    doctest::Contains("k.cpp:8: error: __mix__ takes"));
  CHECK_THROWS_WITH(rewrite("void f() { k<<<1, 0>>(x); }", Target::host),
                    doctest::Contains("a launch has the form"));
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "namespace n {";
  CHECK_THROWS_WITH(survey(deep), doctest::Contains("nested more than 256 deep"));
}

// KILN_FUZZ_RUNS asks for a longer run.
TEST_CASE("rewriting: mutated sources keep their lines, or are refused") {
  const char* asked = std::getenv("KILN_FUZZ_RUNS");
  const uint64_t runs = asked != nullptr ? std::strtoull(asked, nullptr, 10) : 1500;
  const std::vector<std::string_view> pieces = {"<<<",
                                                ">>>",
                                                "{",
                                                "}",
                                                "(",
                                                ")",
                                                "[",
                                                "]",
                                                "<",
                                                ">",
                                                "\"",
                                                "'",
                                                "\\",
                                                "\n",
                                                ";",
                                                ",",
                                                "...",
                                                "R\"x(",
                                                "\n# 1 \"a\\1\" 3\n",
                                                "template<",
                                                "operator",
                                                " __kiln_global ",
                                                "[aicore]",
                                                " __kiln_cores(",
                                                " __kiln_workspace ",
                                                "struct ",
                                                "namespace ",
                                                " main",
                                                "\xff",
                                                "asm(",
                                                "::"};
  std::mt19937_64 random(1);
  uint64_t accepted = 0;
  for (uint64_t run = 0; run < runs; ++run) {
    std::string text(kProgram);
    for (uint64_t edits = 1 + random() % 8; edits > 0; --edits) {
      const size_t at = random() % (text.size() + 1);
      if (random() % 16 == 0) {
        text.resize(at);
      } else {
        text.replace(at, random() % 12, pieces[random() % pieces.size()]);
      }
    }
    try {
      survey(text);
      const std::string result = rewrite(text, static_cast<Target>(run % 3));
      if (std::ranges::count(result, '\n') != std::ranges::count(text, '\n')) FAIL(text);
      ++accepted;
    } catch (const InputError& error) {
      CHECK(std::string_view(error.what()).find(": error: ") != std::string_view::npos);
    }
  }
  CHECK(accepted > runs / 2);
}

}  // namespace
}  // namespace kiln::compiler
