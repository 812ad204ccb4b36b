#include "tools/cases/launches.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "isa/support/text.h"
#include "tools/run/session.h"

namespace kiln::cases {
namespace {

// One copy of a [[launch]] or a [[task]].
struct Step {
  const Item* item = nullptr;
  At at;
  std::string name;
  std::vector<size_t> after = {};
};

std::vector<Step> unfold_steps(Environment& environment, std::span<const Item> items) {
  std::vector<Step> steps;
  for (const Item& item : items) {
    const std::optional<uint64_t> count = environment.size_of(item, "count");
    if (steps.size() + count.value_or(1) > kMaxLaunches) {
      item.fail(fmt::format("a case has at most {} launches or tasks", kMaxLaunches));
    }
    for (uint64_t index = 0; index < count.value_or(1); ++index) {
      const At at{0, count ? std::optional(index) : std::nullopt};
      steps.push_back({&item, at, environment.text_of(item, "name", at)});
    }
  }
  return steps;
}

void link_tasks(Environment& environment, std::vector<Step>& tasks) {
  std::multimap<std::string_view, size_t> by_name;
  for (size_t i = 0; i < tasks.size(); ++i) {
    const std::string& name = tasks[i].name;
    const auto twin = by_name.find(name);
    if (!name.empty() && twin != by_name.end() && tasks[twin->second].item != tasks[i].item) {
      tasks[i].item->fail(fmt::format("two are named '{}'", name));
    }
    by_name.emplace(name, i);
  }
  for (Step& task : tasks) {
    for (const Item& edge : task.item->each("after")) {
      std::string name = environment.text(edge, task.at);
      const bool prefix = name.ends_with('*');
      if (prefix) name.pop_back();
      const size_t before = task.after.size();
      for (auto found = by_name.lower_bound(name); found != by_name.end(); ++found) {
        if (prefix ? !found->first.starts_with(name) : found->first != name) break;
        task.after.push_back(found->second);
      }
      if (task.after.size() > before) continue;
      std::vector<std::string_view> names;
      for (const Step& other : tasks) names.emplace_back(other.name);
      edge.fail(fmt::format("no task is named '{}'{}", name, did_you_mean(name, names)));
    }
  }
}

// Every task after those that it waits for, and otherwise as written.
std::vector<size_t> order_of(const std::vector<Step>& tasks) {
  enum class Mark : uint8_t { unseen, open, placed };
  std::vector<Mark> marks(tasks.size(), Mark::unseen);
  std::vector<size_t> order;
  std::vector<std::pair<size_t, size_t>> path;  // a task, and its next edge
  for (size_t root = 0; root < tasks.size(); ++root) {
    if (marks[root] == Mark::unseen) path.emplace_back(root, 0);
    while (!path.empty()) {
      const size_t task = path.back().first;
      marks[task] = Mark::open;
      if (path.back().second == tasks[task].after.size()) {
        marks[task] = Mark::placed;
        order.push_back(task);
        path.pop_back();
        continue;
      }
      const size_t next = tasks[task].after[path.back().second++];
      if (marks[next] == Mark::unseen) path.emplace_back(next, 0);
      if (marks[next] != Mark::open) continue;
      std::string cycle;
      for (const auto& visit : path) {
        if (visit.first == next || !cycle.empty()) cycle += tasks[visit.first].name + " after ";
      }
      tasks[task].item->fail(fmt::format("the graph has a cycle: {}{}; remove one of these edges",
                                         cycle, tasks[next].name));
    }
  }
  return order;
}

emu::Argument named_argument(Environment& environment, const Item& item, At at) {
  const std::string text = environment.text(item, at);
  const size_t end = text.find_first_of(":+");
  if (end != std::string::npos && text[end] == ':') return environment.typed_scalar(item, at);
  const std::string name(trim(text.substr(0, end)));
  const std::vector<CaseArgument>& all = environment.arguments();
  const auto found = std::ranges::find(all, name, &CaseArgument::name);
  if (found != all.end() && end == std::string::npos) {
    return environment.pass(static_cast<size_t>(found - all.begin()), at);
  }
  const size_t buffer = item.blame([&] { return environment.buffer_named(name); });
  Item offset = item;
  offset.text = text.substr(end + 1);
  return {emu::Argument::Kind::integer,
          environment.address(buffer, at.device) + environment.size(offset, at)};
}

std::vector<emu::Argument> arguments_of(Environment& environment, const Item& step, At at) {
  std::vector<emu::Argument> arguments;
  for (const Item& item : step.each("args")) {
    arguments.push_back(named_argument(environment, item, at));
  }
  for (size_t i = 0; !step.has("args") && i < environment.arguments().size(); ++i) {
    arguments.push_back(environment.pass(i, at));
  }
  return arguments;
}

void write_from_host(Environment& environment, run::Session& session, const Item& write, At at) {
  const size_t argument = environment.buffer_named(environment.text(write.need("arg"), at));
  tensor::Spec spec = environment.spec(argument);
  const std::optional<uint64_t> first = environment.size_of(write, "at", at);
  const Value value = environment.value(write.need("value"), at, first ? nullptr : &spec.shape,
                                        fmt::format("{} {}", write.line, at.index.value_or(0)));
  const uint64_t count = value.numbers().size();
  uint64_t address = environment.address(argument, at.device);
  if (first || (value.rank() > 0 && count != spec.elements())) {
    if (first.value_or(0) + count > spec.stored_elements() || bits_of(spec.element_type()) < 8) {
      write.fail(fmt::format("{} elements from {} are not whole bytes inside {}", count,
                             first.value_or(0), spec.describe()));
    }
    address += bytes_of(spec.element_type(), first.value_or(0));
    spec = {spec.type, {count}};
  }
  if (spec.bytes() == 0) return;
  tensor::encode(spec, value.numbers(), session.machine().host_write(address, spec.bytes()));
}

class Planner {
 public:
  Planner(const std::shared_ptr<Environment>& environment, const run::RunOptions& options,
          const host::Settings& machine, host::ProgramCache& programs)
      : shared_(environment),
        case_(*environment),
        options_(options),
        machine_(machine),
        programs_(programs) {}

  std::vector<run::Stage> launches(const std::vector<Step>& steps) {
    std::vector<run::Stage> stages;
    std::vector<emu::TaskId> previous;
    for (const Step& step : steps) {
      run::Stage& stage = stages.emplace_back();
      previous = add(stage, step, previous);
      stage.host_writes = [environment = shared_, step,
                           devices = devices_of(step)](run::Session& session) {
        environment->bind(session, false);
        for (const Item& write : step.item->each("write")) {
          for (const unsigned device : devices) {
            write.blame(
                [&] { write_from_host(*environment, session, write, {device, step.at.index}); });
          }
        }
      };
    }
    return stages;
  }

  run::Stage graph(std::vector<Step> tasks) {
    link_tasks(case_, tasks);
    run::Stage stage;
    std::vector<std::vector<emu::TaskId>> ids(tasks.size());
    for (const size_t task : order_of(tasks)) {
      std::vector<emu::TaskId> after;
      for (const size_t other : tasks[task].after) {
        after.insert(after.end(), ids[other].begin(), ids[other].end());
      }
      ids[task] = add(stage, tasks[task], after);
    }
    return stage;
  }

 private:
  // The step if it has the key, or else the case.
  [[nodiscard]] const Item& holder(const Step& step, std::string_view key) const {
    return step.item->has(key) ? *step.item : case_.settings();
  }

  std::vector<unsigned> devices_of(const Step& step) {
    const std::optional<uint64_t> chosen = case_.size_of(*step.item, "device", step.at);
    if (chosen >= case_.devices()) {
      step.item->need("device").fail(
          fmt::format("there is no device {}; the ranks are 0 to {}, or raise `devices`", *chosen,
                      case_.devices() - 1));
    }
    std::vector<unsigned> devices;
    for (unsigned device = 0; device < case_.devices(); ++device) {
      if (chosen.value_or(device) == device) devices.push_back(device);
    }
    return devices;
  }

  std::string kernel_path(const Step& step, At at) {
    const std::string named = case_.text_of(holder(step, "kernel"), "kernel", at);
    if (!named.empty()) return case_.run().resolve(named);
    for (const char* extension : {".s", ".cpp", ".asc"}) {
      std::filesystem::path beside = case_.run().path;
      if (std::filesystem::exists(beside.replace_extension(extension))) return beside;
    }
    step.item->fail("'kernel' is missing, and no .s, .cpp or .asc file has the case's name");
  }

  host::Program program_of(const Step& step, At at, KernelKind cores) {
    host::Program program = machine_.build;
    program.path = kernel_path(step, at);
    program.cores = cores;
    program.defines.clear();
    const auto name_in = [](const std::string& define) {
      return define.substr(0, define.find('='));
    };
    for (std::string& define : case_.texts(holder(step, "defines").each("defines"), at)) {
      if (std::ranges::count(options_.defines, name_in(define), name_in) == 0) {
        program.defines.push_back(std::move(define));
      }
    }
    program.defines.insert(program.defines.end(), options_.defines.begin(), options_.defines.end());
    for (const std::string& folder : case_.texts(case_.settings().each("include_dirs"), at)) {
      program.include_dirs.push_back(case_.run().resolve(folder));
    }
    return program;
  }

  // The command line replaces what the case says, but not what one of its steps says.
  emu::Launch launch_of(const Step& step, At at) {
    const auto chosen = [&](std::string_view key, const std::string& given) {
      return given.empty() || step.item->has(key) ? case_.text_of(holder(step, key), key, at)
                                                  : given;
    };
    run::RunOptions merged;
    merged.entry = chosen("entry", options_.entry);
    merged.cores = chosen("cores", options_.cores);
    merged.blocks = !options_.blocks || step.item->has("blocks")
                        ? case_.size_of(holder(step, "blocks"), "blocks", at)
                        : options_.blocks;
    emu::Launch launch = step.item->blame([&] { return host::launch_of(merged); });
    launch.image = programs_.get(program_of(step, at, launch.kind), *machine_.chip);
    launch.name = step.name;
    launch.device = at.device;
    return launch;
  }

  std::vector<emu::TaskId> add(run::Stage& stage, const Step& step,
                               const std::vector<emu::TaskId>& after) {
    std::vector<emu::TaskId> ids;
    for (const unsigned device : devices_of(step)) {
      const At at{device, step.at.index};
      arguments_of(case_, *step.item, at);  // so that a mistake shows before anything has run
      emu::Launch launch = launch_of(step, at);
      launch.after = after;
      stage.launches.push_back(
          {std::move(launch), [environment = shared_, item = step.item, at](run::Session& session) {
             environment->bind(session, false);
             return arguments_of(*environment, *item, at);
           }});
      ids.push_back(next_id_++);
    }
    return ids;
  }

  std::shared_ptr<Environment> shared_;
  Environment& case_;
  const run::RunOptions& options_;
  const host::Settings& machine_;
  host::ProgramCache& programs_;
  emu::TaskId next_id_ = 0;
};

}  // namespace

std::vector<run::Stage> plan_stages(const std::shared_ptr<Environment>& environment,
                                    const run::RunOptions& options, const host::Settings& machine,
                                    host::ProgramCache& programs) {
  const Item& settings = environment->settings();
  Planner planner(environment, options, machine, programs);
  if (!settings.has("task") && !settings.has("launch")) {
    return planner.launches({{&environment->only_launch(), {}, ""}});
  }
  const Item& list = settings.need(settings.has("task") ? "task" : "launch");
  std::vector<Step> steps = unfold_steps(*environment, settings.each(list.key));
  if (steps.empty()) list.fail("there are none, so nothing would run");
  if (list.key == "task") return {planner.graph(std::move(steps))};
  return planner.launches(steps);
}

}  // namespace kiln::cases
