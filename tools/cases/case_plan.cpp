#include "tools/cases/case_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "isa/support/text.h"
#include "tools/cases/launches.h"
#include "tools/host/option_table.h"
#include "tools/report/json.h"
#include "tools/run/arguments.h"
#include "tools/run/session.h"

namespace kiln::cases {
namespace {

constexpr size_t kQuotedOutputBytes = 2000;

tensor::Tolerance tolerance_of(Environment& environment, const Item& argument, Type type,
                               const run::RunOptions& options) {
  if (options.rtol || options.atol)
    return tensor::choose_tolerance(type, options.rtol, options.atol);
  const Item& holder =
      argument.has("rtol") || argument.has("atol") ? argument : environment.settings();
  const auto given = [&](std::string_view key) {
    return holder.has(key) ? std::optional(environment.number(holder.need(key))) : std::nullopt;
  };
  return holder.blame([&] { return tensor::choose_tolerance(type, given("rtol"), given("atol")); });
}

run::BufferPlan plan_buffer(const std::shared_ptr<Environment>& environment, size_t argument,
                            unsigned device, const run::RunOptions& options) {
  const CaseArgument& source = environment->arguments()[argument];
  const Item& item = *source.item;
  run::BufferPlan buffer{source.name, argument, device, environment->spec(argument)};
  if (environment->devices() > 1) buffer.name = fmt::format("dev{}.{}", device, source.name);
  if (item.has("init") || item.has("file") || item.has("in_gm")) {
    buffer.fill = [=](run::Session& session, std::span<std::byte> content) {
      environment->bind(session, false);
      environment->fill(argument, device, content);
    };
  }
  if (item.has("expect") || item.has("expect_file")) {
    buffer.tolerance = tolerance_of(*environment, item, buffer.spec.type, options);
    buffer.golden = [=](run::Session& session) {
      environment->bind(session, true);
      return environment->golden(argument, device);
    };
  }
  return buffer;
}

void check_output(Environment& environment, const run::Session& session,
                  std::vector<std::string>& failures) {
  const std::string printed = valid_utf8(session.printed());
  const auto differs = [&](const Item& item, std::string_view how) {
    if (session.printed_too_much()) {
      item.fail(
          fmt::format("the kernel prints more than the limit of {} bytes that are kept for a case "
                      "to check; print less",
                      run::Session::kMaxPrintedBytes));
    }
    failures.push_back(fmt::format("{}: error: mismatch: the output should {} {}, but is {}",
                                   item.place(), how, report::json_string(environment.text(item)),
                                   report::json_string(printed.substr(0, kQuotedOutputBytes))));
  };
  const Item* whole = environment.settings().find("output");
  if (whole != nullptr && environment.text(*whole) != printed) differs(*whole, "be");
  for (const Item& part : environment.settings().each("output_contains")) {
    if (printed.find(environment.text(part)) == std::string::npos) differs(part, "contain");
  }
}

void check_assertions(Environment& environment, std::vector<std::string>& failures) {
  for (const Item& assertion : environment.settings().each("assert")) {
    for (unsigned device = 0; device < environment.devices(); ++device) {
      const Value value = environment.value(assertion, {device});
      const auto numbers = assertion.blame([&] { return value.numbers(); });
      const auto wrong =
          std::ranges::find_if(numbers, [](double x) { return x == 0 || std::isnan(x); });
      if (wrong == numbers.end()) continue;
      const auto index = static_cast<uint64_t>(wrong - numbers.begin());
      failures.push_back(
          fmt::format("{}: error: mismatch: `{}` is false{}{}{}", assertion.place(), assertion.text,
                      value.rank() > 0 ? " at " + tensor::format_index(value.shape(), index) : "",
                      environment.devices() > 1 ? fmt::format(" on device {}", device) : "",
                      environment.sides_of(assertion, {device})));
    }
  }
}

// A case's lists add to the command line's. Its other values count only where that has none.
void take_option(Environment& environment, const host::Option& option, run::RunOptions& options) {
  using host::Option;
  const Item& settings = environment.settings();
  const Item* item = settings.find(option.name);
  if (item == nullptr || (!option.is<Option::List>() && !option.get(options).empty())) return;
  std::vector<std::string> texts;
  if (option.is<Option::List>()) {
    texts = environment.texts(settings.each(option.name));
  } else if (option.is<Option::Text>()) {
    texts = {environment.text(*item)};
  } else if (option.is<Option::Switch>()) {
    texts = {environment.is_set(settings, option.name) ? "1" : "0"};
  } else if (option.is<Option::Count>()) {
    texts = {std::to_string(environment.size(*item))};
  } else {
    texts = {fmt::format("{}", environment.number(*item))};
  }
  for (std::string& text : texts) {
    if (option.has(Option::kInputPath)) text = environment.run().resolve(text);
    item->blame([&] { option.set(options, text, "it"); });
  }
}

run::Plan plan_chosen_run(const run::RunOptions& options, OperatorCache& operators) {
  if (!options.arguments.empty()) {
    throw InputError(fmt::format(
        "{} gives its own arguments; drop --arg, or run the kernel's file instead", options.path));
  }
  const std::vector<CaseRun> runs = unfold_case(read_case(options.path), options);
  auto chosen = std::ranges::find(runs, options.case_label, &CaseRun::label);
  const auto matches = [&](const CaseRun& run) { return run.matches(options.case_label); };
  const auto candidates = chosen != runs.end() ? 1 : std::ranges::count_if(runs, matches);
  if (chosen == runs.end()) chosen = std::ranges::find_if(runs, matches);
  if (chosen == runs.end()) {
    throw InputError(fmt::format("{} has no run '{}'; `kiln test --list {}` names them",
                                 options.path, options.case_label,
                                 host::shell_quote(options.path)));
  }
  const auto environment = std::make_shared<Environment>(*chosen);
  run::Plan plan = plan_case_machine(*environment, options);
  host::ProgramCache programs;
  plan_case_work(plan, environment, options, programs, &operators);
  if (candidates > 1) {
    plan.notes.push_back(fmt::format("running {}, the first of {}; --case chooses another",
                                     chosen->label, candidates));
  }
  if (options.timing_only) plan.notes.emplace_back("--timing-only skips goldens and assertions");
  return plan;
}

}  // namespace

run::Plan plan_case_machine(Environment& environment, const run::RunOptions& options) {
  host::settings_of(options);  // so that a bad option is not blamed on the case
  const Item& settings = environment.settings();
  run::RunOptions merged = options;
  merged.chip = environment.run().chip;
  merged.no_check |= !environment.is_set(settings, "check", true);
  const host::Option& budget = host::option_named("max_cycles");
  for (const host::Option& option : host::option_table()) {
    if (option.has(host::Option::kCaseKey) && &option != &budget) {
      take_option(environment, option, merged);
    }
  }
  run::Plan plan(settings.blame([&] { return host::settings_of(merged); }));
  environment.set_machine(plan.chip->family, plan.options.devices);
  take_option(environment, budget, merged);  // last, as it may depend on the machine
  plan.options.max_cycles = merged.max_cycles.value_or(plan.options.max_cycles);
  return plan;
}

void plan_case_work(run::Plan& plan, const std::shared_ptr<Environment>& environment,
                    const run::RunOptions& options, host::ProgramCache& programs,
                    OperatorCache* operators) {
  for (unsigned device = 0; device < plan.options.devices; ++device) {
    for (size_t i = 0; i < environment->arguments().size(); ++i) {
      if (environment->arguments()[i].kind != CaseArgument::Kind::buffer) continue;
      plan.buffers.push_back(plan_buffer(environment, i, device, options));
    }
  }
  if (environment->settings().has("operator")) {
    OperatorCache own;
    plan_operator_case(plan, std::exchange(plan.buffers, {}), environment, options,
                       operators != nullptr ? *operators : own);
  } else {
    plan.stages = plan_stages(environment, options, plan, programs);
  }
  plan.checks = [environment, earlier = plan.checks,
                 values = !options.timing_only](run::Session& session) {
    environment->bind(session, true);
    std::vector<std::string> failures = earlier ? earlier(session) : std::vector<std::string>();
    check_output(*environment, session, failures);
    if (values) check_assertions(*environment, failures);
    return failures;
  };
}

run::Plan make_plan(const run::RunOptions& options) {
  OperatorCache operators;
  return make_plan_with(options, operators);
}

run::Plan make_plan_with(const run::RunOptions& options, OperatorCache& operators) {
  std::error_code absent;
  if (std::filesystem::is_directory(options.path, absent))
    return plan_operator_folder(options, operators);
  refuse_operator_options(options);
  if (!lower_case(options.path).ends_with(".toml")) return run::plan_kernel(options);
  run::Plan plan = plan_chosen_run(options, operators);
  run::add_goldens(plan, options);
  return plan;
}

}  // namespace kiln::cases
