#include "emu/cpu/lanes.h"

#include <algorithm>

namespace kiln::emu::cpu {
namespace {

uint64_t extended_lane(const Instruction& i, const Vector& vector, unsigned lane) {
  return extended(lane_of(vector, i.element, lane), i.element * 8U, i.is_signed);
}

uint64_t sum_of_lanes(const Instruction& i, const Vector& vector) {
  uint64_t sum = 0;
  for (unsigned lane = 0; lane * i.element * 8 < i.bits; ++lane) {
    sum += extended_lane(i, vector, lane);
  }
  return sum;
}

uint64_t shifted_right(const Instruction& i, uint64_t value) {
  if (!i.is_signed) return i.amount == 64 ? 0 : value >> i.amount;
  return static_cast<uint64_t>(static_cast<int64_t>(value) >> std::min<unsigned>(i.amount, 63));
}

uint64_t lane_result(const Instruction& i, const RegisterFile& r, unsigned lane) {
  const auto of = [&](unsigned number, unsigned at) { return lane_of(r.v[number], i.element, at); };
  const unsigned byte = i.lane + lane, bytes = i.bits / 8U;
  // clang-format off
  switch (i.opcode) {
    case Opcode::dup_general: return r.x[i.n];
    case Opcode::dup_lane:    return of(i.n, i.lane);
    case Opcode::vadd:        return of(i.n, lane) + of(i.m, lane);
    case Opcode::vsub:        return of(i.n, lane) - of(i.m, lane);
    case Opcode::vmul:        return of(i.n, lane) * of(i.m, lane);
    case Opcode::vand:        return of(i.n, lane) & (of(i.m, lane) ^ i.immediate);
    case Opcode::vorr:        return of(i.n, lane) | (of(i.m, lane) ^ i.immediate);
    case Opcode::veor:        return of(i.n, lane) ^ of(i.m, lane);
    case Opcode::vselect:     return (of(i.n, lane) & of(i.a, lane)) | (of(i.m, lane) & ~of(i.a, lane));
    case Opcode::vshl:        return of(i.n, lane) << i.amount;
    case Opcode::vshr:        return shifted_right(i, extended_lane(i, r.v[i.n], lane));
    case Opcode::vnarrow:     return lane_of(r.v[i.n], 2U * i.element, lane);
    case Opcode::cnt:         return static_cast<uint64_t>(std::popcount(of(i.n, lane)));
    default:                  return byte < bytes ? of(i.n, byte) : of(i.m, byte - bytes);  // ext
  }
  // clang-format on
}

}  // namespace

void run_lanes(const Instruction& i, RegisterFile& r) {
  switch (i.opcode) {
    case Opcode::movi:
      r.v[i.d] = {i.immediate, i.bits == 128 ? i.immediate : 0};
      return;
    case Opcode::ins_general:
      return set_lane(r.v[i.d], i.element, i.lane, r.x[i.n]);
    case Opcode::ins_lane:
      return set_lane(r.v[i.d], i.element, i.lane, lane_of(r.v[i.n], i.element, i.amount));
    case Opcode::lane_to_general:
      return write_result(i, r, extended_lane(i, r.v[i.n], i.lane));
    case Opcode::vwiden:
      r.v[i.d] = make_vector(128, 2U * i.element, [&](unsigned lane) {
        return extended_lane(i, r.v[i.n], i.lane + lane) << i.amount;
      });
      return;
    case Opcode::addv:
    case Opcode::addlv: {
      const unsigned bits = i.element * (i.opcode == Opcode::addv ? 8U : 16U);
      r.v[i.d] = {narrowed(sum_of_lanes(i, r.v[i.n]), bits), 0};
      return;
    }
    default:
      r.v[i.d] =
          make_vector(i.bits, i.element, [&](unsigned lane) { return lane_result(i, r, lane); });
  }
}

}  // namespace kiln::emu::cpu
