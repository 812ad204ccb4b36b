// Whole registers must give the bits that arrays and single numbers give, on every SIMD target.
#include "emu/units/registers/kernels.h"

#include <doctest/doctest.h>

#include <cmath>

#include "emu/units/registers/casts.h"
#include "emu/units/registers/plan.h"
#include "emu/units/registers/reductions.h"
#include "isa/support/arithmetic.h"
#include "tests/isa/numbers/each_target.h"

namespace kiln::emu::registers {
namespace {

using enum Type;

MicroOp op_on(Type type, Kind kind, unsigned variant = 0) {
  return {.kind = kind,
          .variant = static_cast<uint8_t>(variant),
          .type = type,
          .lane = static_cast<uint16_t>(bytes_of(type))};
}

// Special values, small whole numbers or any bits, by the seed.
Register noise(Type type, uint64_t seed) {
  const double specials[] = {0.0, -0.0, 1, -1, HUGE_VAL, -HUGE_VAL, NAN, 1e-40, -1e-40, 3e38};
  Register values;
  for (uint64_t i = 0; i < kRegisterBytes * 8 / bits_of(type); ++i) {
    const uint64_t random = scramble(seed * kRegisterBytes + i);
    const std::array<uint64_t, 4> choices = {
        encode_number(type, specials[random % 10]), encode_number(type, specials[random % 2]),
        encode_number(type, static_cast<double>(random % 40) - 3), random};
    store_element(type, values.data(), i, choices[seed % 4]);
  }
  return values;
}

Register predicate(uint64_t seed) {
  Register bits = noise(u8, 4 * seed + 3);
  for (std::byte& bit : bits) bit &= std::byte{1};
  return bits;
}

Register by_arrays(const MicroOp& op, const Register& a, const Register& b, const Register& c) {
  const unsigned count = kRegisterBytes / op.lane;
  Register out{};
  if (op.kind == Kind::unary) {
    vector::unary(vector::Unary{op.variant}, op.type, out.data(), a.data(), count, op.mode);
  } else if (op.kind == Kind::binary) {
    vector::binary(vector::Binary{op.variant}, op.type, out.data(), a.data(), b.data(), count,
                   op.mode);
  } else if (op.kind == Kind::multiply_add) {
    vector::multiply_add(op.type, out.data(), a.data(), b.data(), c.data(), count, op.mode);
  } else {
    Register bits{};
    vector::compare(vector::Comparison{op.variant}, op.type, bits.data(), a.data(), b.data(),
                    count);
    for (unsigned i = 0; i < count; ++i) out[i * op.lane] = bits[i / 8] >> i % 8 & std::byte{1};
  }
  return out;
}

// Gives the number of kernels that it checked.
unsigned check_kernels(Type type, Kind kind, unsigned variants) {
  unsigned checked = 0;
  for (unsigned variant = 0; variant < variants; ++variant) {
    MicroOp op = op_on(type, kind, variant);
    for (uint64_t seed = 0; seed < 16 && arithmetic_kernel(op) != nullptr; ++seed) {
      op.mode.flush_subnormals = seed < 8;
      Register a = noise(type, seed);
      const Register b = noise(type, 100 + seed + seed / 4);
      const Register c = noise(type, 200 + seed);
      const Register expected = by_arrays(op, a, b, c);
      arithmetic_kernel(op)(a.data(), a.data(), b.data(), c.data());
      INFO(name_of(type), " kind ", index_of(kind), " variant ", variant, " seed ", seed);
      CHECK(a == expected);
      checked += seed == 0;
    }
  }
  return checked;
}

TEST_CASE("register kernels agree with the array arithmetic") {
  test::for_each_target([] {
    unsigned checked = 0;
    for (const Type type : {f32, f16, i8, u8, i16, u16, i32, u32, i64}) {
      checked += check_kernels(type, Kind::unary, 11) + check_kernels(type, Kind::binary, 19) +
                 check_kernels(type, Kind::compare, 6) + check_kernels(type, Kind::multiply_add, 1);
    }
    CHECK(checked >= 120);
  });
}

TEST_CASE("float reductions of a register agree with those of arrays") {
  for (uint64_t seed = 0; seed < 108; ++seed) {
    const auto reduction = static_cast<vector::Reduction>(seed % 3);
    MicroOp op = op_on(f32, Kind::reduce, seed % 3);
    op.scalar = std::array<uint64_t, 3>{64, 8, 2}[seed / 3 % 3];
    const Register source = noise(f32, seed);
    Register expected{};
    vector::reduce_groups(reduction, f32, expected.data(), source.data(), 64 / op.scalar,
                          op.scalar);
    if (op.scalar == 64 && reduction != vector::Reduction::sum) {
      store_element(u32, expected.data(), 1,
                    vector::index_of_extreme(reduction, f32, source.data(), 64));
    }
    Register result{};
    reduce(op, result, source, nullptr);
    INFO("seed ", seed);
    CHECK(result == expected);
  }
}

void check_cast(Type to, Type from, unsigned part, bool merge) {
  const unsigned lane = std::max(bits_of(to), bits_of(from)) / 8;
  MicroOp op = op_on(to, Kind::cast);
  op.source_type = from;
  op.lane = static_cast<uint16_t>(lane);
  op.scalar = part;
  op.merge = merge;
  const Register source = noise(from, 3 + part);
  const Register mask = predicate(part);
  Register result = merge ? noise(u8, 7) : Register{};
  Register expected = result;
  const auto index = [&](Type type, unsigned i) {
    return bytes_of(type) == lane ? i : i * lane / bytes_of(type) + part;
  };
  for (unsigned i = 0; i < kRegisterBytes / lane; ++i) {
    if (mask[index(from, i) * bytes_of(from)] == std::byte{0}) continue;
    store_element(to, expected.data(), index(to, i),
                  convert_number(to, from, load_element(from, source.data(), index(from, i))));
  }
  cast(op, result, source, &mask);
  INFO(name_of(to), " from ", name_of(from), " part ", part);
  CHECK(result == expected);
}

TEST_CASE("a cast reads and writes its part of each active lane") {
  test::for_each_target([] {
    for (const auto& [wide, narrow] : {std::pair(f32, f16), {f32, e4m3}, {f16, i8}, {i64, i32}}) {
      for (unsigned part = 0; part < bits_of(wide) / bits_of(narrow); ++part) {
        check_cast(wide, narrow, part, false);
        check_cast(narrow, wide, part, false);
        check_cast(narrow, wide, part, true);
      }
    }
  });
}

// Slots 0 to 3 hold data, and 4 and 5 predicates that are known and mostly full.
MicroOp random_op(uint64_t seed) {
  const auto pick = [&](unsigned count) { return static_cast<Slot>(scramble(seed++) % count); };
  const Type type = std::array{f32, f16, i16, u8}[pick(4)];
  const Kind kind = std::array{Kind::load, Kind::load, Kind::store,  Kind::store,  Kind::binary,
                               Kind::move, Kind::fill, Kind::select, Kind::pattern}[pick(9)];
  MicroOp op = op_on(type, kind, kind == Kind::binary ? pick(6) : 1);
  if (kind == Kind::pattern) {
    op.known = true;
    op.dst = static_cast<Slot>(4 + pick(2));
    op.scalar = pick(3) == 0 ? pick(kRegisterBytes) : kRegisterBytes;
    return op;
  }
  if (kind != Kind::store) op.dst = pick(4);
  if (kind != Kind::load && kind != Kind::fill) op.a = pick(4);
  if (kind == Kind::select || (kind == Kind::binary && pick(2) == 0)) op.b = pick(4);
  if (kind != Kind::load) op.mask = static_cast<Slot>(4 + pick(2));
  op.merge = op.masks_result() && pick(2) == 0;
  op.scalar = encode_number(type, pick(3));
  if (op.touches_memory()) {
    const auto width = static_cast<uint8_t>(pick(3) == 0 ? (op.lane + 1) / 2 : op.lane);
    op.place = {.address = pick(65) * 32U,
                .step = std::array{1U, 1U, 2U, 0U}[pick(op.stores() ? 3 : 4)] * width,
                .lanes = kRegisterBytes / op.lane,
                .width = width};
  }
  return op;
}

TEST_CASE("a plan leaves UB as the operations do one by one") {
  test::for_each_target([] {
    for (uint64_t seed = 0; seed < 40; ++seed) {
      Function function;
      function.slots = 6;
      function.ub_bytes = 8 * kRegisterBytes;
      for (uint64_t i = 0; i < 60; ++i) function.ops.push_back(random_op(scramble(seed * 60 + i)));
      std::array<Register, 8> expected{};
      for (size_t i = 0; i < expected.size(); ++i) expected[i] = noise(u8, 4 * (seed + i) + 3);
      std::array<Register, 8> ub = expected;
      execute(function, {reinterpret_cast<std::byte*>(&expected)});
      run_plan(make_plan(function, trace_without_data(function)), function,
               {reinterpret_cast<std::byte*>(&ub)});
      INFO("seed ", seed);
      CHECK(ub == expected);
    }
  });
}

}  // namespace
}  // namespace kiln::emu::registers
