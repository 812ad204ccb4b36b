#include <doctest/doctest.h>

#include "tests/support/rig.h"

namespace kiln::test {
namespace {

using emu::Stop;

bool mentions(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("scalar code computes, calls, and stores through its cache on every block") {
  Rig rig;
  const uint64_t out = rig.buffer(std::vector<uint64_t>(8 * 100));
  CHECK(rig.run(R"(
    .kernel k, aiv
    stp x29, x30, [sp, #-16]!
    core_info x1, block
    add x0, x0, x1, lsl #6
    bl triangle
    str x2, [x0]
    ldp x29, x30, [sp], #16
    ret
  triangle:
    mov x2, #0
1:  add x2, x2, x1
    subs x1, x1, #1
    b.gt 1b
    ret)",
                {out}, 100) == Stop::finished);
  const auto values = rig.read<uint64_t>(out, 8 * 100);
  for (uint64_t block = 0; block < 100; ++block)
    CHECK(values[8 * block] == block * (block + 1) / 2);
}

TEST_CASE("loads extend, index and write back as A64 says") {
  Rig rig;
  const uint64_t data = rig.buffer(std::vector<int16_t>{-2, 3, -4, 5, 6, 7, 8, 9});
  rig.run(R"(
    .kernel k, aiv
    mov x9, x0
    ldrsh w1, [x9], #2
    ldrsh x2, [x9, #2]!
    mov w3, #-1
    ldrh w4, [x9, w3, sxtw #1]
    ldr q0, [x0]
    mov x8, #64
    .inst 0x4c007500  // st1 {v0.8h}, [x8]
    .inst 0x0d400501  // ld1 {v1.b}[1], [x8]
    fmov w5, s1
    ldpsw x6, x7, [x8]
    print "%x %d %d %x %x %x\n", x1, x2, x4, x5, x6, x7
    ret)",
          {data});
  CHECK(rig.printed == "fffffffe -4 3 fe00 3fffe 5fffc\n");
}

TEST_CASE("print formats floats and strings, and leaves a bad conversion as it stands") {
  Rig rig;
  rig.run(R"(
    .kernel k, aic
    fmov s0, #1.5
    adr x1, name
    print "%5.2f|%-4s|%%|%n|%d", s0, x1
    ret
  name: .asciz "ub")");
  CHECK(rig.printed == " 1.50|ub  |%|%n|%d");
}

TEST_CASE("what the chip would stop on ends the run, and says why") {
  const std::pair<const char*, const char*> cases[] = {
      {".inst 0x00000000", "illegal: illegal instruction 0x00000000"},
      {".inst 0xe3ff0000", "illegal: illegal instruction: no instruction has"},
      {".inst 0xd4000001", "illegal: illegal instruction 0xd4000001"},
      {"mov x0, #0x1234\n br x0", "illegal: execution reaches 0x1234"},
      {"mov x0, #0x30000\n ldr x1, [x0]", "bounds: scalar code reads ub[0x30000..0x30008)"},
      {"mov x0, #-8\n str x1, [x0]", "bounds: a scalar store of 8 bytes"},
      {"1: stp x0, x1, [sp, #-16]!\n b 1b", "bounds: the stack outgrows"},
      {"mov x0, #9\n set_flag v, mte3, x0", "illegal: set_flag: operand 'id' is 9"},
      {"pipe_barrier m", "unsupported: pipe_barrier needs pipe m"},
      {"mutex_lock v, 0", "unsupported: 220x does not have mutex_lock"},
      {"mov x1, #7\n assert xzr, \"n is %d\", x1", "assert: assertion failed: n is 7"},
  };
  for (const auto& [code, finding] : cases) {
    Rig rig;
    CHECK(rig.run(std::string(".kernel k, aiv\n") + code + "\n ret") == Stop::fault);
    CHECK_MESSAGE(mentions(rig.findings(), finding), rig.findings());
  }
}

TEST_CASE("a loop that gets somewhere spends the budget, and one that does not is a deadlock") {
  Rig counting("220x", {.max_cycles = 200'000});
  CHECK(counting.run(".kernel k, aiv\n1: add x0, x0, #1\n b 1b") == Stop::budget);

  Rig polling;
  const uint64_t flag = polling.buffer(std::vector<uint64_t>(8));
  CHECK(polling.run(".kernel k, aiv\n1: dcci x0\n ldr x1, [x0]\n cbz x1, 1b\n ret", {flag}, 4) ==
        Stop::deadlock);
  CHECK(polling.machine.now() < 200'000);
  CHECK(mentions(polling.findings(), "polls a value"));
}

TEST_CASE("counting the tries hides no deadlock, and a time-out is none") {
  const std::string loop = ".kernel k, aiv\n1: dcci x0\n ldr x1, [x0]\n add x2, x2, #1\n";
  Rig counting("220x", {.max_cycles = 1'000'000});
  CHECK(counting.run(loop + "cbz x1, 1b\n str x2, [x0]\n ret",
                     {counting.buffer(std::vector<uint64_t>(8))}) == Stop::deadlock);

  Rig timed;
  CHECK(timed.run(loop + "lsr x3, x2, #13\n orr x1, x1, x3\n cbz x1, 1b\n ret",
                  {timed.buffer(std::vector<uint64_t>(8))}) == Stop::finished);
  CHECK(timed.machine.now() > 100'000);
}

TEST_CASE("polling for a slow core is no deadlock") {
  Rig rig;
  const uint64_t flag = rig.buffer(std::vector<uint64_t>(8));
  CHECK(rig.run(R"(
    .kernel k, aiv
    core_info x1, block
    cbz x1, producer
1:  dcci x0
    ldr x1, [x0]
    cbz x1, 1b
    ret
  producer:
    mov x2, #200000
2:  subs x2, x2, #1
    b.ne 2b
    str x0, [x0]
    dcci x0
    ret)",
                {flag}, 3) == Stop::finished);
}

TEST_CASE("a wait without a set is a deadlock that counts the sets") {
  Rig rig;
  CHECK(rig.run(R"(
    .kernel k, aiv
    set_flag mte2, v, 1
    wait_flag mte2, v, 1
    wait_flag mte2, v, 1
    pipe_barrier all
    ret)") == Stop::deadlock);
  CHECK(mentions(rig.findings(), "flag mte2>v id 1 (this is wait 2, after 1 set)"));
}

}  // namespace
}  // namespace kiln::test
