#include <doctest/doctest.h>

#include "isa/support/error.h"
#include "linker/build.h"

namespace kiln::isa {
namespace {

std::string errors_of(const std::string& source) {
  try {
    linker::assemble_and_link(source, "k.s");
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

TEST_CASE("one run reports every error, each with its place, line and caret") {
  CHECK(errors_of("loop: ad x0, x0, #1\n\tb lop\n.macro m r\n  lsl \\r, \\r, #64\n.endm\nm x1\n") ==
        "k.s:1:7: error: unknown instruction 'ad'; did you mean 'adc'?\n"
        "loop: ad x0, x0, #1\n      ^\n"
        "k.s:2:4: error: undefined symbol 'lop'; did you mean 'loop'?\n\tb lop\n\t  ^\n"
        "k.s:4:15: error: the shift is 64, outside the range 0..63\n"
        "  lsl x1, x1, #64\n              ^\n"
        "k.s:6: note: in the macro invoked here\n");
}

TEST_CASE("each mistake gets its own message") {
  const std::pair<std::string, std::string> cases[] = {
      {"add x0, x1, #4097", "outside the range -4095..4095"},
      {"add x0, w1, #1", "expected a register of kind X, not 'w1'"},
      {"add x0, xzr, #1", "'xzr' cannot be used here"},
      {"and x0, x0, #5", "not a repeated run of ones"},
      {"mov w0, #1 << 32", "outside the range -2147483648..4294967295"},
      {"ldr x0, [x1, #257]", "a multiple of 8 in 0..32760"},
      {"ldp x0, x1, [sp, #4]", "not a multiple of 8"},
      {"ldr x0, [x1, x2, lsl #2]", "must be 0 or 3"},
      {"fmov s0, #0.1", "ldr s0, =VALUE"},
      {"tbz x0, #0, . + 32768", "outside the range -32768..32764"},
      {"b 1f", "no label '1:' below"},
      {"count .req x1\nadd cuont, x0, x0", "did you mean 'count'?"},
      {"set_flag mte2, v, 8", "operand 'id' is 8, outside the range 0..7"},
      {"set_flag mte2, fixx, 0", "did you mean 'fix'?"},
      {"set_flag mte2, v", "operand 'id' is missing"},
      {"set_flag mte2, v, 0, id=1", "given twice"},
      {"set_flag mte2, v, w1", "takes an X register"},
      {"load_bypass.f32 x0, x1", "one of these type suffixes: u8"},
      {"a: nop\na: nop", "already defined at line 1"},
      {".data\nnop", "instructions go in .text"},
      {".kernel k, aiv\n.word 1\nret", "kernel 'k' has no instruction at its entry"},
      {".kernel k, mix, aiv=2\nret", "kernel 'k' has no instruction at its entry"},
      {"mov x2，0", "'，' is not ASCII; write ','"},
      {"ret ; go back", "a comment starts with //"},
      {R"(.include "lib\tiles.inc")", "write / between folders"},
      {".ub\n.byte 1", "holds only space"},
      {".byte 256", "outside the range -128..255"},
      {".word 1 / 0", "division by zero"},
      {".asciz \"open", "no closing quote"},
      {"/* open", "no closing */"},
      {".if later\n.endif\nlater = 1", "not a constant defined above"},
      {".rept 2\nnop", "no matching .endr"},
      {".tlie t", "did you mean '.tile'?"},
      {".tile t, l2, f32, 1x1", "not an on-chip buffer"},
      {".tile t, ub, f32, 4x4, valid=5x4", "within the tile's 4x4"},
      {".tile t, l0a, f16, 16x16, at=32", "not a multiple of 512"},
      {".tile a, l0a, f16, 128x128, buffers=2\n.tile b, l0a, f16, 1x1", "(a 2 x 32768, b 512)"},
      {"a: .space 8 - (b - a)\nb:", "never settle"},
      {".macro m\nm\n.endm\nm", "nest deeper than 100"},
      {".macro m a\nm \\a\\a\n.endm\nm x", "beyond 1 MiB"},
      {".rept 100000\n.rept 100000\n.if 0\n.endif\n.endr\n.endr", "expands beyond"},
      {".word " + std::string(300, '('), "nests deeper than 200"},
      {".gm\n.fill 1 << 30, 8, 1", "grows beyond 64 MiB"},
  };
  for (const auto& [source, message] : cases) {
    const std::string errors = errors_of(source);
    CHECK_MESSAGE(errors.find(message) != std::string::npos, errors);
  }
}

}  // namespace
}  // namespace kiln::isa
