// ACL: start and end, devices, contexts, streams and events.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/numbers/numbers.h"
#include "tools/runtime/process.h"

namespace kiln::runtime {
namespace {

// Handles are numbers that are never used twice. Those below kFirstHandle stand for a device's
// default context and stream. Used only inside Process::call.
struct Handles {
  static constexpr uintptr_t kFirstHandle = 0x100;

  uintptr_t next = kFirstHandle;
  std::map<void*, unsigned> contexts;  // their devices
  std::set<void*> streams;
  std::map<void*, MilestonePtr> events;
  bool initialised = false;

  void* make() { return as_handle(next++); }
  static void* as_handle(uintptr_t number) { return std::bit_cast<void*>(number); }
};

Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

unsigned checked_device(int64_t id) {
  const unsigned count = Process::get().settings().options.devices;
  if (id >= 0 && id < count) return static_cast<unsigned>(id);
  throw AclError(ACL_ERROR_RT_INVALID_DEVICEID,
                 fmt::format("there is no device {}; KILN_DEVICES is {}", id, count));
}

void enter(aclrtContext context, unsigned device) {
  handles().contexts[context] = device;
  this_thread().context = context;
  this_thread().device = device;
}

template <class Map>
auto& known(Map& map, void* handle, const char* what) {
  const auto found = map.find(handle);
  if (found != map.end()) return found->second;
  throw AclError(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} is not a live {}", handle, what));
}

MilestonePtr& event_of(aclrtEvent event) { return known(handles().events, event, "event"); }

void synchronise(aclrtStream stream) {
  Streams& streams = Process::get().streams();
  streams.synchronise(*streams.record(stream_id(stream)));
}

void end_work() {
  Process::get().streams().synchronise_all();
  if (Process::get().board().failed()) {
    for (auto& [handle, milestone] : handles().events) milestone.reset();
  }
  Process::get().reset_if_failed();
}

}  // namespace

Streams::Id stream_id(aclrtStream stream) {
  if (stream == nullptr) return current_device();
  if (handles().streams.contains(stream)) return reinterpret_cast<uintptr_t>(stream);
  throw AclError(ACL_ERROR_RT_STREAM_CONTEXT, fmt::format("{} is not a live stream", stream));
}

}  // namespace kiln::runtime

using namespace kiln::runtime;

aclError aclInit(const char*) {
  return Process::get().call(__func__, [] {
    Process::get().settings();
    if (std::exchange(handles().initialised, true)) {
      throw AclError(ACL_ERROR_REPEAT_INITIALIZE, "ACL is initialised already");
    }
  });
}

aclError aclFinalize() {
  return Process::get().call(__func__, [] {
    end_work();
    if (!std::exchange(handles().initialised, false)) {
      throw AclError(ACL_ERROR_REPEAT_FINALIZE, "ACL is not initialised");
    }
  });
}

const char* aclGetRecentErrMsg() {
  thread_local std::string message;
  message = std::exchange(this_thread().error, "");
  return message.empty() ? nullptr : message.c_str();
}

float aclFloat16ToFloat(aclFloat16 value) {
  return static_cast<float>(kiln::decode_number(kiln::Type::f16, value));
}
aclFloat16 aclFloatToFloat16(float value) {
  return static_cast<aclFloat16>(kiln::encode_number(kiln::Type::f16, value));
}

aclError aclrtSetDevice(int32_t id) {
  return Process::get().call(__func__, [&] {
    const unsigned device = checked_device(id);
    enter(Handles::as_handle(device + 1), device);
  });
}

aclError aclrtResetDevice(int32_t id) {
  return Process::get().call(__func__, [&] {
    checked_device(id);
    end_work();
  });
}

aclError aclrtGetDevice(int32_t* id) {
  return Process::get().call(__func__,
                             [&] { output(id) = static_cast<int32_t>(current_device()); });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return Process::get().call(__func__,
                             [&] { output(count) = Process::get().settings().options.devices; });
}

aclError aclrtGetDeviceInfo(uint32_t id, aclrtDevAttr attribute, int64_t* value) {
  return Process::get().call(__func__, [&] {
    checked_device(id);
    const int64_t cores = Process::get().chip().ai_cores;
    output(value) = attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? 2 * cores : cores;
  });
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return Process::get().call(__func__, [&] { output(mode) = ACL_HOST; });
}

const char* aclrtGetSocName() {
  const char* name = nullptr;
  Process::get().call(__func__, [&] {
    name = Process::get().chip().npu_arch == 2201 ? "Ascend910B1" : "Ascend950PR_9599";
  });
  return name;
}

aclError aclrtSynchronizeDevice() {
  return Process::get().call(__func__, [] {
    Process::get().streams().synchronise_all();
    Process::get().require_healthy();
  });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t id) {
  return Process::get().call(__func__, [&] {
    const unsigned device = checked_device(id);
    enter(output(context) = handles().make(), device);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return Process::get().call(__func__, [&] {
    known(handles().contexts, context, "context");
    handles().contexts.erase(context);
    if (this_thread().context == context) this_thread().context = nullptr;
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return Process::get().call(
      __func__, [&] { enter(context, known(handles().contexts, context, "context")); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return Process::get().call(__func__, [&] {
    output(context) = this_thread().context;
    if (*context == nullptr)
      throw AclError(ACL_ERROR_RT_CONTEXT_NULL, "this thread has no context");
  });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return Process::get().call(__func__, [&] {
    current_device();
    handles().streams.insert(output(stream) = handles().make());
  });
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    if (stream == nullptr) throw AclError(ACL_ERROR_INVALID_PARAM, "the stream is null");
    synchronise(stream);
    handles().streams.erase(stream);
  });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return Process::get().call(__func__, [&] {
    synchronise(stream);
    Process::get().require_healthy();
  });
}

// Emulation is slower than the chip, so the cycle budget takes the place of the timeout.
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Process::get().call(__func__, [&] {
    const Streams::Id id = stream_id(stream);
    if (event_of(event)) Process::get().streams().wait(id, event_of(event));
  });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return Process::get().call(__func__, [&] { handles().events[output(event) = handles().make()]; });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Process::get().call(__func__, [&] {
    event_of(event);
    handles().events.erase(event);
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Process::get().call(
      __func__, [&] { event_of(event) = Process::get().streams().record(stream_id(stream)); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Process::get().call(__func__, [&] {
    if (event_of(event)) Process::get().streams().synchronise(*event_of(event));
    Process::get().require_healthy();
  });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
  return Process::get().call(__func__, [&] {
    Process& process = Process::get();
    const auto microseconds = [&](aclrtEvent event) {
      const MilestonePtr& milestone = event_of(event);
      const auto ended = [&](kiln::emu::TaskId task) {
        return process.board().end_of(task).has_value();
      };
      if (!milestone || !milestone->reached || !std::ranges::all_of(milestone->tasks, ended)) {
        throw AclError(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                       "record and synchronise both events first");
      }
      return process.chip().microseconds(process.streams().time_of(*milestone));
    };
    output(ms) = static_cast<float>((microseconds(end) - microseconds(start)) / 1000);
  });
}
