// Requests that move the machine. Each is answered at once, and an event tells where it stopped.
#include <fmt/core.h>

#include "tools/dap/server.h"
#include "tools/debugger/stop_text.h"

namespace kiln::dap {

using debugger::Halt;
using debugger::Stride;

namespace {

// An editor can show nothing of a moment before any core has started.
Halt with_a_core(Halt halt, debugger::Debugger& debugger) {
  if (debugger.look().threads().empty()) debugger.run_to_first_line();
  return halt;
}

}  // namespace

Json Server::move(std::function<Halt()> motion, std::string reason) {
  debugged();  // refuses before a launch
  has_begun_ = true;
  after_response_ = [this, motion = std::move(motion), reason = std::move(reason)] {
    try {
      report(motion(), reason);
    } catch (const InputError& error) {
      send_output(fmt::format("{}\n", error.what()), "stderr");
      send_stopped({{"reason", "exception"}, {"text", error.what()}});
    }
  };
  return {{"allThreadsContinued", true}};
}

void Server::send_stopped(Json body) {
  frames_.clear();
  nodes_.clear();
  body["threadId"] = debugged().selected + 1;
  body["allThreadsStopped"] = true;
  send_event("stopped", std::move(body));
}

void Server::report_end(emu::Stop stop) {
  if (!exit_status_) exit_status_ = target_->deliver(stop);
  send_output(link_.take_printed());
}

// A run that fails, or that `stopAtExit` holds, stops once at its end, and exits at the next
// motion.
void Server::report(const Halt& halt, const std::string& reason) {
  halt_ = halt;
  send_output(describe_causes(halt, debugged().look()));
  if (halt.state == emu::Stop::paused) {
    exit_status_.reset();
  } else {
    const bool holds = halt.state != emu::Stop::finished || debugged().stops_at_exit ||
                       !halt.findings.empty() || !halt.hits.empty();
    const bool exits = exit_status_ || !holds || only_runs_;
    report_end(halt.state);
    if (exits) {
      send_event("exited", {{"exitCode", exit_status_.value_or(0)}});
      return send_event("terminated");
    }
  }
  Json body = {{"reason", halt.interrupted ? "pause" : reason}};
  if (halt.state == emu::Stop::finished) body["description"] = "The kernel has ended";
  if (halt.at_history_start) body["description"] = "History starts here";
  for (const debugger::Hit& hit : halt.hits) {
    const bool is_code = hit.breakpoint.kind == debugger::Breakpoint::Kind::code;
    body["reason"] = is_code ? "breakpoint" : "data breakpoint";
    body["hitBreakpointIds"].push_back(hit.number);
  }
  if (!halt.findings.empty()) {
    body["reason"] = "exception";
    body["description"] = name_of(halt.findings[0].kind);
    body["text"] = fmt::format("{}: {}", name_of(halt.findings[0].kind), halt.findings[0].message);
  }
  send_stopped(std::move(body));
}

Json Server::configuration_done(const Json&) {
  if (has_begun_) return Json::object();
  const auto begin = [this] {
    if (only_runs_) return Halt{debugged().run_to_end()};
    return stops_on_entry_ ? debugged().run_to_first_line() : debugged().resume();
  };
  move(begin, stops_on_entry_ ? "entry" : "pause");
  return Json::object();
}

Json Server::resume(const Json&) {
  return move([this] { return debugged().resume(); }, "pause");
}

Json Server::reverse_resume(const Json&) {
  return move([this] { return with_a_core(debugged().reverse_resume(), debugged()); }, "entry");
}

Json Server::step(const Json& arguments, Stride stride, bool backwards) {
  const emu::CoreId core = core_of(arguments);
  if (arguments.value("granularity", "line") == "instruction" && stride != Stride::finish)
    stride = stride == Stride::line ? Stride::instruction : Stride::over_instruction;
  const auto take_step = [=, this] {
    debugged().selected = core;
    return backwards ? with_a_core(debugged().reverse_step(stride), debugged())
                     : debugged().step(stride);
  };
  return move(take_step, "step");
}

Json Server::next(const Json& arguments) { return step(arguments, Stride::next, false); }
Json Server::step_in(const Json& arguments) { return step(arguments, Stride::line, false); }
Json Server::step_out(const Json& arguments) { return step(arguments, Stride::finish, false); }
Json Server::step_back(const Json& arguments) { return step(arguments, Stride::next, true); }

// A machine that runs has been interrupted by take_interrupt.
Json Server::pause(const Json&) {
  debugged();
  return Json::object();
}

Json Server::exception_info(const Json&) {
  if (halt_.findings.empty()) throw InputError("The machine has not stopped on a finding.");
  const report::ResolvedFinding& finding = halt_.findings[0];
  const std::string fix = finding.fix.empty() ? "" : "\nFix: " + finding.fix;
  return {
      {"exceptionId", name_of(finding.kind)},
      {"description", finding.message + fix},
      {"breakMode", "always"},
      {"details", {{"message", finding.message}, {"stackTrace", report::format_finding(finding)}}}};
}

}  // namespace kiln::dap
