#include "tools/cases/case_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tools/cases/launches.h"
#include "tools/report/json.h"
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

void check_output(Environment& environment, const std::string& printed,
                  std::vector<std::string>& failures) {
  const auto differs = [&](const Item& item, std::string_view how) {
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

}  // namespace

run::Plan plan_case_machine(Environment& environment, const run::RunOptions& options) {
  run::plan_machine(options);  // so that a bad option is not blamed on the case
  const Item& settings = environment.settings();
  run::RunOptions merged = options;
  merged.chip = environment.run().chip;
  if (merged.sync.empty()) merged.sync = environment.text_of(settings, "sync");
  if (merged.exit_cache.empty()) merged.exit_cache = environment.text_of(settings, "exit_cache");
  if (!merged.devices) merged.devices = environment.size_of(settings, "devices");
  merged.no_check |= !environment.is_set(settings, "check", true);
  merged.timing_only |= environment.is_set(settings, "timing_only");
  for (std::string& text : environment.texts(settings.each("suppress"))) {
    merged.suppressions.push_back(std::move(text));
  }
  run::Plan plan = settings.blame([&] { return run::plan_machine(merged); });
  environment.set_machine(plan.chip->family, plan.options.devices);
  if (!options.max_cycles && settings.has("max_cycles")) {
    plan.options.max_cycles = environment.size(settings.need("max_cycles"));
  }
  return plan;
}

void plan_case_work(run::Plan& plan, const std::shared_ptr<Environment>& environment,
                    const run::RunOptions& options, run::ProgramCache& programs) {
  for (unsigned device = 0; device < plan.options.devices; ++device) {
    for (size_t i = 0; i < environment->arguments().size(); ++i) {
      if (environment->arguments()[i].kind != CaseArgument::Kind::buffer) continue;
      plan.buffers.push_back(plan_buffer(environment, i, device, options));
    }
  }
  plan.stages = plan_stages(environment, options, *plan.chip, programs);
  plan.checks = [environment, values = !options.timing_only](run::Session& session) {
    environment->bind(session, true);
    std::vector<std::string> failures;
    check_output(*environment, session.printed(), failures);
    if (values) check_assertions(*environment, failures);
    return failures;
  };
}

run::Plan plan_chosen_run(const run::RunOptions& options) {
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
                                 options.path, options.case_label, run::shell_quote(options.path)));
  }
  const auto environment = std::make_shared<Environment>(*chosen);
  run::Plan plan = plan_case_machine(*environment, options);
  run::ProgramCache programs;
  plan_case_work(plan, environment, options, programs);
  if (candidates > 1) {
    plan.notes.push_back(fmt::format("running {}, the first of {}; --case chooses another",
                                     chosen->label, candidates));
  }
  if (options.timing_only) plan.notes.emplace_back("--timing-only skips goldens and assertions");
  return plan;
}

}  // namespace kiln::cases
