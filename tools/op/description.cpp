#include "tools/op/description.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/op/attributes.h"
#include "tools/op/types.h"

namespace kiln::op {
namespace {

using Row = std::vector<std::string>;

std::string aligned(const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("  {:{}}", row[i], widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

template <class T, class Name>
std::string distinct_names(const std::vector<T>& values, Name name, std::string_view last) {
  Row names;
  for (const T value : values) {
    if (std::ranges::count(names, name(value)) == 0) names.emplace_back(name(value));
  }
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{}{}{}", fmt::join(names.begin(), names.end() - 1, ", "), last, names.back());
}

std::string remarks_on(const Parameter& parameter, bool in_place) {
  Row remarks;
  if (parameter.use == Parameter::Use::optional) remarks.emplace_back("optional");
  if (parameter.use == Parameter::Use::list) remarks.emplace_back("list");
  if (in_place) remarks.emplace_back("in place");
  if (parameter.host_reads_values) remarks.emplace_back("the host reads its values");
  if (parameter.kernel_gives_shape) remarks.emplace_back("the kernel gives its shape");
  if (const std::string formats = formats_of(parameter, " or ");
      !formats.empty() && formats != "ND")
    remarks.push_back(formats);
  return fmt::to_string(fmt::join(remarks, "; "));
}

std::string section(const char* title, const std::vector<Row>& rows) {
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, aligned(rows));
}

std::string cell_of(const Parameter& parameter, size_t column) {
  if (!parameter.type_follows.empty()) return "as " + parameter.type_follows;
  if (parameter.free_types || parameter.types.empty()) return "any";
  std::string cell = type_name(parameter.types[std::min(column, parameter.types.size() - 1)]);
  const bool has_format = !parameter.free_formats && column < parameter.formats.size();
  if (has_format && parameter.formats[column] != C_FORMAT_ND) {
    cell += fmt::format(
        "/{}", is_nz(parameter.formats[column]) ? "NZ" : format_name(parameter.formats[column]));
  }
  return cell;
}

}  // namespace

std::string types_of(const Parameter& parameter, std::string_view last) {
  if (!parameter.type_follows.empty()) return "as " + parameter.type_follows;
  return distinct_names(parameter.types, type_name, last);
}

std::string formats_of(const Parameter& parameter, std::string_view last) {
  return distinct_names(parameter.formats, format_name, last);
}

size_t combination_count(const Configuration& configuration) {
  size_t count = 1;
  for (const auto* side : {&configuration.inputs, &configuration.outputs}) {
    for (const Parameter& parameter : *side) {
      if (!parameter.free_types) count = std::max(count, parameter.types.size());
      if (!parameter.free_formats) count = std::max(count, parameter.formats.size());
    }
  }
  return count;
}

std::string describe_combinations(const Configuration& configuration) {
  constexpr size_t kColumnsAtOnce = 12;
  const size_t count = combination_count(configuration);
  std::string text;
  for (size_t first = 0; first < count; first += kColumnsAtOnce) {
    std::vector<Row> rows;
    for (const auto* side : {&configuration.inputs, &configuration.outputs}) {
      for (const Parameter& parameter : *side) {
        Row& row = rows.emplace_back(Row{parameter.name});
        for (size_t column = first; column < std::min(count, first + kColumnsAtOnce); ++column) {
          row.push_back(cell_of(parameter, column));
        }
      }
    }
    text += (first > 0 ? "\n" : "") + aligned(rows);
  }
  return text;
}

std::string describe(const Definition& definition, const Configuration& configuration) {
  std::vector<Row> inputs;
  for (const Parameter& input : configuration.inputs) {
    inputs.push_back({input.name, types_of(input, ", "), remarks_on(input, false)});
  }
  std::vector<Row> outputs;
  for (const Parameter& output : configuration.outputs) {
    const bool in_place =
        std::ranges::count(configuration.inputs, output.name, &Parameter::name) > 0;
    outputs.push_back({output.name, types_of(output, ", "), remarks_on(output, in_place)});
  }
  std::vector<Row> attributes;
  for (const Attribute& attribute : definition.attributes) {
    attributes.push_back(
        {attribute.name, kind_name(attribute),
         must_be_given(attribute) ? "required" : "default " + value_text(attribute)});
  }
  Row socs;
  for (const Configuration& each : definition.configurations) socs.push_back(each.soc);
  std::string text = fmt::format("{}, for {}\n", definition.type, fmt::join(socs, ", "));
  text +=
      section("inputs", inputs) + section("outputs", outputs) + section("attributes", attributes);
  if (combination_count(configuration) > 1) {
    text += "\ntypes that go together, in columns\n" + describe_combinations(configuration);
  }
  return text;
}

}  // namespace kiln::op
