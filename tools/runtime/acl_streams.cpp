// ACL: streams, events and waiting. Emulation is slower than the chip, so the cycle budget takes
// the place of every timeout.
#include <fmt/core.h>

#include <algorithm>

#include "tools/runtime/handles.h"
#include "tools/runtime/process.h"

namespace {

using namespace kiln::runtime;

constexpr int32_t kForever = -1;
constexpr size_t kMaxStreams = 1984;  // on each device

void check_timeout(int32_t timeout) {
  if (timeout >= kForever) return;
  throw AclError(ACL_ERROR_RT_PARAM_INVALID, "a timeout is -1, or a number of milliseconds");
}

void create_stream(aclrtStream* stream, uint32_t flags) {
  output(stream);
  const unsigned device = current_device();
  if ((flags & (ACL_STREAM_PERSISTENT | ACL_STREAM_CPU_SCHEDULE | ACL_STREAM_DEVICE_USE_ONLY)) !=
      0) {
    throw AclError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Kiln has no streams for graphs or AI CPUs");
  }
  std::map<aclrtStream, unsigned>& streams = handles().streams;
  const auto is_here = [&](const auto& entry) { return entry.second == device; };
  // The default stream is one of them.
  if (streams.size() + 1 >= kMaxStreams &&
      static_cast<size_t>(std::ranges::count_if(streams, is_here)) + 1 >= kMaxStreams) {
    throw AclError(ACL_ERROR_RT_NO_STREAM_RESOURCE,
                   fmt::format("a device has at most {} streams; destroy some", kMaxStreams));
  }
  streams[*stream = handles().make()] = device;
}

void create_event(aclrtEvent* event, uint32_t flags) {
  output(event);
  if ((flags & ~(ACL_EVENT_SYNC | ACL_EVENT_CAPTURE_STREAM_PROGRESS | ACL_EVENT_TIME_LINE)) != 0) {
    throw AclError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Kiln has no events for graphs or for IPC");
  }
  handles().events[*event = handles().make()] = nullptr;
}

void synchronise_stream(aclrtStream stream, int32_t timeout) {
  check_timeout(timeout);
  Process::get().synchronise(handles().stream(stream));
}

void synchronise_event(aclrtEvent event, int32_t timeout) {
  check_timeout(timeout);
  if (const MilestonePtr milestone = handles().event(event)) {
    Process::get().streams().synchronise(milestone);
  }
  Process::get().require_healthy();
}

void synchronise_device(int32_t timeout) {
  check_timeout(timeout);
  Process::get().streams().synchronise_all();
  Process::get().require_healthy();
}

double microseconds_at(aclrtEvent event) {
  Process& process = Process::get();
  const MilestonePtr& milestone = handles().event(event);
  const auto ended = [&](kiln::emu::TaskId task) { return process.board().has_ended(task); };
  if (!milestone || !milestone->reached || !std::ranges::all_of(milestone->tasks, ended)) {
    throw AclError(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "record and synchronise the event first");
  }
  return process.chip().microseconds(*milestone->time);
}

}  // namespace

aclError aclrtSynchronizeDevice() {
  return Process::get().call(__func__, [] { synchronise_device(kForever); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
  return Process::get().call(__func__, [&] { synchronise_device(timeout); });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return Process::get().call(__func__, [&] { create_stream(stream, 0); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t flags) {
  return Process::get().call(__func__, [&] { create_stream(stream, flags); });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    require(stream != nullptr, "the stream is null");
    const StreamId id = handles().stream(stream);
    handles().streams.erase(stream);
    Streams& streams = Process::get().streams();
    streams.synchronise(streams.record(id));
  });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Process::get().call(__func__, [&] { synchronise_stream(stream, kForever); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return Process::get().call(__func__, [&] { synchronise_stream(stream, timeout); });
}

// Nothing runs unless the host waits, so a query waits, or a loop of them would never end.
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return Process::get().call(__func__, [&] {
    output(status) = ACL_STREAM_STATUS_COMPLETE;
    synchronise_stream(stream, kForever);
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Process::get().call(__func__, [&] {
    const MilestonePtr milestone = handles().event(event);
    const StreamId id = handles().stream_for_work(stream);
    if (milestone) Process::get().streams().wait(id, milestone);
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return Process::get().call(__func__, [&] { create_event(event, 0); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) {
  return Process::get().call(__func__, [&] { create_event(event, flags); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) {
  return Process::get().call(__func__, [&] { create_event(event, flags); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Process::get().call(__func__, [&] {
    handles().event(event);
    handles().events.erase(event);
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    MilestonePtr& milestone = handles().event(event);
    milestone = Process::get().streams().record(handles().stream_for_work(stream));
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Process::get().call(__func__, [&] { synchronise_event(event, kForever); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
  return Process::get().call(__func__, [&] { synchronise_event(event, timeout); });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return Process::get().call(__func__, [&] {
    output(status) = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    synchronise_event(event, kForever);
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
  return Process::get().call(__func__, [&] {
    output(ms) = static_cast<float>((microseconds_at(end) - microseconds_at(start)) / 1000);
  });
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* microseconds) {
  return Process::get().call(
      __func__, [&] { output(microseconds) = static_cast<uint64_t>(microseconds_at(event)); });
}
