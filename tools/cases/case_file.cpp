#include "tools/cases/case_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/host/option_table.h"

namespace kiln::cases {
namespace {

std::string setting_keys() {
  std::string keys =
      "description kernel entry blocks cores chips defines include_dirs check seeds data_seed rtol "
      "atol params let sweep status error output output_contains assert arg finding launch task "
      "operator attrs";
  for (const host::Option& option : host::option_table()) {
    if (option.has(host::Option::kCaseKey)) keys += fmt::format(" {}", option.name);
  }
  return keys;
}

const std::string kLaunchKeys = "name kernel entry blocks cores defines args device count";

void check_keys(const Item& settings) {
  for (const Item& argument : settings.each("arg")) {
    argument.allow_keys(
        "name type value shape bytes layout c0 init file expect expect_file rtol atol where fields "
        "in_gm struct list format");
  }
  for (const Item& argument : settings.each("arg")) {
    if (!settings.has("operator") && (argument.has("list") || argument.has("format"))) {
      argument.fail("'list' and 'format' are for a case that names an `operator`");
    }
  }
  if (settings.has("attrs")) std::ignore = settings.need("operator");
  for (const Item& finding : settings.each("finding")) {
    finding.allow_keys("kind lines severity message optional when");
  }
  for (const Item& task : settings.each("task")) task.allow_keys(kLaunchKeys + " after");
  for (const Item& launch : settings.each("launch")) {
    launch.allow_keys(kLaunchKeys + " write");
    for (const Item& write : launch.each("write")) write.allow_keys("arg value at");
  }
  for (const char* key : {"params", "let"}) {
    if (const Item* table = settings.find(key)) table->require_table();
  }
}

Item overlaid(Item table, const Item& changes) {
  for (const Item& member : changes.items) table.set(member);
  return table;
}

// A key replaces those that say the same thing in another way.
Item overlaid_argument(Item argument, const Item& changes) {
  constexpr std::pair<std::string_view, std::string_view> kRivals[] = {{"init", "file"},
                                                                       {"expect", "expect_file"},
                                                                       {"fields", "struct"},
                                                                       {"bytes", "type"},
                                                                       {"bytes", "shape"}};
  std::erase_if(argument.items, [&](const Item& member) {
    return std::ranges::any_of(kRivals, [&](const auto& keys) {
      return (member.key == keys.first && changes.has(keys.second)) ||
             (member.key == keys.second && changes.has(keys.first));
    });
  });
  return overlaid(std::move(argument), changes);
}

Item merged_arguments(const Item& base, const Item& variant) {
  Item list = *variant.find("arg");
  list.kind = Item::Kind::list;
  list.items.assign(base.each("arg").begin(), base.each("arg").end());
  for (const Item& change : variant.each("arg")) {
    const Item* name = change.find("name");
    const auto same = std::ranges::find_if(list.items, [name](const Item& argument) {
      return name != nullptr && argument.has("name") && argument.find("name")->text == name->text;
    });
    if (same == list.items.end()) {
      list.items.push_back(change);
    } else {
      *same = overlaid_argument(*same, change);
    }
  }
  return list;
}

Item with_variant(const Item& base, const Item& variant) {
  Item settings = overlaid(base, variant);
  settings.line = variant.line;
  for (const char* key : {"params", "let", "attrs"}) {
    if (base.has(key) && variant.has(key))
      settings.set(overlaid(base.need(key), variant.need(key)));
  }
  if (variant.has("arg")) settings.set(merged_arguments(base, variant));
  return settings;
}

// Each is a table of params.
std::vector<Item> sweep_points(const Item& settings) {
  const Item* sweep = settings.find("sweep");
  if (sweep == nullptr) return {Item{}};
  std::vector<Item> points(1);
  if (sweep->kind == Item::Kind::list) {
    points = sweep->items;
    for (const Item& point : points) point.require_table();
  } else {
    sweep->require_table();
    for (const Item& axis : sweep->items) {
      const std::span<const Item> values = sweep->each(axis.key);
      if (points.size() * values.size() > kMaxRuns) {
        axis.fail(fmt::format("the sweep has over {} points; split the case", kMaxRuns));
      }
      std::vector<Item> wider;
      for (const Item& point : points) {
        for (const Item& value : values) wider.emplace_back(point).set(value);
      }
      points = std::move(wider);
    }
  }
  if (points.empty()) sweep->fail("it is empty, so nothing would run");
  return points;
}

std::string text_of(const Item& value) {
  std::string text = value.text;
  for (const Item& part : value.items) text += (text.empty() ? "" : "x") + text_of(part);
  return text;
}

void apply_params(CaseRun& run, const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const size_t equals = assignment.find('=');
    const Item* old = run.params.find(assignment.substr(0, equals));
    if (equals == std::string::npos || old == nullptr) {
      std::string known;
      for (const Item& param : run.params.items) known += " " + param.key;
      throw InputError(fmt::format("--param {}: write NAME=VALUE for one of the params of {}:{}",
                                   assignment, run.path, known.empty() ? " it has none" : known));
    }
    Item param = *old;
    param.items.clear();
    param.text = assignment.substr(equals + 1);
    const char* end = param.text.data() + param.text.size();
    const auto parsed = std::from_chars(param.text.data(), end, param.number);
    param.kind =
        parsed.ec == std::errc{} && parsed.ptr == end ? Item::Kind::number : Item::Kind::text;
    run.params.set(param);
  }
}

void add_runs(std::vector<CaseRun>& runs, Item settings, const std::string& prefix,
              const run::RunOptions& options) {
  if (settings.has("launch") && settings.has("task")) {
    settings.need("task").fail("a case has launches or tasks, not both");
  }
  CaseRun run{*settings.file, "", std::make_shared<const Item>(std::move(settings)), {}, ""};
  const Item& merged = *run.settings;
  std::vector<std::string> chips;
  for (const Item& chip : merged.each("chips")) chips.push_back(chip.as_text());
  if (chips.empty() && merged.has("chips")) merged.need("chips").fail("name at least one chip");
  if (chips.empty()) chips = {host::kDefaultChip};
  if (!options.chip.empty()) chips = {options.chip};
  const std::vector<Item> points = sweep_points(merged);
  if (runs.size() + chips.size() * points.size() > kMaxRuns) {
    merged.fail(fmt::format("the case has over {} runs; split it", kMaxRuns));
  }
  for (const std::string& chip : chips) {
    const bool is_file = options.chip.empty() && chip.find_first_of("./") != std::string::npos;
    run.chip = is_file ? run.resolve(chip) : chip;
    for (const Item& point : points) {
      run.params = overlaid(merged.has("params") ? merged.need("params") : Item{}, point);
      apply_params(run, options.params);
      run.label = prefix + std::filesystem::path(chip).stem().string();
      const char* separator = "/";
      for (const Item& param : point.items) {
        run.label +=
            fmt::format("{}{}={}", separator, param.key, text_of(*run.params.find(param.key)));
        separator = ",";
      }
      // --param can make the points of a sweep alike.
      if (options.params.empty() || std::ranges::count(runs, run.label, &CaseRun::label) == 0) {
        runs.push_back(run);
      }
    }
  }
}

}  // namespace

std::string CaseRun::resolve(const std::string& relative) const {
  const std::string joined = std::filesystem::path(path).parent_path() / relative;
  return joined.empty() ? "." : joined;
}

bool CaseRun::matches(std::string_view wanted) const {
  const std::vector<std::string_view> parts = split(label, '/');
  return std::ranges::all_of(
      split(wanted, '/'), [&](std::string_view part) { return std::ranges::count(parts, part); });
}

Item read_case(const std::string& path) {
  return parse_document(read_text_file(path, kMaxCaseBytes), path);
}

std::vector<CaseRun> unfold_case(const Item& document, const run::RunOptions& options) {
  const Item* version = document.find("version");
  if (version != nullptr && version->text != std::to_string(kCaseVersion)) {
    version->fail(fmt::format("this Kiln reads cases of version {}", kCaseVersion));
  }
  document.allow_keys("version variant " + setting_keys());
  if (version == nullptr) document.fail(fmt::format("start with `version = {}`", kCaseVersion));
  check_keys(document);
  // Each run has a copy of the settings, which must not hold every variant.
  Item base = document;
  std::erase_if(base.items, [](const Item& member) { return member.key == "variant"; });
  std::vector<CaseRun> runs;
  std::set<std::string> names;
  for (const Item& variant : document.each("variant")) {
    variant.allow_keys("name " + setting_keys());
    check_keys(variant);
    const std::string& name = variant.need("name").as_text();
    if (!names.insert(name).second) variant.fail(fmt::format("two are named '{}'", name));
    add_runs(runs, with_variant(base, variant), name + "/", options);
  }
  if (runs.empty()) add_runs(runs, document, "", options);
  return runs;
}

}  // namespace kiln::cases
