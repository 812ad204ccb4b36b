#include "emu/units/vector/operands.h"

#include "emu/issue/issue.h"

namespace kiln::emu::vector {
namespace {

Operation with_sources(Issue& issue, VectorClass kind, Type to, Type from, size_t sources,
                       size_t repeat) {
  const Type widest = bits_of(to) > bits_of(from) ? to : from;
  Operation operation{kind, widest, Lanes::masked(issue, widest, issue.operand(repeat))};
  const auto stream = [&](Type type, size_t i) {
    return stream_at(issue, type, operation.lanes, i, repeat + 1 + i, repeat + 2 + sources + i);
  };
  operation.destination = stream(to, 0);
  operation.sources.reserve(kMaxSources);
  for (size_t i = 1; i <= sources; ++i) operation.sources.push_back(stream(from, i));
  return operation;
}

}  // namespace

Stream stream_at(Issue& issue, Type type, const Lanes& lanes, size_t address, size_t block_stride,
                 size_t repeat_stride) {
  return Stream::strided(issue.operand(address), type, lanes, issue.operand(block_stride),
                         issue.given(repeat_stride) ? issue.operand(repeat_stride)
                                                    : bytes_of(type, lanes.width) / kBlockBytes);
}

Operation one_source(Issue& issue, VectorClass kind, Type to, Type from, bool scalar) {
  return with_sources(issue, kind, to, from, 1, scalar ? 3 : 2);
}

Operation two_sources(Issue& issue, VectorClass kind, Type to, Type from) {
  return with_sources(issue, kind, to, from, 2, 3);
}

}  // namespace kiln::emu::vector
