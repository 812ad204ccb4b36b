#include "emu/units/vector/operands.h"

#include "emu/issue/issue.h"
#include "isa/table/vector.names.h"

namespace kiln::emu::vector {
namespace {

Operation with_destination(Issue& issue, VectorClass kind, Type to, Type from) {
  const Type widest = bits_of(to) > bits_of(from) ? to : from;
  Operation operation{kind, widest, Lanes::masked(issue, widest, issue.operand(arg::repeat))};
  operation.destination = stream_at(issue, to, operation.lanes, kDst);
  operation.sources.reserve(kMaxSources);
  return operation;
}

}  // namespace

Stream stream_at(Issue& issue, Type type, const Lanes& lanes, const StreamNames& names) {
  return Stream::strided(
      issue.operand(names.address), type, lanes, issue.operand(names.block_stride),
      issue.given(names.repeat_stride) ? issue.operand(names.repeat_stride)
                                       : bytes_of(type, lanes.width) / kBlockBytes);
}

Operation one_source(Issue& issue, VectorClass kind, Type to, Type from) {
  Operation operation = with_destination(issue, kind, to, from);
  operation.sources.push_back(stream_at(issue, from, operation.lanes, kSrc));
  return operation;
}

Operation two_sources(Issue& issue, VectorClass kind, Type to, Type from) {
  Operation operation = with_destination(issue, kind, to, from);
  operation.sources.push_back(stream_at(issue, from, operation.lanes, kSrc0));
  operation.sources.push_back(stream_at(issue, from, operation.lanes, kSrc1));
  return operation;
}

}  // namespace kiln::emu::vector
