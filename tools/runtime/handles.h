// The contexts, streams and events that a program holds. Used only inside Process::call.
// Failures throw AclError.
#pragma once

#include "firmware/include/acl/acl.h"
#include "tools/runtime/streams.h"

namespace kiln::runtime {

// Handles are numbers that are never used twice. The lowest stand for the default contexts.
struct Handles {
  static constexpr uintptr_t kFirstHandle = 0x100;

  uintptr_t next = kFirstHandle;
  std::map<aclrtContext, unsigned> contexts;  // their devices
  std::map<aclrtStream, unsigned> streams;    // likewise
  std::map<aclrtEvent, MilestonePtr> events;  // null until recorded

  void* make();
  static aclrtContext default_context(unsigned device);

  // Each refuses a handle that is not live.
  unsigned device_of_context(aclrtContext context);
  MilestonePtr& event(aclrtEvent event);
  // Null is the default stream of this thread's context.
  StreamId stream(aclrtStream stream);
  // To give it work, a thread must also be on the stream's device.
  StreamId stream_for_work(aclrtStream stream);
};

Handles& handles();

}  // namespace kiln::runtime
