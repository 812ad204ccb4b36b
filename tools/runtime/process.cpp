#include "tools/runtime/process.h"

#include <fmt/core.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "isa/support/files.h"
#include "isa/support/outputs.h"
#include "isa/support/text.h"
#include "linker/memory_map.h"
#include "tools/host/option_table.h"
#include "tools/report/json.h"
#include "tools/report/known.h"
#include "tools/run/delivery.h"
#include "tools/runtime/environment.h"

namespace kiln::runtime {
namespace {

constexpr uint32_t kModuleVersion = 1;
constexpr int kBadInput = 2;
constexpr int kUnfinished = 3;

struct sigaction earlier_action;

void explain_fault(int signal, siginfo_t* info, void*) {
  if (!on_device(info->si_addr)) {
    sigaction(signal, &earlier_action,
              nullptr);  // the access is retried, and ends as it would have
    if (info->si_code <= 0) raise(signal);
    return;
  }
  constexpr std::string_view kMessage =
      "the host: error: bounds: host code dereferences a pointer to device memory\n"
      "  fix: copy the bytes with aclrtMemcpy\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kUnfinished);
}

std::string key_of(const report::ResolvedFinding& finding) {
  // A warning may later become an error with the same words.
  std::string key = (finding.severity == emu::Severity::error ? "e" : "w") + finding.message;
  for (const report::ResolvedSite& site : finding.sites) key += site.place();
  return key;
}

}  // namespace

Process& Process::get() {
  static auto* const process = new Process;
  return *process;
}

Process::Process() {
  on_exit(
      [](int status, void*) {
        // glibc lets a handler exit again, and goes on with the remaining handlers.
        if (const int changed = get().finish(status); changed != status) std::exit(changed);
      },
      nullptr);
  struct sigaction action{};
  action.sa_sigaction = explain_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier_action);
  const auto begin_child = [] {
    // Its one thread has a new id, and so cannot unlock what the parent's thread locked.
    std::construct_at(&get().mutex_);
    get().forked_ = true;
    get().called_ = get().erred_ = get().complained_ = false;
  };
  pthread_atfork([] { get().mutex_.lock(); }, [] { get().mutex_.unlock(); }, begin_child);
}

aclError Process::call(const char* name, const std::function<void()>& body) {
  const std::lock_guard lock(mutex_);
  call_name_ = name;
  called_ = true;
  aclError code = ACL_SUCCESS;
  try {
    body();
  } catch (const PlacedError& error) {
    give_up(error);
  } catch (const std::exception& error) {
    const auto* known = dynamic_cast<const AclError*>(&error);
    code = known != nullptr ? known->code : ACL_ERROR_INVALID_PARAM;
    this_thread().error = fmt::format("{}: {}", name, error.what());
    this_thread().last_code = code;
  }
  print_new_findings();
  return code;
}

void Process::complain(const std::string& message) {
  const std::lock_guard lock(mutex_);
  std::fflush(stdout);
  fmt::print(stderr, "kiln: error: {}\n", message);
  complained_ = true;
}

// The machine has stopped in mid-instruction, as a timing-only run does when it needs data.
void Process::give_up(const PlacedError& error) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", error.what());
  given_up_ = true;
  std::exit(kBadInput);
}

void Process::warn(const std::string& message) {
  const std::string text = fmt::format("kiln: warning: {}: {}\n", call_name_, message);
  if (!printed_.insert(text).second) return;
  std::fflush(stdout);
  fmt::print(stderr, "{}", text);
}

void Process::add_module(const KilnModule& module) {
  if (npu_arch_ == 0) npu_arch_ = module.npu_arch;
}

emu::Launch Process::launch_of(const KilnModule& module, const std::string& pretty_name) {
  if (module.version > kModuleVersion) {
    throw InputError("this program was built by a newer Kiln; update libkiln or build it again");
  }
  if (module.npu_arch != chip().npu_arch) {
    throw InputError(
        fmt::format("the kernel was compiled for dav-{}, and chip {} is dav-{}; build "
                    "it again with --chip, or change KILN_CHIP",
                    module.npu_arch, chip().name, chip().npu_arch));
  }
  Module& loaded = modules_[&module];
  if (!loaded.image && module.image != module.image_end) {
    loaded.image = linker::read_image({module.image, module.image_end}, "the embedded image");
    for (const isa::Kernel& kernel : loaded.image->kernels)
      loaded.kernels.emplace(kernel.source_name, kernel.name);
  }
  const auto kernel = loaded.kernels.find(pretty_name);
  if (kernel == loaded.kernels.end()) {
    throw InputError(
        fmt::format("the device compilation has no {}; see that preprocessor "
                    "conditions leave both sides the same kernels and launches",
                    pretty_name));
  }
  return {.image = loaded.image, .kernel = kernel->second};
}

const host::Settings& Process::settings() {
  if (settings_) return *settings_;
  try {
    options_ = options_from_environment();
    if (options_.chip.empty() && npu_arch_ == 3510) options_.chip = "351x";
    guard_files();
    note_input("/proc/self/exe");
    for (const host::Option& option : host::option_table()) {
      if (!option.has(host::Option::kOutputPath)) continue;
      for (const std::string& path : option.get(options_)) claim_output(path, option.variable());
    }
    if (options_.timing_only) {
      fmt::print(stderr, "kiln: note: with KILN_TIMING_ONLY, device memory holds no results\n");
    }
    return settings_.emplace(host::settings_of(options_));
  } catch (const InputError& error) {
    complain(error.what());
    std::exit(kBadInput);
  }
}

const emu::Profile& Process::chip() { return *settings().chip; }

Board& Process::board() {
  if (!board_) {
    const host::Settings& chosen = settings();
    board_ = std::make_unique<Board>(chosen, options_);
    streams_ = std::make_unique<Streams>(
        *board_, [this](const std::string& why) { complain("launch: " + why); });
  }
  return *board_;
}

Streams& Process::streams() {
  board();
  return *streams_;
}

void Process::require_healthy() {
  if (!board().failed()) return;
  if (board_->stop() == emu::Stop::fault) {
    throw AclError(ACL_ERROR_RT_AICORE_EXCEPTION, "a kernel faulted; see the finding on stderr");
  }
  throw AclError(ACL_ERROR_RT_AICORE_TIMEOUT, "a kernel cannot finish; see the finding on stderr");
}

void Process::synchronise(StreamId stream) {
  streams().synchronise(streams().record(stream));
  require_healthy();
}

void Process::print_new_findings() {
  if (!board_ || board_->machine().findings().size() == known_findings_) return;
  known_findings_ = board_->machine().findings().size();
  std::fflush(stdout);
  for (const report::ResolvedFinding& finding : board_->result().findings.shown) {
    if (!printed_.insert(key_of(finding)).second) continue;
    erred_ |= finding.severity == emu::Severity::error;
    fmt::print(stderr, "{}", report::format_finding(finding, run::wants_colour(STDERR_FILENO)));
  }
}

void Process::fold_into_total(const report::Result& result) {
  total_.status = std::max(total_.status, result.status);
  total_.cycles += result.cycles;
  total_.time_us += result.time_us;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) total_.busy_us[pipe] += result.busy_us[pipe];
  report::Findings& all = total_.findings;
  for (const report::ResolvedFinding& finding : result.findings.shown) {
    const auto [place, is_new] = places_in_total_.try_emplace(key_of(finding), all.shown.size());
    if (is_new) {
      all.shown.push_back(finding);
    } else {
      report::ResolvedFinding& first = all.shown[place->second];
      first.count += finding.count;
      if (finding.proof && finding.proof->confirmed) first.proof = finding.proof;
    }
  }
  all.suppressed += result.findings.suppressed;
  all.known += result.findings.known;
  report::merge_known(all.fingerprints, result.findings.fingerprints);
  all.dropped += result.findings.dropped;
}

void Process::retire_board() {
  print_new_findings();
  const report::Result result = board_->proved_result();
  for (const report::ResolvedFinding& finding : result.findings.shown) {
    if (!finding.proof || finding.sites.empty()) continue;
    const std::string text =
        fmt::format("{}: note: {}\n", finding.sites[0].place(), finding.notes.back());
    if (printed_.insert(text).second) fmt::print(stderr, "{}", text);
  }
  fold_into_total(result);
  if (!forked_) profile_ = board_->measurements().write_files();
  std::fflush(stdout);
  fmt::print(stderr, "{}", board_->measurements().describe_launches());
  board_->announce_exit(result.exit_status());
  streams_.reset();
  board_.reset();
  known_findings_ = 0;
}

int Process::finish(int status) {
  const std::lock_guard lock(mutex_);
  if (given_up_ || (forked_ && !called_)) return status;
  if (!settings_) return status != 0 || !complained_ ? status : kBadInput;
  try {
    // Queued copies are dropped: the host memory that they name may be gone.
    board().wait_for_all();
    retire_board();
    total_.chip = chip().name;
    total_.seed = settings_->options.seed;
    if (!options_.report.empty() && !forked_)
      write_file(options_.report, report::report_json(total_, profile_));
    if (!options_.save_known.empty() && !forked_) {
      write_file(options_.save_known, report::known_json(total_.findings.fingerprints));
    }
  } catch (const std::exception& error) {
    complain(error.what());
  }
  // A child does not answer for what its parent had already found.
  if (forked_ && !erred_) total_ = {};
  if (!total_.findings.shown.empty()) {
    fmt::print(stderr, "kiln: {}, {}\n",
               report::counted(total_.findings.count(emu::Severity::error), "error"),
               report::counted(total_.findings.count(emu::Severity::warning), "warning"));
  }
  if (status != 0) return status;
  return complained_ ? kBadInput : total_.exit_status();
}

ThreadState& this_thread() {
  thread_local ThreadState state;
  return state;
}

bool on_device(const void* pointer) {
  return memory_map::kGm.contains(reinterpret_cast<uintptr_t>(pointer));
}

unsigned current_device() {
  const std::optional<unsigned> device = this_thread().device;
  if (device) return *device;
  throw AclError(ACL_ERROR_RT_CONTEXT_NULL, "this thread has no device; call aclrtSetDevice first");
}

}  // namespace kiln::runtime
