// One editor's session. Thread N is core N - 1, and all of them stop and move together.
#pragma once

#include <chrono>
#include <nlohmann/json.hpp>

#include "tools/dap/link.h"
#include "tools/dap/serve.h"
#include "tools/debugger/locations.h"
#include "tools/debugger/machine_view.h"
#include "tools/debugger/value_tree.h"

namespace kiln::dap {

using Json = nlohmann::json;

class Server {
 public:
  explicit Server(Setup setup) : setup_(std::move(setup)) {}
  void serve();

 private:
  // From a request's arguments to the body of its response. A refusal is an InputError.
  using Handler = Json (Server::*)(const Json&);
  using Clock = std::chrono::steady_clock;

  // What the editor may ask for the children of: a value, or else a scope's variables or rows.
  struct Node {
    debugger::Scope scope;
    std::optional<debugger::Value> value = {};
    std::string expression = {};
    std::vector<debugger::Child> variables = {};
    debugger::Rows rows = {};
  };
  struct StackFrame {
    debugger::Scope scope;
    std::string locals_title = "Locals";
  };

  // server.cpp
  static Handler handler_for(const std::string& command);
  void answer(const Json& request);
  void send(Json message);
  void send_event(std::string_view name, Json body = Json::object());
  void send_output(std::string_view text, std::string_view category = "console");
  bool take_interrupt();
  debugger::Debugger& debugged();
  emu::CoreId core_of(const Json& arguments);
  Json initialize(const Json& arguments);
  Json launch(const Json& arguments);
  Json disconnect(const Json& arguments);
  Json terminate(const Json& arguments);

  // motion.cpp
  Json move(std::function<debugger::Halt()> motion, std::string reason);
  void report(const debugger::Halt& halt, const std::string& reason);
  void report_end(emu::Stop stop);
  void send_stopped(Json body);
  Json step(const Json& arguments, debugger::Stride stride, bool backwards);
  Json configuration_done(const Json& arguments);
  Json resume(const Json& arguments);
  Json reverse_resume(const Json& arguments);
  Json next(const Json& arguments);
  Json step_in(const Json& arguments);
  Json step_out(const Json& arguments);
  Json step_back(const Json& arguments);
  Json pause(const Json& arguments);
  Json exception_info(const Json& arguments);

  // breakpoints.cpp
  template <class Make>
  Json replace_breakpoints(const std::string& group, const Json& wanted, const Make& make);
  debugger::Breakpoint placed(const debugger::Location& location, Json& answer);
  Json set_breakpoints(const Json& arguments);
  Json set_function_breakpoints(const Json& arguments);
  Json set_instruction_breakpoints(const Json& arguments);
  Json set_exception_breakpoints(const Json& arguments);
  Json data_breakpoint_info(const Json& arguments);
  Json set_data_breakpoints(const Json& arguments);

  // stack.cpp
  Json frame_json(const debugger::Frame& frame, StackFrame meaning);
  const StackFrame& frame_of(const Json& arguments);
  debugger::Scope scope_of(const Json& arguments);
  Json threads(const Json& arguments);
  Json stack_trace(const Json& arguments);
  Json scopes(const Json& arguments);

  // variables.cpp
  size_t add_node(Node node);
  Node& node_of(const Json& arguments);
  static std::string child_expression(const Node& node, const std::string& name);
  static debugger::Value named_child(const Node& node, const std::string& name);
  Json variable_json(const debugger::Child& child, const debugger::Scope& scope,
                     const std::string& expression, const Json& arguments);
  Json run_command(const std::string& line, const debugger::Scope& scope);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json set_variable(const Json& arguments);
  Json completions(const Json& arguments);

  // memory.cpp
  std::string reference_to(uint64_t address, emu::CoreId core);
  std::pair<uint64_t, emu::CoreId> place_of(const Json& arguments, const char* key);
  Json read_memory(const Json& arguments);
  Json write_memory(const Json& arguments);
  Json disassemble(const Json& arguments);

  Setup setup_;
  Link link_;
  std::unique_ptr<debugger::Target> target_;
  std::unique_ptr<debugger::Debugger> debugger_;
  std::unique_ptr<debugger::Monitor> monitor_;
  int64_t sequence_ = 0;
  unsigned first_line_ = 1;  // as the editor counts
  unsigned first_column_ = 1;
  bool is_leaving_ = false;
  std::function<void()> after_response_;
  std::deque<Json> backlog_;  // requests that came while the machine ran
  Clock::time_point next_poll_;

  bool stops_on_entry_ = false;
  bool only_runs_ = false;
  bool has_begun_ = false;
  std::optional<int> exit_status_;  // while the machine stands at the end of its run
  debugger::Halt halt_;
  std::string command_output_;

  std::map<std::string, std::vector<int>> breakpoint_groups_;  // by source file, or by kind
  std::vector<debugger::Breakpoint> offered_watches_;
  // The editor knows these by position plus 1, until the machine moves.
  std::vector<StackFrame> frames_;
  std::deque<Node> nodes_;
};

Json source_json(const std::string& file);

}  // namespace kiln::dap
