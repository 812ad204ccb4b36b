// Random programs on the Cpu, against Unicorn on its own.
#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unicorn/unicorn.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <random>

#include "emu/cpu/cpu.h"
#include "emu/cpu/unicorn.h"
#include "isa/a64/register_flow.h"

namespace kiln::test {
namespace {

namespace a64 = isa::a64;
using emu::RegisterFile;
using Words = std::vector<uint32_t>;

constexpr uint64_t kCodeBase = 0x100'0000, kCodeBytes = 0x400'0000;
constexpr uint64_t kDataBase = 0x900'0000, kDataBytes = 0x1'8000;
constexpr unsigned kBase = 27, kIndex = 26;  // no program writes these two
constexpr size_t kLength = 24;
constexpr uint32_t kNop = 0xd503201f;

// The bits of `mask` are as in `pattern`, and the rest are random.
struct Class {
  uint32_t mask;
  uint32_t pattern;
};
using Classes = std::vector<Class>;

const Classes kInteger = {{0x1c000000, 0x10000000},
                          {0x1c000000, 0x10000000},
                          {0x1e000000, 0x0a000000},
                          {0x1fe00000, 0x0b200000},
                          {0x1fe0fc00, 0x1a000000},
                          {0x3fe00410, 0x3a400000},
                          {0x3fe00800, 0x1a800000},
                          {0x7fffe000, 0x5ac00000},
                          {0x7fe08000, 0x1ac00000},
                          {0x7f000000, 0x1b000000},
                          {0x1e000000, 0x1a000000},
                          {0xffdfffe0, 0xd51b4200},
                          // Branches, of 2 or 3 words forward.
                          {0xffffffd0, 0x54000040},
                          {0x7effffc0, 0x34000040},
                          {0x7e07ffc0, 0x36000040},
                          {0x7ffffffe, 0x14000002}};
const Classes kFloat = {
    {0x5e000000, 0x1e000000}, {0x7f20fc00, 0x1e200000}, {0xff387c00, 0x1e204000},
    {0xffb87c00, 0x1e204000}, {0xffa0fc07, 0x1e202000}, {0xffa00000, 0x1e200000},
    {0xffa00c00, 0x1e200800}, {0xff800000, 0x1f000000}, {0xffa01fe0, 0x1e201000}};
const Classes kSimd = {{0x8e000000, 0x0e000000}, {0x8f200400, 0x0e200400}, {0x8f3e0c00, 0x0e200800},
                       {0x9f3e0c00, 0x0e300800}, {0x8fe08400, 0x0e000400}, {0x9ff80c00, 0x0f000400},
                       {0x8f800400, 0x0f000400}, {0xbfe08400, 0x2e000000}, {0x9f20fc00, 0x0e201c00},
                       {0x8f20c400, 0x0e20c400}, {0x9f805c00, 0x0f000400}};
// With base x27, and index x26.
const Classes kMemory = {
    {0x3b0003e0, 0x39000360}, {0x3b2007e0, 0x38000760}, {0x3b200fe0, 0x38000360},
    {0x3b3f0fe0, 0x383a0b60}, {0x3b0003e0, 0x29000360}, {0x3b8003e0, 0x28800360},
    {0xbe9f03e0, 0x0c000360}, {0xbe9f03e0, 0x0c9f0360}, {0xbe9f03e0, 0x0c9a0360},
    {0x3fbfffe0, 0x089fff60}, {0x3bffff80, 0x18000000}};

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  // Often at an edge: of an integer's range, a float's, or a rounding.
  uint64_t value() {
    const auto real = static_cast<double>(static_cast<int64_t>(random_() % 65) - 32) / 4;
    const auto pair = [](float low) {
      return std::bit_cast<uint32_t>(low) * uint64_t{0x100000001};
    };
    const uint64_t power = uint64_t{1} << random_() % 64;
    const uint64_t choices[] = {random_(),
                                random_() >> random_() % 64,
                                power,
                                power - 1,
                                0 - power,
                                0,
                                std::bit_cast<uint64_t>(real),
                                std::bit_cast<uint64_t>(real * static_cast<double>(power)),
                                pair(static_cast<float>(real)),
                                pair(static_cast<float>(real) * static_cast<float>(power))};
    return choices[random_() % std::size(choices)];
  }

  RegisterFile registers() {
    RegisterFile registers;
    for (unsigned index = 0; index < emu::reg::kCount; ++index) registers.write(index, value());
    registers.fpsr = registers.fpcr = 0;
    registers.nzcv = random_() % 16;
    registers.x[kBase] = kDataBase + 0x6000 + random_() % 64;
    registers.x[kIndex] = random_() % 64;
    return registers;
  }

  // Whether or not it is an instruction, unless it is in the group of loads and stores.
  uint32_t word(const Classes& classes) {
    while (true) {
      const Class& chosen = classes[random_() % classes.size()];
      const uint32_t word = (static_cast<uint32_t>(random_()) & ~chosen.mask) | chosen.pattern;
      const a64::Instruction instruction = a64::decode(word);
      const bool unpredictable = instruction.opcode == a64::Opcode::load &&
                                 instruction.registers == 2 && instruction.d == instruction.a;
      const bool idle = &classes == &kMemory && instruction.opcode <= a64::Opcode::nop;
      const uint64_t reserved = isa::x_bit(kBase) | isa::x_bit(kIndex);
      if (!unpredictable && !idle && (isa::flow_of(instruction).writes & reserved) == 0)
        return word;
    }
  }

  uint32_t instruction(const Classes& classes) {
    while (true) {
      const uint32_t candidate = word(classes);
      const a64::Opcode opcode = a64::decode(candidate).opcode;
      const bool undecoded =
          opcode == a64::Opcode::other_integer || opcode >= a64::Opcode::other_simd;
      RegisterFile scratch;
      if (undecoded ? emu::cpu::run_on_unicorn(candidate, scratch)
                    : opcode != a64::Opcode::illegal) {
        return candidate;
      }
    }
  }

  // Its last word may be no instruction, and then both engines must stop there.
  Words program(const Classes& most) {
    Words words;
    while (words.size() < kLength)
      words.push_back(instruction(random_() % 4 == 0 ? kInteger : most));
    words.insert(words.end(), {kNop, kNop, word(most)});
    words.resize(words.size() + 8, kNop);  // for a literal load to read
    return words;
  }

 private:
  std::mt19937_64 random_;
};

// Gives the address at which it stopped.
uint64_t run_on_cpu(const Words& words, uint64_t pc, RegisterFile& registers,
                    std::span<std::byte> data) {
  std::vector<a64::Instruction> instructions;
  for (const uint32_t word : words) instructions.push_back(a64::decode(word));
  const emu::Code code{pc, words, instructions};
  const emu::Cpu cpu{.code = &code,
                     .writable = {{{kDataBase, data}}},
                     .read_only = {{{pc, std::as_bytes(std::span(words))}}}};
  return cpu.run(registers, pc, {0, UINT64_MAX, UINT64_MAX}).pc;
}

class Reference {
 public:
  explicit Reference(std::span<std::byte> data) {
    REQUIRE(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &engine_) == UC_ERR_OK);
    uc_mem_map(engine_, kCodeBase, kCodeBytes, UC_PROT_ALL);
    uc_mem_map_ptr(engine_, kDataBase, data.size(), UC_PROT_READ | UC_PROT_WRITE, data.data());
    const uint64_t enable_simd = 3 << 20;
    uc_reg_write(engine_, UC_ARM64_REG_CPACR_EL1, &enable_simd);
  }
  Reference(const Reference&) = delete;
  Reference& operator=(const Reference&) = delete;
  ~Reference() { uc_close(engine_); }

  uint64_t run(const Words& words, uint64_t pc, RegisterFile& registers) {
    uc_mem_write(engine_, pc, words.data(), 4 * words.size());
    uint64_t flags = registers.read(emu::reg::kNzcv);
    for_each_register(registers, flags, [&](int id, void* at) { uc_reg_write(engine_, id, at); });
    uc_emu_start(engine_, pc, pc + 4 * words.size(), 0, 0);
    for_each_register(registers, flags, [&](int id, void* at) { uc_reg_read(engine_, id, at); });
    registers.write(emu::reg::kNzcv, flags);
    uc_reg_read(engine_, UC_ARM64_REG_PC, &pc);
    return pc;
  }

 private:
  template <class Visit>
  static void for_each_register(RegisterFile& registers, uint64_t& flags, Visit visit) {
    for (int i = 0; i < 29; ++i) visit(UC_ARM64_REG_X0 + i, &registers.x[i]);
    for (int i = 0; i < 32; ++i) visit(UC_ARM64_REG_Q0 + i, &registers.v[i]);
    visit(UC_ARM64_REG_X29, &registers.x[29]);
    visit(UC_ARM64_REG_X30, &registers.x[30]);
    visit(UC_ARM64_REG_SP, &registers.x[31]);
    visit(UC_ARM64_REG_NZCV, &flags);
    visit(UC_ARM64_REG_FPCR, &registers.fpcr);
  }

  uc_engine* engine_ = nullptr;
};

// As in isa/a64/register_flow.h.
uint64_t differences(const RegisterFile& a, const RegisterFile& b) {
  uint64_t set = a.nzcv != b.nzcv ? isa::kFlags : 0;
  for (unsigned i = 0; i < 32; ++i) {
    set |= (a.x[i] != b.x[i] ? isa::x_bit(i) : 0) | (a.v[i] != b.v[i] ? isa::v_bit(i) : 0);
  }
  return set;
}

// KILN_TEST_PROGRAMS asks for a longer search.
unsigned program_count() {
  const char* wanted = std::getenv("KILN_TEST_PROGRAMS");
  return wanted != nullptr ? static_cast<unsigned>(std::stoul(wanted)) : 1000;
}

void compare_engines(const Classes& classes, uint64_t seed) {
  Generator generator(seed);
  std::vector<uint64_t> ours(kDataBytes / 8);
  for (uint64_t& word : ours) word = generator.value();
  std::vector<uint64_t> theirs = ours;
  Reference reference(std::as_writable_bytes(std::span(theirs)));
  for (unsigned round = 0; round < program_count(); ++round) {
    const Words words = generator.program(classes);
    const uint64_t pc = kCodeBase + round * 256;
    RegisterFile got = generator.registers();
    if (round % 16 == 0) got.write(emu::reg::kFpcr, generator.value());
    RegisterFile expected = got;
    INFO(fmt::format("program {}: {:08x}", round, fmt::join(words, " ")));
    REQUIRE(run_on_cpu(words, pc, got, std::as_writable_bytes(std::span(ours))) - pc ==
            reference.run(words, pc, expected) - pc);
    REQUIRE(fmt::format("{:x}", differences(got, expected)) == "0");
    REQUIRE(got.x[emu::reg::kSp] == expected.x[emu::reg::kSp]);
    REQUIRE(std::memcmp(ours.data(), theirs.data(), kDataBytes) == 0);
  }
}

TEST_CASE("integer programs give Unicorn's results") { compare_engines(kInteger, 1); }
TEST_CASE("floating-point programs give Unicorn's results") { compare_engines(kFloat, 2); }
TEST_CASE("SIMD programs give Unicorn's results") { compare_engines(kSimd, 3); }
TEST_CASE("loads and stores give Unicorn's results") { compare_engines(kMemory, 4); }

TEST_CASE("an instruction changes only what its flow writes, from only what it reads") {
  Generator generator(5);
  std::vector<std::byte> data(kDataBytes);
  for (unsigned round = 0; round < 8 * program_count(); ++round) {
    const uint32_t word =
        generator.instruction(*std::array{&kInteger, &kFloat, &kSimd, &kMemory}[round % 4]);
    const a64::Instruction instruction = a64::decode(word);
    const isa::Flow flow = isa::flow_of(instruction);
    if (instruction.is_call() || (instruction.one_lane && !instruction.stores())) continue;
    const RegisterFile before = generator.registers();
    RegisterFile after = before, other = generator.registers();
    const uint64_t reads = flow.reads | flow.addresses;
    for (unsigned i = 0; i < 32; ++i) {
      if ((reads & isa::x_bit(i)) != 0 || i == emu::reg::kSp) other.x[i] = before.x[i];
      if ((reads & isa::v_bit(i)) != 0) other.v[i] = before.v[i];
    }
    if ((reads & isa::kFlags) != 0) other.nzcv = before.nzcv;
    const Words words = {word, kNop, kNop, kNop, kNop, kNop, kNop, kNop};
    INFO(fmt::format("{:08x}", word));
    run_on_cpu(words, kCodeBase, after, data);
    run_on_cpu(words, kCodeBase, other, data);
    REQUIRE((differences(before, after) & ~(flow.writes | flow.stepped)) == 0);
    REQUIRE((differences(after, other) & flow.writes) == 0);
  }
}

}  // namespace
}  // namespace kiln::test
