// Seeded mutations of a .npy file and of a case must load, or be refused with an InputError.
// KILN_FUZZ_ROUNDS and KILN_FUZZ_SEED make a longer or a different run.
#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include "tools/cases/case_plan.h"
#include "tools/cases/expectations.h"
#include "tools/run/session.h"

namespace kiln {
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

const std::vector<std::string_view> kSplinters = {
    "0", "-1", "7",   "1e99", "nan", "99999999999", "[", "]",    "(",        ")",
    "{", "}",  ",",   ":",    "'",   "\"",          ".", "[]",   "None",     "a",
    "M", "N",  " = ", "\n",   "-",   "\xff",        ">", "True", "zeros(0)", "final(a)"};

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::strtoull(text, nullptr, 10);
}

// Gives each mutant of `sample` to `load`, which must accept some and refuse some.
void fuzz(std::string_view sample, const std::function<void(const std::string&)>& load) {
  load(std::string(sample));
  std::mt19937_64 random(setting("KILN_FUZZ_SEED", 1));
  const uint64_t rounds = setting("KILN_FUZZ_ROUNDS", 1500);
  uint64_t refused = 0;
  for (uint64_t round = 0; round < rounds; ++round) {
    std::string text(sample);
    for (uint64_t edits = 1 + random() % 2; edits > 0; --edits) {
      const std::string piece = random() % 3 == 0
                                    ? text.substr(random() % text.size(), random() % 9)
                                    : std::string(kSplinters[random() % kSplinters.size()]);
      text.replace(random() % text.size(), random() % 3, piece);
    }
    CAPTURE(text);
    try {
      load(text);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < rounds);
}

class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "kiln-fuzz-XXXXXX") {
    REQUIRE(mkdtemp(folder_.data()) != nullptr);
  }
  ~Scratch() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string write(const std::string& name, std::string_view content) const {
    const std::string path = folder_ + "/" + name;
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

 private:
  std::string folder_;
};

TEST_CASE("fuzz: .npy files") {
  const Scratch scratch;
  const tensor::Spec spec{Type::f16, {2, 3, 4}};
  std::string sample = tensor::make_npy_header(spec) + std::string(spec.bytes(), 'x');
  sample.replace(sample.find("False"), 5, "True ");
  fuzz(sample, [&](const std::string& bytes) {
    const tensor::TensorFile file(scratch.write("x.npy", bytes));
    CHECK(file.read_numbers(Type::bf16).size() == tensor::element_count(file.header()->shape));
    file.require(spec);
  });
}

TEST_CASE("fuzz: test cases") {
  const Scratch scratch;
  const std::string kernel = scratch.write("k.s", ".kernel k, aiv\nret\n");
  run::ProgramCache programs;
  run::RunOptions options;
  options.threads = 1;
  size_t turn = 0;
  fuzz(kCase, [&](const std::string& text) {
    const auto runs = cases::unfold_case(cases::parse_document(text, kernel + ".toml"), options);
    const auto environment = std::make_shared<cases::Environment>(runs[turn++ % runs.size()]);
    run::Plan plan = cases::plan_case_machine(*environment, options);
    const cases::Expectations expectations(*environment);
    cases::plan_case_work(plan, environment, options, programs);
    run::Session session(plan);
    const report::Result result = session.finish(session.run());
    CHECK((result.status == report::Status::ok || !expectations.objections(result).empty()));
  });
}

}  // namespace
}  // namespace kiln
