// ACL: start and end, errors, devices and contexts.
#include <fmt/core.h>

#include <utility>

#include "emu/chip/timing_profile.h"
#include "isa/numbers/numbers.h"
#include "tools/runtime/handles.h"
#include "tools/runtime/process.h"

namespace kiln::runtime {
namespace {

bool initialised = false;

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

void end_work() {
  Process::get().streams().synchronise_all();
  if (!Process::get().board().failed()) return;
  for (auto& [handle, milestone] : handles().events) milestone.reset();
  Process::get().retire_board();
}

int64_t device_attribute(aclrtDevAttr attribute) {
  const emu::Profile& chip = Process::get().chip();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return chip.ai_cores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM:
      return 2 * int64_t{chip.ai_cores};
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE:
      return static_cast<int64_t>(chip.size_of(Space::ub));
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE:
      return static_cast<int64_t>(chip.gm_bytes);
    case ACL_DEV_ATTR_L2_CACHE_SIZE:
      return static_cast<int64_t>(chip.timing->l2_bytes);
  }
  throw AclError(ACL_ERROR_RT_PARAM_INVALID,
                 fmt::format("Kiln does not know attribute {}", static_cast<int>(attribute)));
}

int64_t device_capability(aclDeviceInfo info) {
  if (info == ACL_DEVICE_INFO_AI_CORE_NUM) return device_attribute(ACL_DEV_ATTR_AICORE_CORE_NUM);
  if (info == ACL_DEVICE_INFO_VECTOR_CORE_NUM)
    return device_attribute(ACL_DEV_ATTR_VECTOR_CORE_NUM);
  require(info == ACL_DEVICE_INFO_L2_SIZE, "there is no such capability");
  return device_attribute(ACL_DEV_ATTR_L2_CACHE_SIZE);
}

}  // namespace
}  // namespace kiln::runtime

using namespace kiln::runtime;

aclError aclInit(const char*) {
  return Process::get().call(__func__, [] {
    Process::get().settings();
    if (std::exchange(initialised, true)) {
      throw AclError(ACL_ERROR_REPEAT_INITIALIZE, "ACL is initialised already");
    }
  });
}

aclError aclFinalize() {
  return Process::get().call(__func__, [] {
    end_work();
    if (!std::exchange(initialised, false)) {
      throw AclError(ACL_ERROR_REPEAT_FINALIZE, "ACL is not initialised");
    }
  });
}

const char* aclGetRecentErrMsg() {
  thread_local std::string message;
  message = std::exchange(this_thread().error, "");
  return message.empty() ? nullptr : message.c_str();
}

aclError aclrtGetLastError(aclrtLastErrLevel) {
  return std::exchange(this_thread().last_code, ACL_SUCCESS);
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return this_thread().last_code; }

float aclFloat16ToFloat(aclFloat16 value) {
  return static_cast<float>(kiln::decode_number(kiln::Type::f16, value));
}
aclFloat16 aclFloatToFloat16(float value) {
  return static_cast<aclFloat16>(kiln::encode_number(kiln::Type::f16, value));
}

aclError aclrtSetDevice(int32_t id) {
  return Process::get().call(__func__, [&] {
    const unsigned device = checked_device(id);
    enter(Handles::default_context(device), device);
  });
}

aclError aclrtResetDevice(int32_t id) {
  return Process::get().call(__func__, [&] {
    checked_device(id);
    end_work();
  });
}

aclError aclrtResetDeviceForce(int32_t id) { return aclrtResetDevice(id); }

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
    output(value) = device_attribute(attribute);
  });
}

aclError aclGetDeviceCapability(uint32_t id, aclDeviceInfo info, int64_t* value) {
  return Process::get().call(__func__, [&] {
    checked_device(id);
    output(value) = device_capability(info);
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

aclError aclrtCreateContext(aclrtContext* context, int32_t id) {
  return Process::get().call(__func__, [&] {
    const unsigned device = checked_device(id);
    enter(output(context) = handles().make(), device);
  });
}

aclError aclrtDestroyContext(aclrtContext context) {
  return Process::get().call(__func__, [&] {
    if (context == Handles::default_context(handles().device_of_context(context))) {
      throw AclError(ACL_ERROR_RT_CONTEXT_NULL, "a default context cannot be destroyed");
    }
    handles().contexts.erase(context);
    if (this_thread().context == context) this_thread().context = nullptr;
  });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  return Process::get().call(__func__,
                             [&] { enter(context, handles().device_of_context(context)); });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return Process::get().call(__func__, [&] {
    output(context) = this_thread().context;
    if (*context == nullptr)
      throw AclError(ACL_ERROR_RT_CONTEXT_NULL, "this thread has no context");
  });
}
