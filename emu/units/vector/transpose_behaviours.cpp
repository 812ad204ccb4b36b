// The address registers, and the transposition of the 16 blocks that they name.
#include <fmt/core.h>

#include <cstring>

#include "emu/issue/issue.h"
#include "emu/issue/resolution.h"
#include "emu/memory/memories.h"
#include "emu/units/vector/operation.h"
#include "emu/units/vector/status.h"
#include "isa/numbers/numbers.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::behaviour {
namespace {

using namespace vector;
using enum Type;

constexpr unsigned kRegisterEntries = 8;
constexpr unsigned kRegisterBytes = 2 * kRegisterEntries;
constexpr unsigned kRows = 16;

// The scalar unit sets a register at once. One that pipe V loads is in Space::status instead.
struct AddressRegister {
  enum class Source : uint8_t { unset, scalar, loaded };

  Source source = Source::unset;
  std::array<uint64_t, kRegisterEntries> addresses = {};
};
struct AddressRegisters {
  std::array<AddressRegister, 8> registers = {};
};

uint64_t status_offset(uint64_t number) {
  return status::kAddressRegisters + number * kRegisterBytes;
}

struct Transposition {
  Type type;
  std::array<uint64_t, 2 * kRows> blocks;  // the destination's, then the source's
  std::array<uint64_t, 2> steps;
  std::array<uint64_t, 2> offsets;
  uint64_t repeats;

  [[nodiscard]] uint64_t row_bytes() const { return type == u8 ? kRows : kBlockBytes; }
  [[nodiscard]] uint64_t address(unsigned side, unsigned row, uint64_t repeat) const {
    // A single repeat starts one stride in.
    return blocks[side * kRows + row] + offsets[side] + (repeats == 1 ? 1 : repeat) * steps[side];
  }

  void operator()(const Memories& memories) const {
    const uint64_t columns = row_bytes() / bytes_of(type);
    for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
      std::byte turned[kRows * kBlockBytes];
      for (unsigned row = 0; row < kRows; ++row) {
        const std::byte* in = memories.at(Space::ub, address(1, row, repeat));
        for (uint64_t c = 0; c < columns; ++c) {
          store_element(type, turned, c * kRows + row, load_element(type, in, c));
        }
      }
      for (unsigned row = 0; row < kRows; ++row) {
        std::memcpy(memories.at(Space::ub, address(0, row, repeat)), turned + row * row_bytes(),
                    row_bytes());
      }
    }
  }
};

Payload payload_for(const Transposition& transposition) {
  Payload payload;
  for (const unsigned side : {1U, 0U}) {
    for (unsigned row = 0; row < kRows; ++row) {
      const Region first{Space::ub, transposition.address(side, row, 0), transposition.row_bytes()};
      payload.accesses.push_back({first.repeated(transposition.repeats, transposition.steps[side]),
                                  side == 0 ? Access::Mode::write : Access::Mode::read,
                                  {transposition.type}});
    }
  }
  // A repeat moves 16 blocks, twice the usual.
  payload.work = VectorWork{VectorClass::transpose, transposition.type, 2 * transposition.repeats};
  payload.action = transposition;
  return payload;
}

}  // namespace

void set_va(Issue& issue) {
  AddressRegister& target =
      issue.state<AddressRegisters>().registers[issue.operand(arg::register_)];
  target.source = AddressRegister::Source::scalar;
  for (size_t i = 0; i < kRegisterEntries; ++i)
    target.addresses[i] = issue.operand(arg::a0.then(i));
}

void load_va(Issue& issue) {
  const auto [number, src] = issue.operands(arg::register_, arg::src);
  issue.state<AddressRegisters>().registers[number].source = AddressRegister::Source::loaded;
  const Stream from = Stream::fixed(Space::ub, src, u64, kRegisterEntries);
  const auto compute = [](const Arrays& a) {
    for (uint64_t i = 0; i < kRegisterEntries; ++i) {
      store_element(u16, a.out, i, load_element(u64, a.in[0], i) / kBlockBytes);
    }
  };
  submit(issue, {VectorClass::move,
                 u64,
                 from.lanes,
                 Stream::fixed(Space::status, status_offset(number), u16, kRegisterEntries),
                 {from},
                 compute});
}

void vnchwconv(Issue& issue) {
  const auto [dst, src, repeat, dst_stride, src_stride, dst_high, src_high] =
      issue.operands(arg::dst, arg::src, arg::repeat, arg::dst_repeat_stride,
                     arg::src_repeat_stride, arg::dst_high, arg::src_high);
  const Type type = bits_type(issue.type());
  const uint64_t half = type == u8 ? kRows : 0;
  Transposition transposition{type,
                              {},
                              {dst_stride * kBlockBytes, src_stride * kBlockBytes},
                              {dst_high * half, src_high * half},
                              repeat};
  const std::array<uint64_t, 4> numbers = {dst, dst + 1, src, src + 1};
  std::vector<size_t> loaded;
  Payload known{.work = VectorWork{VectorClass::transpose, type, 2 * repeat}};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const AddressRegister& source = issue.state<AddressRegisters>().registers[numbers[i]];
    if (source.source == AddressRegister::Source::unset) {
      throw Fault(FindingKind::uninit,
                  fmt::format("{} uses address register {}, which this block has not set",
                              issue.mnemonic(), numbers[i]),
                  "set both registers of each list of 16 addresses first");
    }
    std::copy_n(source.addresses.begin(), kRegisterEntries,
                &transposition.blocks[i * kRegisterEntries]);
    if (source.source == AddressRegister::Source::loaded) {
      loaded.push_back(i);
      known.accesses.push_back(
          {{Space::status, status_offset(numbers[i]), kRegisterBytes}, Access::Mode::read, {u16}});
    }
  }
  if (loaded.empty()) return issue.submit(Pipe::v, payload_for(transposition));
  known.resolver = [=, reads = known.accesses](Resolution& start) {
    Transposition resolved = transposition;
    for (const size_t i : loaded) {
      const std::byte* entries = start.memories().at(Space::status, status_offset(numbers[i]));
      for (size_t j = 0; j < kRegisterEntries; ++j) {
        resolved.blocks[i * kRegisterEntries + j] = load_element(u16, entries, j) * kBlockBytes;
      }
    }
    Payload payload = payload_for(resolved);
    payload.accesses.insert(payload.accesses.end(), reads.begin(), reads.end());
    return payload;
  };
  issue.submit(Pipe::v, std::move(known));
}

}  // namespace kiln::emu::behaviour
