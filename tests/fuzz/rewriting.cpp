// Target: preprocessed C++ in the Ascend dialect.
#include <algorithm>
#include <utility>

#include "isa/support/error.h"
#include "tests/fuzz/target.h"
#include "tools/compiler/rewrite.h"

namespace kiln::fuzz {
namespace {

// What the shipped kernels do not show.
constexpr const char* kCorners = R"source(# 1 "app.asc"
namespace space {
struct Worker : Base<(1 > 2)> {
  [aicore] Worker() : a{1}, b(2) { start(); }
  __kiln_host[aicore] ~Worker() try {} catch (...) {}
  [aicore] constexpr auto operator<(int) const -> bool { return p[aicore]; }
};
}
# 1 "a\\1" 1 3
extern "C" { [[nodiscard]] int f(); }
# 30 "app.asc" 2
template <class T, int N = (1 < 2), class = void, class... Rest>
__kiln_global __kiln_cores(1, 2) void kernel(__kiln_gm T* in, std::pair<int, T>, unsigned long,
                                             __kiln_workspace char* w, const Tiling t = {}) {
#pragma unroll COUNT
  asm volatile("MOV %0, SYS_CNT\n" : "+l"(time));
  const char* text = R"x(<<< __kiln_global })x", quote = '\'';
}
int main() {
  if (x) kernel<float, 1>
      <<<blocks >> 1, nullptr, stream>>>(p, {}, 1'000); else return 1;
}
)source";

// As firmware/include/kiln/dialect.h defines them.
constexpr std::pair<std::string_view, std::string_view> kMarkers[] = {
    {"__aicore__", "[aicore]"},  {"__global__", "__kiln_global"},
    {"__mix__", "__kiln_cores"}, {"__vector__", "__kiln_cores(0, 1)"},
    {"__gm__", "__kiln_gm"},     {"__cube__", "__kiln_cores(1, 0)"}};

Inputs seeds() {
  Inputs all = files_under("firmware", ".cpp");
  for (const std::string& program : files_under("firmware", ".asc")) all.push_back(program);
  for (std::string& text : all) {
    for (const auto& [keyword, marker] : kMarkers) {
      for (size_t at = 0; (at = text.find(keyword, at)) != std::string::npos;) {
        text.replace(at, keyword.size(), marker);
      }
    }
  }
  all.insert(all.end(), all.size(), kCorners);
  return all;
}

compiler::Rewriting variation(compiler::Target target, size_t bits) {
  const auto next_bit = [&] { return std::exchange(bits, bits / 2) % 2 != 0; };
  compiler::Rewriting how{target};
  if (next_bit()) how.dialect = compiler::Dialect::lenient;
  how.workspace_from_end = next_bit() ? 2 : 0;
  how.pure_simt = next_bit();
  how.vendor_library = next_bit();
  how.for_debugging = next_bit();
  return how;
}

void run(const std::string& input) {
  using enum compiler::Target;
  try {
    compiler::survey(input);
    for (const auto target : {one_core_kind, both_core_kinds, host}) {
      const compiler::Rewriting how = variation(target, input.size());
      const auto lines = std::ranges::count(compiler::rewrite(input, how), '\n');
      // A build for debugging adds pragmas, each before a line marker.
      require(how.for_debugging || lines == std::ranges::count(input, '\n'),
              "every line stays where it was");
    }
  } catch (const InputError& error) {
    require(std::string_view(error.what()).find(": error: ") != std::string_view::npos ||
                input.find_first_of(std::string_view("\0\\", 2)) != std::string::npos,
            "an error gives its place");
    throw;
  }
}

const Registration rewriting({"rewriting", seeds, run});

}  // namespace
}  // namespace kiln::fuzz
