// A64 branches and system instructions.
#include "isa/assembler/scalar.h"
#include "isa/support/text.h"

namespace kiln::isa::a64 {
namespace {

uint32_t branch(Operands& o, uint32_t base) {
  o.expect(1);
  return base | o.target(0, 26);
}

uint32_t branch_to_register(Operands& o, uint32_t base) {
  o.expect(1);
  return base | o.number(0, 'x') << 5;
}

uint32_t return_to(Operands& o, uint32_t base) {
  return o.size() == 0 ? base | 30 << 5 : branch_to_register(o, base);
}

uint32_t compare_and_branch(Operands& o, uint32_t base) {
  o.expect(2);
  const Register t = o.general(0);
  return sf(t) | base | o.target(1, 19) << 5 | t.number;
}

uint32_t test_and_branch(Operands& o, uint32_t base) {
  o.expect(3);
  const Register t = o.general(0);
  const uint32_t bit = o.field(1, 0, width_of(t) - 1, "the bit position");
  return base | bit / 32 << 31 | bit % 32 << 19 | o.target(2, 14) << 5 | t.number;
}

uint32_t bare(Operands& o, uint32_t base) {
  o.expect(0);
  return base;
}

// udf, whose base is 0, has its constant in the lowest bits.
uint32_t exception(Operands& o, uint32_t base) {
  o.expect(1);
  return base | o.field(0, 0, 0xffff, "the constant") << (base == 0 ? 0 : 5);
}

uint32_t barrier(Operands& o, uint32_t base) {
  o.expect(1);
  const auto option = barrier_option(o.text(0));
  return base | (option ? *option : o.field(0, 0, 15, "the option")) << 8;
}

uint32_t system_register(const Operands& o, size_t i) {
  o.expect(2);
  const std::string name = lower_case(o.text(i));
  if (name == "nzcv") return 0x1b4200;
  if (name == "fpcr") return 0x1b4400;
  if (name == "fpsr") return 0x1b4420;
  o.fail(i, "expected nzcv, fpcr or fpsr; sreg_get and sreg_set reach the NPU's registers");
}

uint32_t read_system(Operands& o, uint32_t base) {
  return base | system_register(o, 1) | o.number(0, 'x');
}

uint32_t write_system(Operands& o, uint32_t base) {
  return base | system_register(o, 0) | o.number(1, 'x');
}

// clang-format off
constexpr Form kControlForms[] = {
    {"b", branch, 0x14000000},               {"bl", branch, 0x94000000},
    {"br", branch_to_register, 0xd61f0000},  {"blr", branch_to_register, 0xd63f0000},
    {"ret", return_to, 0xd65f0000},
    {"cbz", compare_and_branch, 0x34000000}, {"cbnz", compare_and_branch, 0x35000000},
    {"tbz", test_and_branch, 0x36000000},    {"tbnz", test_and_branch, 0x37000000},
    {"nop", bare, kNopWord},                 {"yield", bare, 0xd503203f},
    {"isb", bare, 0xd5033fdf},               {"clrex", bare, 0xd5033f5f},
    {"brk", exception, 0xd4200000},          {"hlt", exception, 0xd4400000},
    {"svc", exception, 0xd4000001},          {"udf", exception, 0},
    {"dsb", barrier, 0xd503309f},            {"dmb", barrier, 0xd50330bf},
    {"mrs", read_system, 0xd5200000},        {"msr", write_system, 0xd5000000},
};
// clang-format on

}  // namespace

std::span<const Form> control_forms() { return kControlForms; }

}  // namespace kiln::isa::a64
