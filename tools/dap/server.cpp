// The life of a session, and the way from a request to its response.
#include "tools/dap/server.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

namespace kiln::dap {
namespace {

constexpr std::chrono::milliseconds kBetweenPolls{50};
constexpr int kMaxJsonDepth = 64;

Json parse_request(const std::string& body) {
  const auto keeps = [](int depth, Json::parse_event_t, Json& value) {
    // Turning such a float into an integer is undefined. As text it is refused by its type.
    if (value.is_number_float() && (value < 0 || value > INT32_MAX)) value = value.dump();
    return depth <= kMaxJsonDepth;
  };
  Json request = Json::parse(body, keeps, false);
  if (!request.is_object() || !request["command"].is_string())
    throw InputError("--dap got a message that is not a request in JSON");
  if (!request["arguments"].is_object()) request["arguments"] = Json::object();
  return request;
}

}  // namespace

void serve(const Setup& setup) { Server(setup).serve(); }

Server::Handler Server::handler_for(const std::string& command) {
  static const std::map<std::string, Handler> handlers = {
      {"initialize", &Server::initialize},
      {"launch", &Server::launch},
      {"disconnect", &Server::disconnect},
      {"terminate", &Server::terminate},
      {"configurationDone", &Server::configuration_done},
      {"continue", &Server::resume},
      {"reverseContinue", &Server::reverse_resume},
      {"next", &Server::next},
      {"stepIn", &Server::step_in},
      {"stepOut", &Server::step_out},
      {"stepBack", &Server::step_back},
      {"pause", &Server::pause},
      {"exceptionInfo", &Server::exception_info},
      {"setBreakpoints", &Server::set_breakpoints},
      {"setFunctionBreakpoints", &Server::set_function_breakpoints},
      {"setInstructionBreakpoints", &Server::set_instruction_breakpoints},
      {"setExceptionBreakpoints", &Server::set_exception_breakpoints},
      {"dataBreakpointInfo", &Server::data_breakpoint_info},
      {"setDataBreakpoints", &Server::set_data_breakpoints},
      {"threads", &Server::threads},
      {"stackTrace", &Server::stack_trace},
      {"scopes", &Server::scopes},
      {"variables", &Server::variables},
      {"evaluate", &Server::evaluate},
      {"setVariable", &Server::set_variable},
      {"completions", &Server::completions},
      {"readMemory", &Server::read_memory},
      {"writeMemory", &Server::write_memory},
      {"disassemble", &Server::disassemble}};
  const auto found = handlers.find(command);
  if (found == handlers.end())
    throw InputError(fmt::format("Kiln does not support the request '{}'.", command));
  return found->second;
}

void Server::serve() {
  while (!is_leaving_) {
    if (backlog_.empty()) {
      const std::optional<std::string> body = link_.receive();
      if (!body) return;
      backlog_.push_back(parse_request(*body));
    }
    const Json request = std::move(backlog_.front());
    backlog_.pop_front();
    next_poll_ = Clock::now() + kBetweenPolls;
    answer(request);
    if (const auto action = std::exchange(after_response_, nullptr)) action();
  }
}

void Server::answer(const Json& request) {
  const std::string command = request["command"];
  Json response = {{"type", "response"},
                   {"request_seq", request.value("seq", Json(0))},
                   {"command", command},
                   {"success", true}};
  const auto refuse = [&](const std::string& why) {
    response["success"] = false;
    response["message"] = why;
    response["body"] = Json::object();
  };
  try {
    response["body"] = (this->*handler_for(command))(request["arguments"]);
  } catch (const InputError& error) {
    refuse(error.what());
  } catch (const Json::exception& error) {
    refuse(fmt::format("The arguments of '{}' are malformed: {}", command, error.what()));
  }
  send_output(link_.take_printed());
  send(std::move(response));
}

// While the machine runs, threads can be listed and breakpoints set. The rest waits for the stop.
bool Server::take_interrupt() {
  if (Clock::now() < next_poll_) return false;
  next_poll_ = Clock::now() + kBetweenPolls;
  while (link_.has_input()) {
    const std::optional<std::string> body = link_.receive();
    if (!body) return true;
    Json request = parse_request(*body);
    const std::string command = request["command"];
    const bool is_harmless =
        command == "threads" || (command.starts_with("set") && command.ends_with("Breakpoints"));
    if (command == "pause" || (is_harmless && backlog_.empty())) {
      answer(request);
    } else {
      backlog_.push_back(std::move(request));
    }
    if (command == "pause" || command == "disconnect" || command == "terminate") return true;
  }
  return false;
}

void Server::send(Json message) {
  message["seq"] = ++sequence_;
  link_.send(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void Server::send_event(std::string_view name, Json body) {
  send({{"type", "event"}, {"event", name}, {"body", std::move(body)}});
}

void Server::send_output(std::string_view text, std::string_view category) {
  if (!text.empty()) send_event("output", {{"category", category}, {"output", text}});
}

debugger::Debugger& Server::debugged() {
  if (!debugger_) throw InputError("Nothing has been launched.");
  return *debugger_;
}

emu::CoreId Server::core_of(const Json& arguments) {
  const int64_t thread = arguments.value("threadId", int64_t{0});
  if (thread < 0 || thread > debugged().machine().core_count())
    throw InputError(fmt::format("There is no thread {}.", thread));
  return thread == 0 ? debugged().selected : static_cast<emu::CoreId>(thread - 1);
}

Json Server::initialize(const Json& arguments) {
  first_line_ = arguments.value("linesStartAt1", true) ? 1 : 0;
  first_column_ = arguments.value("columnsStartAt1", true) ? 1 : 0;
  const Json findings = {{"filter", "finding"},
                         {"label", "Findings"},
                         {"description", "Races, stale reads and the checker's other findings"},
                         {"default", true}};
  Json capabilities = {{"exceptionBreakpointFilters", Json::array({findings})}};
  for (const std::string_view feature :
       {"ConfigurationDoneRequest", "FunctionBreakpoints", "ConditionalBreakpoints",
        "HitConditionalBreakpoints", "LogPoints", "DataBreakpoints", "InstructionBreakpoints",
        "StepBack", "SteppingGranularity", "EvaluateForHovers", "SetVariable",
        "ValueFormattingOptions", "CompletionsRequest", "ExceptionInfoRequest", "ReadMemoryRequest",
        "WriteMemoryRequest", "DisassembleRequest", "TerminateRequest"}) {
    capabilities[fmt::format("supports{}", feature)] = true;
  }
  return capabilities;
}

Json Server::launch(const Json& arguments) {
  if (debugger_) throw InputError("This session has its kernel; start another for a second one.");
  if (const std::string folder = arguments.value("cwd", ""); !folder.empty()) {
    std::error_code error;
    std::filesystem::current_path(folder, error);
    if (error) throw InputError(fmt::format("\"cwd\": {}: {}", folder, error.message()));
  }
  const Json listed = arguments.value("args", Json::array());
  if (!listed.is_array())
    throw InputError(R"("args" is a list of words, such as ["--arg", "u32:64"].)");
  std::vector<std::string> words;
  if (arguments.contains("program")) words.push_back(arguments["program"]);
  for (const Json& word : listed)
    words.push_back(word.is_string() ? word.get<std::string>() : word.dump());
  stops_on_entry_ = arguments.value("stopOnEntry", false);
  only_runs_ = arguments.value("noDebug", false);
  const bool stops_at_exit = arguments.value("stopAtExit", false);

  target_ = setup_.launch(words);
  debugger_ = std::make_unique<debugger::Debugger>(*target_, setup_.history_bytes);
  debugger_->stops_at_exit = stops_at_exit;
  debugger_->print_firmware_output = [this](std::string_view text) { send_output(text, "stdout"); };
  debugger_->wants_interrupt = [this] { return take_interrupt(); };
  monitor_ =
      setup_.make_monitor(*debugger_, [this](std::string_view text) { command_output_ += text; });
  // Only now is there an image to place breakpoints in.
  after_response_ = [this] { send_event("initialized"); };
  return Json::object();
}

Json Server::disconnect(const Json&) {
  is_leaving_ = true;
  return Json::object();
}

Json Server::terminate(const Json&) {
  after_response_ = [this] { send_event("terminated"); };
  return Json::object();
}

}  // namespace kiln::dap
