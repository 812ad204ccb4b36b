#include "emu/cpu/transfer.h"

#include "emu/cpu/lanes.h"

namespace kiln::emu::cpu {
namespace {

// Calls visit(register, lane, offset in memory) for each element of a structure.
template <class Visit>
void for_each_element(const Instruction& i, Visit visit) {
  const unsigned lanes = i.one_lane ? 1 : i.bits / 8U / i.element;
  for (unsigned number = 0; number < i.registers; ++number) {
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const unsigned place = i.opcode == Opcode::load_replicate ? number
                             : i.interleaved                    ? lane * i.registers + number
                                                                : number * lanes + lane;
      visit((i.d + number) % 32, i.lane + lane, place * i.element);
    }
  }
}

}  // namespace

void load_structure(const Instruction& i, RegisterFile& r, const std::byte* from) {
  for_each_element(i, [&](unsigned number, unsigned lane, unsigned offset) {
    if (lane == 0 && !i.one_lane) r.v[number] = {};
    set_lane(r.v[number], i.element, lane, read_integer(from + offset, i.element));
  });
}

void store_structure(const Instruction& i, const RegisterFile& r, std::byte* to) {
  for_each_element(i, [&](unsigned number, unsigned lane, unsigned offset) {
    write_integer(to + offset, i.element, lane_of(r.v[number], i.element, lane));
  });
}

}  // namespace kiln::emu::cpu
