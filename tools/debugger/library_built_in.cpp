// The members of the classes in firmware/include/ascendc.
#include "tools/debugger/library.h"

namespace kiln::debugger {
namespace built_in {
namespace {

bool owns(const Object& object) {
  return object.has("position_") || object.has("data_") || object.has("whole_") ||
         object.has("first_");
}

Place local_tensor(const Object& tensor) {
  // An AIV has tensors nowhere but in UB.
  const bool is_aiv = emu::kind_of(tensor.scope.core) == CoreKind::aiv;
  const uint64_t position =
      is_aiv ? tensor["position_"].number_if_kept() : tensor["position_"].number();
  return {position == 0 ? Space::ub : space_of_position(position), tensor["address_"].number(),
          tensor["bytes_"].number_if_kept()};
}

std::pair<uint64_t, uint64_t> global_tensor(const Object& tensor) {
  return {tensor["data_"].number(), tensor["size_"].number_if_kept()};
}

Place plain_buffer(const Object& buffer) { return local_tensor(buffer["whole_"]); }

bool is_enqueued(const Object& queue, uint64_t index) {
  const Object order = queue["order_"];
  const uint64_t waiting = std::min(queue["waiting_"].number(), order.type.count);
  for (uint64_t i = 0; i < waiting; ++i) {
    if (order.at((queue["oldest_"].number() + i) % order.type.count).number() == index) return true;
  }
  return false;
}

std::vector<Place> queue(const Object& queue) {
  const Scope& scope = queue.scope;
  const auto variable = scope.look()
                            .variables(scope.image())
                            .global(scope.look().origin(scope.core).pc, "AscendC::detail::buffers");
  if (!variable) throw OptimisedOut();
  const Object all{*variable->type, locate(*variable, scope), scope};
  const uint64_t first = queue["first_"].number();
  const uint64_t end = std::min(first + queue["count_"].number(), all.type.count);
  std::vector<Place> places;
  for (uint64_t index = first; index < end; ++index) {
    const Object buffer = all.at(index);
    const bool is_free = buffer["busy"].number() == 0;
    const std::string_view taken = is_enqueued(queue, index) ? "enqueued" : "in use";
    places.push_back({space_of_class(queue), buffer["address"].number(), buffer["bytes"].number(),
                      is_free ? "free" : taken});
  }
  return places;
}

}  // namespace
}  // namespace built_in

const LibraryAdapter kBuiltInLibrary{built_in::owns, built_in::local_tensor,
                                     built_in::global_tensor, built_in::plain_buffer,
                                     built_in::queue};

}  // namespace kiln::debugger
