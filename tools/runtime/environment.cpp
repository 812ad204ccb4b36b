#include "tools/runtime/environment.h"

#include <cstdlib>

#include "isa/support/text.h"
#include "tools/host/option_table.h"

namespace kiln::runtime {

host::Options options_from_environment() {
  using host::Option;
  host::Options options;
  for (const Option& option : host::option_table()) {
    const std::string variable = option.variable();
    const char* text = option.has(Option::kVariable) ? std::getenv(variable.c_str()) : nullptr;
    if (text == nullptr || *text == 0) continue;
    if (!option.is<Option::List>()) {
      option.set(options, text, variable);
      continue;
    }
    for (const std::string_view item : split(text, ',')) option.set(options, trim(item), variable);
  }
  return options;
}

}  // namespace kiln::runtime
