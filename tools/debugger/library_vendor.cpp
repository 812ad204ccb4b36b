// The members of the classes in the vendor's kernel_tensor.h and kernel_tpipe.h.
#include <algorithm>

#include "tools/debugger/library.h"

namespace kiln::debugger {
namespace vendor {
namespace {

constexpr uint64_t kMaxBuffers = 64;

bool owns(const Object& object) { return object.has("address_") || object.has("bufStart"); }

Place local_tensor(const Object& tensor) {
  const Object address = tensor["address_"];
  return {space_of_position(address["logicPos"].number()), address["bufferAddr"].number(),
          address["dataLen"].number_if_kept()};
}

std::pair<uint64_t, uint64_t> global_tensor(const Object& tensor) {
  return {tensor["address_"].number(), tensor["bufferSize_"].number_if_kept()};
}

Place plain_buffer(const Object& buffer) {
  return {space_of_class(buffer), buffer["bufStart"].at(0)["address"].number(),
          buffer["bufLen"].number()};
}

// The library keeps a buffer's `state` up to date only as far as free or not.
bool is_enqueued(const Object& queue, const Object& buffer) {
  const Object handles = queue["que_"];
  const uint64_t waiting = queue["usedCount"].number();
  if (handles.type.kind != linker::DataType::Kind::array)
    return waiting > 0 && handles.number() == buffer.storage.address;
  for (uint64_t i = 0; i < std::min(waiting, handles.type.count); ++i) {
    const uint64_t slot = (queue["head"].number() + i) % handles.type.count;
    if (handles.at(slot).number() == buffer.storage.address) return true;
  }
  return false;
}

std::vector<Place> queue(const Object& queue) {
  std::vector<Place> places;
  for (uint64_t i = 0; i < std::min(queue["bufNum"].number(), kMaxBuffers); ++i) {
    const Object buffer = queue["bufStart"].at(i);
    const bool is_free = buffer["state"].number() == 0;
    const std::string_view taken = is_enqueued(queue, buffer) ? "enqueued" : "in use";
    places.push_back({space_of_class(queue), buffer["address"].number(), buffer["dataLen"].number(),
                      is_free ? "free" : taken});
  }
  return places;
}

}  // namespace
}  // namespace vendor

const LibraryAdapter kVendorLibrary{vendor::owns, vendor::local_tensor, vendor::global_tensor,
                                    vendor::plain_buffer, vendor::queue};

}  // namespace kiln::debugger
