// The calls behind <<<>>>, and the platform queries.
#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "firmware/include/runtime/rt.h"
#include "tools/host/platform.h"
#include "tools/runtime/handles.h"
#include "tools/runtime/process.h"
#include "tools/runtime/staged.h"

namespace {

using kiln::runtime::Process;

struct Staged {
  const KilnModule* module = nullptr;
  const char* pretty_name = nullptr;
  std::vector<kiln::emu::Argument> arguments;
};
thread_local Staged staged;

// A launch returns nothing, so a failed one is printed.
void call_or_complain(const char* name, const std::function<void()>& body) {
  if (Process::get().call(name, body) != ACL_SUCCESS) {
    Process::get().complain(kiln::runtime::this_thread().error);
  }
}

}  // namespace

kiln::emu::Launch kiln::runtime::take_staged_launch() {
  Staged kernel = std::exchange(staged, {});
  if (kernel.module == nullptr) throw InputError("a launch needs a __global__ function");
  emu::Launch launch = Process::get().launch_of(*kernel.module, kernel.pretty_name);
  launch.arguments = std::move(kernel.arguments);
  return launch;
}

void kiln_register_module(const KilnModule* module) {
  call_or_complain("start-up", [&] { Process::get().add_module(*module); });
}

void kiln_stage_kernel(const KilnModule* module, const char* pretty_name,
                       const KilnArgument* arguments, size_t count) {
  call_or_complain("launch", [&] {
    const Staged earlier = std::exchange(
        staged, {module, pretty_name, kiln::runtime::convert_arguments(arguments, count)});
    if (earlier.module != nullptr) {
      throw kiln::InputError(fmt::format("{} was called without <<<>>>", earlier.pretty_name));
    }
  });
}

void kiln_launch_staged(uint32_t blocks, void* stream) {
  call_or_complain("launch", [&] {
    Process& process = Process::get();
    kiln::emu::Launch launch = kiln::runtime::take_staged_launch();
    launch.blocks = blocks;
    launch.device = kiln::runtime::current_device();
    process.streams().launch(kiln::runtime::handles().stream_for_work(stream), std::move(launch));
  });
}

void kiln_device_only(const char* function) {
  Process::get().complain(fmt::format("host code calls {}, which is marked __aicore__", function));
  std::exit(2);
}

void kiln_query_platform(KilnPlatform* platform) {
  call_or_complain("platform query",
                   [&] { *platform = kiln::host::platform_of(Process::get().chip()); });
}

rtError_t rtGetAiCoreCount(uint32_t* count) {
  return Process::get().call(
      __func__, [&] { kiln::runtime::output(count) = Process::get().chip().ai_cores; });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return Process::get().call(__func__, [&] {
    kiln::runtime::output(bytes) = 32;
    kiln::runtime::output(address) = Process::get().board().allocate_pages(
        "the cross-core control block", *bytes, kiln::runtime::current_device());
  });
}
