#include "emu/chip/lacks.h"

#include <fmt/core.h>

#include <algorithm>

#include "isa/table/encoding.h"

namespace kiln::emu {

using isa::Feature;

bool Lacks::set(std::string_view key, const std::optional<std::string>& advice) {
  if (set_named(key, Type::none, advice)) return true;
  const size_t dot = key.rfind('.');
  if (dot == std::string_view::npos) return false;
  const Type type = parse_name<Type>(key.substr(dot + 1)).value_or(Type::none);
  if (type == Type::none) return false;
  if (key.substr(0, dot) != "type") return set_named(key.substr(0, dot), type, advice);
  set(Subject{.type = type}, advice);
  return true;
}

// A name may be both a feature and a mnemonic.
bool Lacks::set_named(std::string_view name, Type type, const std::optional<std::string>& advice) {
  const auto* spelling = std::ranges::find(isa::kFeatureNames, name);
  const bool is_feature = !name.empty() && spelling != std::end(isa::kFeatureNames);
  if (is_feature) {
    const auto feature = static_cast<Feature>(spelling - std::begin(isa::kFeatureNames));
    if (type == Type::none) {
      features_[index_of(feature)] = advice;
    } else {
      set(Subject{.feature = feature, .type = type}, advice);
    }
  }
  const isa::Op* op = isa::find_op(name);
  if (op != nullptr) set(Subject{.row = isa::Row{op->row}, .type = type}, advice);
  return is_feature || op != nullptr;
}

void Lacks::set(const Subject& subject, const std::optional<std::string>& advice) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.subject == subject; });
  if (advice) entries_.push_back({subject, *advice});
}

std::vector<std::string> Lacks::all_keys() {
  std::vector<std::string> keys(std::begin(isa::kFeatureNames) + 1, std::end(isa::kFeatureNames));
  for (const isa::Op& op : isa::all_ops()) keys.emplace_back(op.mnemonic);
  for (const std::string_view type : names_of<Type>()) keys.push_back(fmt::format("type.{}", type));
  return keys;
}

const std::string* Lacks::find(const Subject& subject) const {
  const auto found = std::ranges::find(entries_, subject, &Entry::subject);
  return found == entries_.end() ? nullptr : &found->advice;
}

const std::string* Lacks::find(Type type) const { return find(Subject{.type = type}); }

const std::string* Lacks::find(isa::Row row, Type type) const {
  return find(Subject{.row = row, .type = type});
}

const std::string* Lacks::find(const isa::Instruction& instruction) const {
  const Feature feature = instruction.op->feature;
  const isa::Row row{instruction.op->row};
  if (const std::string* advice = find(feature)) return advice;
  if (const std::string* advice = find(row, Type::none)) return advice;
  for (const Type type : instruction.types) {
    if (type == Type::none) continue;
    const std::string* of_feature =
        feature == Feature::none ? nullptr : find(Subject{.feature = feature, .type = type});
    for (const std::string* advice : {of_feature, find(row, type), find(type)}) {
      if (advice != nullptr) return advice;
    }
  }
  return nullptr;
}

}  // namespace kiln::emu
