// Each request replaces all the breakpoints of one file, or of one kind.
#include "tools/debugger/breakpoints.h"

#include <fmt/core.h>

#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/dap/server.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/printing.h"

namespace kiln::dap {

using debugger::Breakpoint;

namespace {

void add_conditions(Breakpoint& breakpoint, const Json& wanted, const debugger::Scope& scope) {
  // Some editors send null for what is not set.
  const auto text_of = [&](const char* key) {
    return wanted.value(key, Json()).is_string() ? wanted[key].get<std::string>() : "";
  };
  set_condition(breakpoint, trim(text_of("condition")), scope);
  if (!text_of("logMessage").empty())
    set_log(breakpoint, debugger::format_message, text_of("logMessage"), scope);
  const std::string hits = text_of("hitCondition");
  if (hits.empty()) return;
  const auto first =
      parse_unsigned(trim(std::string_view(hits).substr(hits.starts_with(">=") ? 2 : 0)));
  if (!first || *first == 0)
    throw InputError("A hit count is a number: that of the first hit to stop at.");
  breakpoint.ignore = *first - 1;
}

}  // namespace

// `make` gives the breakpoint for one entry, and may add to what is said of it.
template <class Make>
Json Server::replace_breakpoints(const std::string& group, const Json& wanted, const Make& make) {
  const debugger::Scope scope{debugged(), debugged().selected};
  std::vector<int>& numbers = breakpoint_groups_[group];
  for (const int number : std::exchange(numbers, {})) debugged().breakpoints.erase(number);
  Json answers = Json::array();
  for (const Json& entry : wanted) {
    Json answer = {{"verified", true}};
    try {
      Breakpoint breakpoint = make(entry, scope, answer);
      add_conditions(breakpoint, entry, scope);
      answer["id"] = numbers.emplace_back(debugged().add(std::move(breakpoint)));
    } catch (const InputError& error) {
      answer = {{"verified", false}, {"message", error.what()}};
    }
    answers.push_back(std::move(answer));
  }
  return {{"breakpoints", std::move(answers)}};
}

Breakpoint Server::placed(const debugger::Location& location, Json& answer) {
  if (location.source.line != 0) {
    answer["source"] = source_json(location.source.file);
    answer["line"] = location.source.line - 1 + first_line_;
  }
  return breakpoint_at(location, {debugged(), debugged().selected});
}

Json Server::set_breakpoints(const Json& arguments) {
  const Json& source = arguments.at("source");
  const std::string file = source.value("path", source.value("name", ""));
  const auto make = [&](const Json& entry, const debugger::Scope& scope, Json& answer) {
    const unsigned line = entry.at("line").get<unsigned>() + 1 - first_line_;
    return placed(locate_line(file, line, scope), answer);
  };
  return replace_breakpoints("file " + file, arguments.value("breakpoints", Json::array()), make);
}

Json Server::set_function_breakpoints(const Json& arguments) {
  const auto make = [&](const Json& entry, const debugger::Scope& scope, Json& answer) {
    return placed(parse_location(entry.at("name").get<std::string>(), scope), answer);
  };
  return replace_breakpoints("functions", arguments.at("breakpoints"), make);
}

Json Server::set_instruction_breakpoints(const Json& arguments) {
  const auto make = [&](const Json& entry, const debugger::Scope& scope, Json& answer) {
    return placed(locate_address(place_of(entry, "instructionReference").first, scope), answer);
  };
  return replace_breakpoints("instructions", arguments.at("breakpoints"), make);
}

Json Server::set_exception_breakpoints(const Json& arguments) {
  const Json& filters = arguments.at("filters");
  debugged().stops_on_findings =
      std::find(filters.begin(), filters.end(), "finding") != filters.end();
  return Json::object();
}

Json Server::data_breakpoint_info(const Json& arguments) {
  const std::string name = arguments.at("name");
  const bool is_child = arguments.value("variablesReference", 0) != 0;
  const Node node = is_child ? node_of(arguments) : Node{scope_of(arguments)};
  const std::string text = is_child ? child_expression(node, name) : name;
  try {
    const debugger::Value value =
        is_child ? named_child(node, name) : debugger::evaluate(name, node.scope);
    offered_watches_.push_back(watchpoint_on(value, text, Breakpoint::Kind::write, node.scope));
  } catch (const InputError& error) {
    return {{"dataId", nullptr}, {"description", error.what()}};
  }
  const bool is_memory = offered_watches_.back().watches_memory();
  return {{"dataId", std::to_string(offered_watches_.size() - 1)},
          {"description", text},
          {"accessTypes",
           is_memory ? Json::array({"read", "write", "readWrite"}) : Json::array({"write"})}};
}

Json Server::set_data_breakpoints(const Json& arguments) {
  const auto make = [&](const Json& entry, const debugger::Scope&, Json&) {
    const auto index = parse_unsigned(entry.at("dataId").get<std::string>());
    if (!index || *index >= offered_watches_.size())
      throw InputError("That data breakpoint is from another session.");
    Breakpoint watch = offered_watches_[*index];
    const std::string access = entry.value("accessType", "write");
    if (access == "write") return watch;
    if (!watch.watches_memory()) throw InputError("A register can be watched only for changes.");
    watch.kind = access == "read" ? Breakpoint::Kind::read : Breakpoint::Kind::access;
    return watch;
  };
  return replace_breakpoints("data", arguments.at("breakpoints"), make);
}

}  // namespace kiln::dap
