#include "tools/compiler/rewrite.h"

#include <doctest/doctest.h>

#include <algorithm>

#include "isa/support/error.h"

namespace kiln::compiler {
namespace {

std::string squeezed(std::string text) {
  std::erase(text, ' ');
  return text;
}

bool gives(std::string_view source, Target target, const char* part) {
  return squeezed(rewrite(source, {target, Dialect::lenient})).find(squeezed(part)) !=
         std::string::npos;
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

TEST_CASE("rewriting: the host keeps an auto device function only if it needs the type") {
  const std::string source =
      "[aicore] auto inner() { return 1; } [aicore] auto outer() { return inner(); }"
      "[aicore] auto spare() { return CoreOnly(); } __kiln_global void k() { spare(); outer(); }";
  CHECK_FALSE(gives(source, Target::host, "inner"));
  CHECK(gives(source + "decltype(outer()) x;", Target::host, "{ return 1; }"));
  CHECK_FALSE(gives(source + "decltype(outer()) x;", Target::host, "CoreOnly"));
}

TEST_CASE("rewriting: a core keeps device bodies and describes each kernel") {
  const Target core = Target::one_core_kind;
  CHECK(gives(kProgram, core, "run(int* p) const {\n return p[aicore];"));
  CHECK(gives(kProgram, core, "describe<kernel<T, N, Unnamed2>>"));
  CHECK(gives(kProgram, core, "::kiln::assembly::read_counter(time);"));
  CHECK(gives(kProgram, core, "R\"(<<< __kiln_global })\""));
  CHECK(gives(kProgram, core, "inline int __kiln_main()"));
  CHECK_FALSE(gives(kProgram, core, "unroll"));
  CHECK(survey(kProgram).kernels.at(0).kind == KernelKind::mix);
  CHECK(survey(kProgram).launches);
  CHECK_FALSE(survey("template <> bool operator<<<int>(A, int);").launches);
}

TEST_CASE("rewriting: only what is named stays of a library, and of host code for the cores") {
  const std::string source = R"(# 1 "/lib/a.h" 3
namespace lib {
struct Used { int field; void (*pointer)(int); void spare(); int wanted() { return deep(); }
              virtual void implicit() {} bool operator!() { return by_operator(); } };
struct Spare { int wanted() { return behind_spare(); } };
inline void Used::spare() { behind_spare(); }
int deep(), second();
bool by_operator(); int behind_spare();
template <class T> struct Trait<T*> {};
typedef struct { int x; } Odd;
}
# 1 "k.cpp"
std::string host_global = make();
int shared_global = 1;
int helper() { return shared_global; }
__kiln_global void k() { lib::Used().wanted(); helper(); thing.main(); }
int main() { return host_global.size(); }
)";
  const std::string text = rewrite(source, {.library = {"/lib/"}});
  for (const char* kept : {"field", "pointer", "deep()", "implicit", "by_operator();", "Odd",
                           "shared_global = 1", "int helper"}) {
    CHECK_MESSAGE(text.find(kept) != std::string::npos, kept);
  }
  for (const char* gone : {"spare", "Spare", "Trait", "host_global"}) {
    CHECK_MESSAGE(text.find(gone) == std::string::npos, gone);
  }
  CHECK(std::ranges::count(text, '\n') == std::ranges::count(source, '\n'));
}

TEST_CASE("rewriting: a hook fits by class, name and parameter count") {
  const std::string source = R"(# 1 "/lib/a.h" 3
#pragma kiln hook before Queue::push/2 seen<$T1>($2);
#pragma kiln hook instead print own($*);
struct Queue { void push(int) {} template <class T> [aicore] void push(T, int size) { first(); } };
struct Stack { void push(int, int) {} };
template <class... V> void print(char* format, V... values) { theirs(); }
# 1 "k.cpp"
using All = decltype(Queue().push(), Stack(), print());
)";
  const std::string text = squeezed(rewrite(source, {.library = {"/lib/"}}));
  CHECK(text.find("{seen<T>(size);first();}") != std::string::npos);
  CHECK(text.find("push(int){}") != std::string::npos);
  CHECK(text.find("push(int,int){}") != std::string::npos);
  CHECK(text.find("{own(format,values...);}") != std::string::npos);
}

TEST_CASE("rewriting: a misused marker is refused with its place") {
  CHECK_THROWS_WITH(survey("# 7 \"k.cpp\"\n\n__kiln_global __kiln_cores(2, 2) void k() {}"),
                    doctest::Contains("k.cpp:8: error: __mix__ takes"));
  CHECK_THROWS_WITH(rewrite("void f() { k<<<1, 0>>(x); }", {Target::host}),
                    doctest::Contains("a launch has the form"));
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "namespace n {";
  CHECK_THROWS_WITH(survey(deep), doctest::Contains("nested more than 256 deep"));
}

TEST_CASE("rewriting: a namespace keeps what it qualifies, but not its namesakes") {
  const std::string text = rewrite(R"(# 1 "/lib/a.h"
namespace inner { enum Mode {}; void run(); }
void inner::run() { defined(); }
using inner::Mode;
namespace Sine {}
namespace api { void Sine() { namesake(); } }
# 1 "k.cpp"
__kiln_global void k(Mode) { run(); }
)",
                                   {.library = {"/lib/"}});
  CHECK(text.find("defined") != std::string::npos);
  CHECK(text.find("using inner::Mode") != std::string::npos);
  CHECK(text.find("namesake") == std::string::npos);
}

}  // namespace
}  // namespace kiln::compiler
