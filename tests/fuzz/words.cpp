// Targets: option values that have a grammar, the flags of kiln cc, and template tiling keys.
#include <algorithm>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tests/fuzz/target.h"
#include "tools/cases/operator_tensors.h"
#include "tools/compiler/command.h"
#include "tools/host/schedule.h"
#include "tools/op/attributes.h"
#include "tools/op/errors.h"
#include "tools/op/template_key.h"
#include "tools/sweep/sizes.h"

namespace kiln::fuzz {
namespace {

void read_attribute(const std::string& text) {
  const auto [kind, value] = cases::name_and_value("--attr", text);
  constexpr size_t kKinds = static_cast<size_t>(op::Attribute::Kind::rows) + 1;
  op::Definition definition;
  definition.attributes = {{"a", static_cast<op::Attribute::Kind>(kind.size() % kKinds)}};
  const std::string shown = op::value_text(op::bind_attributes(definition, {{"a", value}})[0]);
  if (definition.attributes[0].kind == op::Attribute::Kind::text) return;  // shown in quotes
  require(op::value_text(op::bind_attributes(definition, {{"a", shown}})[0]) == shown,
          "a value reads back as it is shown");
}

void read_range(const std::string& text) {
  const sweep::Dimension dimension = sweep::parse_dimension(text);
  for (const uint64_t size : sweep::telling_sizes(dimension, 24)) {
    require(dimension.takes(size), "a sweep stays in its range");
  }
}

void read_tensor(const std::string& text) {
  cases::Dimensions dimensions({"M=3", "N=17"});
  std::string path;
  (void)dimensions.output(dimensions.expand(text), path);
}

// The first letter says which option has the rest as its value.
void run_value(const std::string& input) {
  static const emu::ProfilePtr chip = emu::load_profile("220x");
  const std::string value = input.substr(std::min<size_t>(input.size(), 1));
  if (input.starts_with('a')) return read_attribute(value);
  if (input.starts_with('r')) return read_range(value);
  if (input.starts_with('t')) return read_tensor(value);
  (void)host::parse_schedule(value, *chip, 2);
}

Inputs values() {
  return {"a12345678=true",
          "a1=-7",
          "a12=1e-6",
          "a123=text",
          "a1234=[1, 0]",
          "a12345=3,+4",
          "a123456=[0.5,2]",
          "a1234567=[[1,2],[3]]",
          "rN=1..4096",
          "rN=16,48,80",
          "tf16:Mx{N*2+1}:y.npy",
          "ti8:{max(M,N)}x4",
          "sevict",
          "shold:0x1000010:500",
          "shold:16777232:9:d1.aiv3"};
}

Inputs command_lines() {
  return {"k.asc -o k --npu-arch=dav-2201 -O2 -g -std=c++17 -DN=4 -I inc -lm -Wl,-rpath,x",
          "-c -xcce k.cpp --cce-aicore-arch=dav-c310-vec --cce-auto-sync=off -MD -MF k.d -MT k.o",
          "-shared -fPIC a.cpp -x none b.o -Xaicore-start -O0 -Xaicore-end -include h.h -o a.so",
          "--chip 351x --cores aiv --enable-simt -fsyntax-only -mllvm -cce-aicore-x=1 k.cpp"};
}

void run_command_line(const std::string& input) {
  compiler::Arguments words;
  for (const std::string_view word : split(input, ' ')) {
    if (!word.starts_with('@')) words.emplace_back(word);  // which would read a file
  }
  for (const compiler::Input& source : compiler::parse_command(words).inputs) {
    require(!source.is_source || std::ranges::count(words, source.text) > 0,
            "each source is one of the words");
  }
}

void run_key(const std::string& input) {
  const compiler::Tokens tokens(input);
  for (const uint64_t key : {uint64_t{0x1200}, uint64_t{input.size()} << 8}) {
    try {
      const std::optional<op::TemplateChoice> choice = op::decode_template_key(tokens, key);
      require(!choice || choice->names.size() == choice->arguments.size(),
              "each template parameter has its argument");
    } catch (const op::Defect&) {
      continue;  // the declarations were read, and have no such key
    }
  }
}

Inputs key_declarations() {
  return {read_text_file("tests/e2e/op/probe/list_sum/op_kernel/list_sum_key.h")};
}

const Registration option_values({"values", values, run_value, nullptr, 128});
const Registration flags({"flags", command_lines, run_command_line, nullptr, 256});
const Registration keys({"keys", key_declarations, run_key, nullptr, 2048, 300});

}  // namespace
}  // namespace kiln::fuzz
