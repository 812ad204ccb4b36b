// Variables, their types, and registers.
#include "tools/console/console.h"
#include "tools/debugger/format.h"
#include "tools/debugger/names.h"
#include "tools/debugger/value_tree.h"
#include "tools/debugger/variables.h"

namespace kiln::debugger {
namespace {

template <bool kParameters>
void list_variables(Console& console, std::string_view) {
  const Scope scope = console.scope();
  frame_of(scope);  // refuses a core that has not started
  if (console.look().has_returned(scope.core))
    throw InputError("This core has returned, so it has no frame; \"reverse-step\" goes back.");
  if (!show_variables(console, scope, kParameters, ""))
    console.say("No {}.", kParameters ? "arguments" : "locals");
}

// A variable has its declared type, where its value has that of what it stands for.
const linker::DataType* declared_type(Console& console, std::string_view name) {
  for (const linker::Variable& variable : locals_of(console.scope())) {
    if (variable.name == name) return variable.type;
  }
  return nullptr;
}

void what_is(Console& console, std::string_view text) {
  const linker::DataType* declared = declared_type(console, text);
  console.say("type = {}",
              declared != nullptr ? type_name(*declared) : type_name(console.evaluate(text)));
}

void print_type(Console& console, std::string_view text) {
  const linker::DataType* type = declared_type(console, text);
  if (type == nullptr) type = console.look().variables(console.scope().image()).type_named(text);
  if (type == nullptr) type = console.evaluate(text).data_type;
  if (type == nullptr) return what_is(console, text);
  const bool refers = type->kind == linker::DataType::Kind::pointer ||
                      type->kind == linker::DataType::Kind::reference;
  const auto& members = (refers ? type->element : type)->members;
  console.say("type = {}{}", type_name(*type), members.empty() ? "" : " {");
  for (const linker::DataType::Member& member : members) {
    console.say("    {} {};  // at byte {}", type_name(*member.type),
                member.name.empty() ? "(base)" : member.name, member.offset);
  }
  if (!members.empty()) console.say("}}");
}

void show_registers(Console& console, std::string_view text) {
  std::vector<std::string> names;
  if (text.empty() || text == "float" || text == "special") {
    names = register_names(text.empty()      ? RegisterGroup::general
                           : text == "float" ? RegisterGroup::floating
                                             : RegisterGroup::special);
  } else {
    while (!text.empty()) {
      const std::string_view word = take_word(text);
      names.emplace_back(word.substr(word.starts_with('$') ? 1 : 0));
    }
  }
  for (const std::string& name : names) {
    const Value value = console.evaluate("$" + name);
    console.say("{:<18}{:<#20x}{}", name, value.bits, format_value(value, console.scope()));
  }
}

constexpr ConsoleCommand kVariableCommands[] = {
    {"info-locals", "", "The variables of this frame; in assembly, the names of .req.",
     list_variables<false>},
    {"info-args", "", "The parameters of this frame.", list_variables<true>},
    {"info-registers r all-registers", "[NAME ... | float | special]", "This core's registers.",
     show_registers},
    {"whatis", "EXPRESSION", "Name the type of an expression.", what_is},
    {"ptype", "EXPRESSION | TYPE", "Show a type with its members.", print_type},
};

}  // namespace

CommandGroup variable_commands() { return kVariableCommands; }

bool show_variables(Console& console, const Scope& scope, bool parameters,
                    std::string_view indent) {
  const std::vector<Child> variables =
      variables_in(parameters ? VariableGroup::parameters : VariableGroup::locals, scope);
  for (const Child& variable : variables)
    console.say("{}{} = {}", indent, variable.name, summarise(variable, scope));
  return !variables.empty();
}

}  // namespace kiln::debugger
