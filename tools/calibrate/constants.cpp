#include "tools/calibrate/constants.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "emu/chip/built_in.h"
#include "emu/chip/profile.h"
#include "isa/support/files.h"
#include "isa/support/text.h"

namespace kiln::calibrate {
namespace {

// One marked entry under [timing]: a number, or a list of them.
struct Entry {
  std::string path;  // from "timing"
  bool is_list = false;
  std::vector<double> values;
};

// Null unless the entry is marked as free to move.
const toml::node* free_value(const toml::node& entry) {
  const toml::table* marked = entry.as_table();
  if (marked == nullptr) return nullptr;
  return marked->contains("fitted") ? marked->get("fitted") : marked->get("assumed");
}

void find_entries(const toml::table& section, const std::string& prefix, const toml::table& own,
                  std::vector<Entry>& found) {
  for (const auto& [key, node] : section) {
    const std::string path = fmt::format("{}.{}", prefix, key.str());
    if (node.is_table() && !node.as_table()->is_inline()) {
      find_entries(*node.as_table(), path, own, found);
      continue;
    }
    const toml::node* replaced = own.at_path(path).node();
    const toml::node* value = free_value(replaced != nullptr ? *replaced : node);
    if (value == nullptr) continue;
    Entry& entry = found.emplace_back(Entry{path, value->is_array(), {}});
    if (!entry.is_list) {
      entry.values.push_back(value->value_or(0.0));
      continue;
    }
    for (const toml::node& item : *value->as_array()) entry.values.push_back(item.value_or(0.0));
  }
}

void mark_fitted(toml::table& profile, const Entry& entry) {
  const std::vector<std::string_view> parts = split(entry.path, '.');
  toml::table* section = &profile;
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    section = section->emplace<toml::table>(parts[i]).first->second.as_table();
  }
  toml::array list;
  for (const double value : entry.values) list.push_back(value);
  toml::table marked = entry.is_list ? toml::table{{"fitted", std::move(list)}}
                                     : toml::table{{"fitted", entry.values.front()}};
  marked.is_inline(true);
  section->insert_or_assign(parts.back(), std::move(marked));
}

}  // namespace

struct FreeConstants::Tables {
  toml::table own;
  std::vector<Entry> entries;
};

FreeConstants::FreeConstants(const std::string& chip) : tables_(std::make_unique<Tables>()) {
  const std::string family = emu::load_profile(chip)->family;
  tables_->own = lower_case(chip) == family ? toml::table{{"version", 1}, {"extends", family}}
                                            : toml::parse(read_text_file(chip));
  const toml::table base = toml::parse(emu::built_in_profile_text(family));
  find_entries(*base["timing"].as_table(), "timing", tables_->own, tables_->entries);
  for (const Entry& entry : tables_->entries) {
    const std::string name = entry.path.substr(entry.path.find('.') + 1);
    for (size_t i = 0; i < entry.values.size(); ++i) {
      const double value = entry.values[i];
      if (value <= 0) continue;
      // Nothing that takes a cycle can take less.
      const bool may_be_a_fraction = value < 1 || name.ends_with("_per_s");
      constants_.push_back({entry.is_list ? fmt::format("{}[{}]", name, i) : name, value,
                            may_be_a_fraction ? 0.01 : 1});
    }
  }
}

FreeConstants::~FreeConstants() = default;

std::string FreeConstants::profile_with(const std::vector<double>& values) const {
  toml::table profile = tables_->own;
  auto next = values.begin();
  for (const Entry& entry : tables_->entries) {
    Entry changed = entry;
    for (double& value : changed.values) {
      if (value > 0) value = *next++;
    }
    if (changed.values != entry.values) mark_fitted(profile, changed);
  }
  std::ostringstream text;
  text << toml::toml_formatter(profile, toml::format_flags::relaxed_float_precision) << '\n';
  return text.str();
}

}  // namespace kiln::calibrate
