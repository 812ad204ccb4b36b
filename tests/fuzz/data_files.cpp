// Targets: .npy files, test cases and chip profiles.
#include <fmt/core.h>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tests/fuzz/target.h"
#include "tools/cases/case_plan.h"
#include "tools/cases/expectations.h"
#include "tools/run/session.h"

namespace kiln::fuzz {
namespace {

constexpr std::string_view kCase = R"toml(version = 1
kernel = "k.s"
devices = 2
params = { M = 3, T = "f16" }
sweep = { N = [4, 5] }
let = { w = "normal(0, 1, [2, 2, 1, 2])", p = "conv2d(reshape(a, M, N, 1), w, 1, 1)[:M, 1:, 0]" }
assert = ["sum(gather(softmax(b), argsort(iota(M)))) > 0 and not cycles < 1"]
finding = [{ kind = "race", lines = [1, "k.s:tag"], when = "chip == '351x'" }]
arg = [
  { name = "a", type = "{T}", shape = ["M", "N"], layout = "nz", init = "uniform(-1, 1)" },
  { name = "b", type = "i4", init = "concat(a[::-1], pad(a, 1, 1, 0)[:, :N], 0) @ ones(N, 2)" },
  { name = "c", type = "f32", shape = ["M", "N"], expect = "cast(p, bf16) + max(peers(a), 0)" },
  { name = "d", type = "u8", init = "img2col(transpose(stack(a, a, 2), 1, 0, 2), 2, 1) > 0" },
  { name = "s", fields = ["u8:1 << 2", "u64:address(a, 1)", "f32:0.5"] },
]
[[variant]]
name = "graph"
task = [{ name = "t{index}", count = 2, args = ["a + 2", "s"] }, { after = "t*", device = 1 }]
[[variant]]
name = "launch"
launch = [{ write = [{ arg = "c", value = "repeat([1, 2], 2)", at = 1 }] }]
)toml";

Inputs arrays() {
  Inputs all;
  for (size_t type = 1; type < kTypeCount; ++type) {
    const tensor::Spec spec{static_cast<Type>(type), tensor::Shape(type % 4, 2 + type % 3)};
    all.push_back(tensor::make_npy_header(spec) + std::string(spec.bytes(), 'x'));
  }
  for (const char* type : {">f2", "<f8", "|b1", "|V2"}) {
    const std::string text =
        fmt::format("{{'descr': '{}', 'fortran_order': True, 'shape': (2L, 3, 4), }}\n", type);
    all.push_back(std::string("\x93NUMPY\3\0", 8) + static_cast<char>(text.size()) +
                  std::string(3, '\0') + text +
                  std::string(24 * static_cast<size_t>(type[2] - '0'), 'x'));
  }
  return all;
}

// Mends the header's length after most changes, so that they reach the dictionary.
void mutate_array(std::string& bytes, Random& random) {
  if (random.one_in(3)) return overwrite_bytes(bytes, random);
  const size_t before = bytes.size();
  mutate_text(bytes, "'descr': '>i8', 'fortran_order': True, 'shape': (0, 1,) [\"", random);
  if (bytes.size() < 10) return;
  bytes[8] = static_cast<char>(static_cast<uint8_t>(bytes[8]) + bytes.size() - before);
}

void run_array(const std::string& input) {
  const tensor::TensorFile file(scratch_file("x.npy", input));
  require(file.read_numbers(Type::bf16).size() == tensor::element_count(file.header()->shape),
          "there is a number for each element");
  file.require(file.spec());
  file.require({static_cast<Type>(input.size() % kTypeCount), file.header()->shape});
}

void run_case(const std::string& input) {
  static const std::string kernel = scratch_file("k.s", ".kernel k, aiv\nret\n");
  host::ProgramCache programs;
  run::RunOptions options;
  options.threads = 1;
  const auto runs =
      cases::unfold_case(cases::parse_document(normalise_text(input), kernel + ".toml"), options);
  if (runs.empty()) return;
  const auto environment = std::make_shared<cases::Environment>(runs[input.size() % runs.size()]);
  run::Plan plan = cases::plan_case_machine(*environment, options);
  const cases::Expectations expectations(*environment);
  cases::plan_case_work(plan, environment, options, programs);
  run::Session session(plan);
  const report::Result result = session.finish(session.run());
  (void)expectations.objections(result);
}

// Each setting of the built-in profiles, as the one change that a user's profile makes.
Inputs profiles() {
  Inputs all;
  for (const char* chip : {"220x", "351x"}) {
    const std::string text = read_text_file(fmt::format("emu/chip/{}.toml", chip));
    std::string_view table;
    for (const std::string_view line : split(text, '\n')) {
      if (line.starts_with('[')) table = line;
      if (line.starts_with('#') || line.find(" = ") == std::string_view::npos) continue;
      all.push_back(
          fmt::format("extends = \"{}\"\n{}\n{}\n", chip, table, line.substr(0, line.find('#'))));
    }
  }
  return all;
}

void run_profile(const std::string& input) {
  run::RunOptions options;
  options.path = input.size() % 2 == 0 ? "firmware/vector/add.s" : "firmware/matmul/gemm.s";
  options.chip = scratch_file("chip.toml", input);
  options.arguments = {"scratch:65536", "scratch:65536", "scratch:65536", "u64:64"};
  if (input.size() % 2 != 0) options.arguments.insert(options.arguments.end(), 2, "u64:64");
  options.max_cycles = 20'000;
  options.threads = 1;
  run::Session session(cases::make_plan(options));
  (void)session.finish(session.run());
}

const Registration npy({"npy", arrays, run_array, mutate_array, 1024});
const Registration test_cases({"case", [] { return Inputs{std::string(kCase)}; }, run_case});
const Registration profile({"profile", profiles, run_profile, nullptr, 512, 100});

}  // namespace
}  // namespace kiln::fuzz
