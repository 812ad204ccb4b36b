#include "tools/op/host_program.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "linker/dwarf_reading.h"
#include "tools/compiler/toolchain.h"
#include "tools/host/platform.h"
#include "tools/op/errors.h"

namespace kiln::op {
namespace {

constexpr uint64_t kMaxReplyBytes = uint64_t{1} << 30;
constexpr size_t kMaxLogBytes = 16 << 10;
constexpr size_t kMaxCallers = 4;
constexpr uint64_t kNullPageBytes = 4096;

std::string activity_of(const Request& request) {
  constexpr const char* kActivities[] = {"definition", "type inference", "shape inference",
                                         "tiling function"};
  return fmt::format("the {} of {}", kActivities[static_cast<size_t>(request.step)],
                     request.type.empty() ? "the operator" : request.type);
}

// "file:line" for each frame that is in the operator's own code, innermost first.
std::vector<std::string> places_of(const Crash& crash, const std::string& program) {
  const linker::DebugInfo debug(read_file(program, kMaxReplyBytes));
  std::vector<std::string> places;
  for (const uint64_t pc : crash.frames) {
    for (Dwarf_Die unit : debug.units()) {
      Dwarf_Line* row = dwarf_haspc(&unit, pc) > 0 ? dwarf_getsrc_die(&unit, pc) : nullptr;
      const char* source = row != nullptr ? dwarf_linesrc(row, nullptr, nullptr) : nullptr;
      int line = 0;
      if (source == nullptr || dwarf_lineno(row, &line) != 0) continue;
      const std::string file = std::filesystem::absolute(source).lexically_normal();
      const std::string own = compiler::data_folder();
      if (file.find("/include/c++/") != file.npos || file.starts_with(own + "/include/") ||
          file.starts_with(own + "/runtime/")) {
        continue;
      }
      const std::string place = fmt::format("{}:{}", file, line);
      if (std::ranges::count(places, place) == 0) places.push_back(place);
    }
  }
  return places;
}

std::string cause_of(const Crash& crash, const std::vector<Parameter>& inputs, double seconds) {
  if (crash.signal == SIGPROF || crash.signal == SIGALRM) {
    return fmt::format(
        "is still running here after {} s, and may be in an endless loop; --host-seconds allows "
        "more",
        seconds);
  }
  if (crash.signal == SIGFPE) return "crashed: it divides by zero";
  if (crash.signal == SIGABRT)
    return "crashed: it aborts, or throws an exception that nothing catches";
  if (crash.signal != SIGSEGV) return fmt::format("crashed on signal {}", crash.signal);
  if (static_cast<size_t>(crash.unreadable_input) < inputs.size()) {
    return fmt::format(
        "crashed: it reads the values of '{}', which are in device memory; declare the input with "
        "ValueDepend",
        inputs[static_cast<size_t>(crash.unreadable_input)].name);
  }
  if (crash.address < kNullPageBytes) return "crashed: it follows a null pointer";
  return "crashed: it touches memory that it does not own, or overflows its stack";
}

std::string describe_crash(const std::string& what, const std::vector<std::string>& places) {
  std::string text = fmt::format("{}error: {}", places.empty() ? "" : places.front() + ": ", what);
  for (size_t i = 1; i < std::min(places.size(), kMaxCallers + 1); ++i) {
    text += fmt::format("\n{}: note: called from here", places[i]);
  }
  return text;
}

// The function that the dynamic loader could not find, if that is what it says.
std::optional<std::string> missing_function(std::string_view output) {
  constexpr std::string_view kMark = "undefined symbol: ";
  const size_t at = output.rfind(kMark);
  if (at == output.npos) return std::nullopt;
  const std::string symbol(trim(output.substr(at + kMark.size())));
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

}  // namespace

HostProgram::HostProgram(Project& project, const host::Settings& settings, double seconds)
    : project_(project),
      threads_(settings.options.threads),
      platform_(host::platform_of(*settings.chip)),
      seconds_(seconds) {
  build(Chips::this_one);
}

void HostProgram::build(Chips chips) {
  const compiler::Product program = build_host_program(project_, chips, threads_);
  chips_ = chips;
  left_out_ = program.warnings;
  write_file(folder_.file("host"), program.bytes);
  std::filesystem::permissions(folder_.file("host"), std::filesystem::perms::owner_all);
}

std::string HostProgram::note_on_left_out() const {
  if (left_out_.empty()) return "";
  return fmt::format("\nnote: it may be in a source that was left out, as it does not compile:\n{}",
                     trim(left_out_));
}

Reply HostProgram::ask(Request request, std::string& log, const std::vector<Parameter>& inputs) {
  const compiler::WorkFolder work;
  const std::string activity = activity_of(request);
  request.platform = platform_;
  request.seconds = seconds_;
  write_file(work.file("request"), encode(std::move(request)));
  const compiler::Arguments command{folder_.file("host"), work.file("request"), work.file("reply"),
                                    work.file("crash")};
  std::string said = compiler::run_program(command).output;
  // Shared code names the other chip's functions and seldom calls them. They can take a minute to
  // compile, so they wait until now.
  if (chips_ == Chips::this_one && missing_function(said)) {
    build(Chips::all);
    said = compiler::run_program(command).output;
  }
  if (const auto function = missing_function(said)) {
    throw InputError(fmt::format(
        "{} needs {}, which neither its repository nor Kiln defines; the vendor's open tiling "
        "library comes with --ascendc DIR, but its binary ones cannot be used{}",
        activity, *function, note_on_left_out()));
  }
  if (said.size() > kMaxLogBytes) said = said.substr(0, kMaxLogBytes) + "\n(and more)";
  said = normalise_text(said);
  if (!said.empty() && !said.ends_with('\n')) said += '\n';
  if (std::filesystem::exists(work.file("crash"))) {
    const auto crash = decode<Crash>(read_file(work.file("crash"), sizeof(Crash)));
    throw Defect(said + describe_crash(activity + " " + cause_of(crash, inputs, seconds_),
                                       places_of(crash, folder_.file("host"))));
  }
  if (!std::filesystem::exists(work.file("reply"))) {
    throw Defect(fmt::format("{}error: {} ended the process instead of returning", said, activity));
  }
  auto reply = decode<Reply>(read_file(work.file("reply"), kMaxReplyBytes));
  if (reply.refused) {
    throw Refusal(fmt::format("{}error: {} refused these inputs{}", said, activity,
                              said.empty() ? ", and logged no reason" : ""));
  }
  log += said;
  return reply;
}

}  // namespace kiln::op
