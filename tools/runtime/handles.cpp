#include "tools/runtime/handles.h"

#include <fmt/core.h>

#include <bit>

#include "tools/runtime/process.h"

namespace kiln::runtime {

Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

void* Handles::make() { return std::bit_cast<void*>(next++); }

aclrtContext Handles::default_context(unsigned device) {
  return std::bit_cast<void*>(uintptr_t{device} + 1);
}

unsigned Handles::device_of_context(aclrtContext context) {
  require(context != nullptr, "the context is null");
  if (const auto found = contexts.find(context); found != contexts.end()) return found->second;
  throw AclError(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is not a live context", context));
}

MilestonePtr& Handles::event(aclrtEvent event) {
  require(event != nullptr, "the event is null");
  if (const auto found = events.find(event); found != events.end()) return found->second;
  throw AclError(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is not a live event", event));
}

StreamId Handles::stream(aclrtStream stream) {
  if (stream == nullptr) {
    const aclrtContext context = this_thread().context;
    return std::bit_cast<StreamId>(context != nullptr ? context
                                                      : default_context(current_device()));
  }
  if (streams.contains(stream)) return std::bit_cast<StreamId>(stream);
  throw AclError(ACL_ERROR_RT_STREAM_CONTEXT, fmt::format("{} is not a live stream", stream));
}

StreamId Handles::stream_for_work(aclrtStream handle) {
  const StreamId id = stream(handle);
  if (handle == nullptr || streams[handle] == current_device()) return id;
  throw AclError(ACL_ERROR_RT_STREAM_CONTEXT,
                 fmt::format("the stream is of device {}, but this thread is on device {}; call "
                             "aclrtSetDevice first",
                             streams[handle], current_device()));
}

}  // namespace kiln::runtime
