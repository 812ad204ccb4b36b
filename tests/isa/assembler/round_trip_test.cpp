#include <doctest/doctest.h>

#include <bit>

#include "isa/disassembler/disassembler.h"
#include "isa/support/text.h"
#include "linker/build.h"
#include "linker/listing.h"

namespace kiln::isa {
namespace {

// The extremes of everything that the operand can be.
std::vector<Argument> limits_of(const Operand& operand) {
  std::vector<Argument> limits = {{Source::x_register, 0}, {Source::x_register, 31}};
  if (operand.kind == OperandKind::tile) {
    limits = {{Source::absent, 0, 1}, {Source::integer, 55, 0}, {Source::x_register, 30, 1}};
  } else if (operand.kind != OperandKind::result) {
    limits.push_back({Source::integer, operand.min});
    limits.push_back({Source::integer, operand.max});
  }
  if (operand.kind == OperandKind::number) {
    limits.push_back({Source::s_register, 31});
    for (const uint32_t bits : {0x7f7fffffU, 0x80000000U, 1U, 0xff800000U, 0x40000000U}) {
      limits.push_back({Source::real, bits});
    }
  }
  if (operand.optional) limits.emplace_back();
  return limits;
}

std::vector<Instruction> instances_of(const Op& op) {
  const auto suffixes = split(op.types, ' ');
  std::vector<Instruction> instances;
  for (size_t round = 0; round < std::max<size_t>(suffixes.size(), 11); ++round) {
    Instruction& instruction = instances.emplace_back(Instruction{&op});
    size_t next = 0;
    for (const auto name : split(suffixes.empty() ? "" : suffixes[round % suffixes.size()], '.')) {
      instruction.types.at(next++) = parse_name<Type>(name).value();
    }
    for (const Operand& operand : op.operands) {
      const auto limits = limits_of(operand);
      instruction.arguments.push_back(
          limits[(round + instruction.arguments.size()) % limits.size()]);
    }
  }
  return instances;
}

linker::ImagePtr build(const std::string& source) {
  return linker::read_image(linker::assemble_and_link(source, "k.s"), "k.s");
}

TEST_CASE("every row goes through text, words and the disassembler at its operand limits") {
  const std::vector<Tile> tiles = {{"first"}, {"second"}};
  for (const Op& op : all_ops()) {
    CAPTURE(std::string(op.mnemonic));
    const std::vector<Instruction> instances = instances_of(op);
    std::string source = ".tile first, ub, f32, 1x8\n.tile second, l1, f16, 16x16\n";
    for (const Instruction& instruction : instances)
      source += format_instruction(instruction, tiles) + "\n";
    const auto image = build(source);
    const std::vector<uint32_t> words = linker::words_of(*image, image->code.at(0));
    std::span<const uint32_t> rest = words;
    for (const Instruction& instruction : instances) {
      const Decoded decoded = decode(rest);
      REQUIRE(decoded.error == "");
      REQUIRE(decoded.instruction == instruction);
      rest = rest.subspan(decoded.words);
    }
    CHECK(rest.empty());
    const std::string listing = linker::disassemble_image(image);
    CHECK(listing.find(".inst") == std::string::npos);
    CHECK(build(listing)->segments.at(0).content == image->segments.at(0).content);
  }
}

// Worked by hand from isa/table/encoding.h, since a wrong table would agree with itself.
TEST_CASE("set_flag has the words that the encoding describes") {
  const auto image = build("set_flag mte2, v, x3");
  CHECK(linker::words_of(*image, image->code.at(0)) ==
        std::vector<uint32_t>{0x02010000, 0xe7e0e0c4});
}

}  // namespace
}  // namespace kiln::isa
