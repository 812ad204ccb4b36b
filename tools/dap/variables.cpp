// Values as trees, expressions, and the prompt's commands in the editor's console.
#include <fmt/core.h>

#include "isa/support/parse_whole.h"
#include "tools/dap/server.h"
#include "tools/debugger/expression.h"
#include "tools/debugger/format.h"
#include "tools/debugger/operators.h"

namespace kiln::dap {

using debugger::Child;
using debugger::Value;

namespace {

// For an editor that does not ask page by page.
constexpr uint64_t kMaxChildren = 4096;

// Responses about one value name its text differently.
Json with_text_as(Json variable, const char* key) {
  Json text = variable["value"];
  for (const char* other : {"name", "value", "evaluateName"}) variable.erase(other);
  variable[key] = std::move(text);
  return variable;
}

}  // namespace

size_t Server::add_node(Node node) {
  nodes_.push_back(std::move(node));
  return nodes_.size();
}

Server::Node& Server::node_of(const Json& arguments) {
  const size_t index = arguments.at("variablesReference").get<size_t>() - 1;
  if (index >= nodes_.size()) throw InputError("That variable is from an earlier stop.");
  return nodes_[index];
}

std::string Server::child_expression(const Node& node, const std::string& name) {
  if (!node.value) return name;
  if (name == "*") return fmt::format("(*{})", node.expression);
  if (name.starts_with('<')) return node.expression;  // a base class
  if (!name.starts_with('[')) return node.expression + "." + name;
  const bool is_buffer = node.value->form == Value::Form::tile && node.value->tile->count > 1;
  const bool is_row = shown_shape(*node.value).size() > 1 && !is_buffer;
  return node.expression + (is_row ? name.substr(0, name.size() - 1) + ", :]" : name);
}

Value Server::named_child(const Node& node, const std::string& name) {
  std::vector<Child> candidates = node.variables;
  if (node.value && has_numbered_children(*node.value)) {
    const auto index = parse_unsigned(name.size() > 2 ? name.substr(1, name.size() - 2) : "");
    if (index && *index < child_count(*node.value))
      candidates = {child_of(*node.value, *index, node.scope)};
  } else if (node.value) {
    for (uint64_t i = 0; i < child_count(*node.value); ++i)
      candidates.push_back(child_of(*node.value, i, node.scope));
  }
  const auto found = std::ranges::find(candidates, name, &Child::name);
  if (found == candidates.end())
    throw InputError(fmt::format("There is no variable {} here.", name));
  if (!found->value) throw InputError(found->error);
  return *found->value;
}

Json Server::variable_json(const Child& child, const debugger::Scope& scope,
                           const std::string& expression, const Json& arguments) {
  const bool is_hex = arguments.value("format", Json::object()).value("hex", false);
  Json json = {{"name", child.name},
               {"value", summarise(child, scope, is_hex ? 'x' : '\0')},
               {"evaluateName", expression},
               {"variablesReference", 0}};
  if (!child.value) return json;
  const Value& value = *child.value;
  json["type"] = type_name(value);
  if (const uint64_t count = child_count(value); count > 0) {
    json["variablesReference"] = add_node({scope, value, expression});
    if (has_numbered_children(value))
      json["indexedVariables"] = std::min<uint64_t>(count, INT32_MAX);
  }
  if (value.address || value.storage.address || value.has_elements() ||
      value.form == Value::Form::pointer)
    json["memoryReference"] = reference_to(extent_of(value).address, scope.core);
  return json;
}

Json Server::variables(const Json& arguments) {
  const Node& node = node_of(arguments);
  const bool is_numbered = node.value && has_numbered_children(*node.value);
  const uint64_t total =
      node.value ? child_count(*node.value) : node.variables.size() + node.rows.size();
  const uint64_t first = std::min(arguments.value("start", uint64_t{0}), total);
  const uint64_t asked = arguments.value("count", uint64_t{0});
  const uint64_t wanted = asked == 0 ? total - first : std::min(asked, total - first);
  Json all = Json::array();
  if (arguments.value("filter", "") == (is_numbered ? "named" : "indexed"))
    return {{"variables", all}};
  for (uint64_t i = first; i < first + std::min(wanted, kMaxChildren); ++i) {
    if (!node.rows.empty()) {
      const debugger::Row& row = node.rows[i];
      const size_t details =
          row.details.empty() ? 0 : add_node({.scope = node.scope, .rows = row.details});
      all.push_back({{"name", row.name}, {"value", row.text}, {"variablesReference", details}});
      continue;
    }
    const Child child = node.value ? child_of(*node.value, i, node.scope) : node.variables[i];
    all.push_back(variable_json(child, node.scope, child_expression(node, child.name), arguments));
  }
  if (wanted > kMaxChildren) {
    const std::string rest = fmt::format("{} more; evaluate a slice", wanted - kMaxChildren);
    all.push_back({{"name", "..."}, {"value", rest}, {"variablesReference", 0}});
  }
  return {{"variables", std::move(all)}};
}

// A command may move the machine, which the editor must then hear of.
Json Server::run_command(const std::string& line, const debugger::Scope& scope) {
  const emu::Moment before = debugged().history().now();
  if (debugged().look().core(scope.core).used) {
    debugged().selected = scope.core;
    monitor_->execute(fmt::format("frame {}", scope.frame_index()));
  }
  command_output_.clear();
  monitor_->execute(line);
  const emu::Moment after = debugged().history().now();
  if (after.tick != before.tick || after.end_of_cycle != before.end_of_cycle)
    after_response_ = [this] { report({debugged().history().state()}, "step"); };
  if (command_output_.ends_with('\n')) command_output_.pop_back();
  return {{"result", command_output_}, {"variablesReference", 0}};
}

// In the editor's console, a line that is no expression may be a command.
Json Server::evaluate(const Json& arguments) {
  const std::string text = arguments.at("expression");
  const debugger::Scope scope = scope_of(arguments);
  const bool is_console = arguments.value("context", "repl") == "repl";
  try {
    const Value value =
        is_console ? evaluate_or_assign(text, scope) : debugger::evaluate(text, scope);
    return with_text_as(variable_json({text, value}, scope, "(" + text + ")", arguments), "result");
  } catch (const InputError&) {
    if (!is_console || !monitor_->is_command(text)) throw;
  }
  return run_command(text, scope);
}

Json Server::set_variable(const Json& arguments) {
  Node& node = node_of(arguments);
  const std::string name = arguments.at("name");
  const Value source = debugger::evaluate(arguments.at("value").get<std::string>(), node.scope);
  Value place = named_child(node, name);
  place.bits = assign(place, source, node.scope).bits;
  for (Child& variable : node.variables) {
    if (variable.name == name) variable.value = place;
  }
  return with_text_as(variable_json({name, place}, node.scope, name, arguments), "value");
}

Json Server::completions(const Json& arguments) {
  debugged();  // refuses before a launch
  const std::string text = arguments.at("text");
  Json targets = Json::array();
  for (const std::string& word :
       monitor_->complete(text.substr(0, arguments.at("column").get<size_t>() - first_column_)))
    targets.push_back({{"label", word}});
  return {{"targets", std::move(targets)}};
}

}  // namespace kiln::dap
