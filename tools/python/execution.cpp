#include "tools/python/execution.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "isa/numbers/numbers.h"
#include "isa/support/error.h"
#include "isa/support/temporary.h"
#include "tools/console/prompt.h"
#include "tools/debugger/session_target.h"
#include "tools/profile/page.h"
#include "tools/profile/recorder.h"
#include "tools/profile/saved.h"
#include "tools/report/json.h"
#include "tools/run/delivery.h"
#include "tools/run/explore.h"

namespace kiln::python {
namespace {

constexpr uint64_t kProfileRows = 10;
constexpr uint64_t kMaxPageBytes = uint64_t{1} << 30;

void attach(const Memory& memory, run::BufferPlan& buffer, const host::Options& options) {
  if (memory.data == 0) return;
  buffer.is_output |= memory.writable && memory.keeps_results;
  if (memory.is_input && buffer.spec.layout == Layout::nd) {
    buffer.fill = [from = bytes_at(memory.data)](run::Session&, std::span<std::byte> content) {
      std::memcpy(content.data(), from, content.size());
    };
  }
  if (memory.golden == 0) return;
  buffer.tolerance = tensor::choose_tolerance(buffer.spec.type, options.rtol, options.atol);
  buffer.golden = [from = bytes_at(memory.golden), bytes = buffer.spec.bytes()](run::Session&) {
    return tensor::Golden{{from, from + bytes}};
  };
}

// Python's tensors are row-major, whatever the kernel's are.
std::vector<std::byte> row_major(const tensor::Spec& spec, std::span<const std::byte> stored) {
  const Type type = spec.element_type();
  std::vector<std::byte> rows(bytes_of(type, spec.elements()));
  for (uint64_t i = 0; i < spec.elements(); ++i) {
    store_element(type, rows.data(), i, load_element(type, stored.data(), spec.position(i)));
  }
  return rows;
}

class PlanExecution final : public Execution {
 public:
  explicit PlanExecution(Job job) : job_(std::move(job)) {
    run::Plan& plan = job_.plan;
    if (plan.options.timing_only && std::ranges::any_of(job_.memory, &Memory::golden)) {
      throw InputError("timing_only computes no values to compare with `expect`");
    }
    for (size_t i = 0; i < job_.memory.size(); ++i) {
      attach(job_.memory[i], plan.buffers[i], job_.options);
    }
    outcome.warnings = std::exchange(plan.notes, {});
    std::ranges::copy(plan.chip->warnings, std::back_inserter(outcome.warnings));

    run::Delivery delivery(plan, job_.options);
    const run::Exploration exploration = run::explore(plan, job_.options);
    session_ = std::make_unique<run::Session>(plan, job_.device);
    delivery.watch(*session_, false);
    if (job_.profiles) delivery.record(*session_).count_scalar_instructions();
    report::Result result = session_->finish(session_->run());
    exploration.merge_into(result);
    const std::string profile = job_.profiles ? explain(delivery.record(*session_), result) : "";
    delivery.write_files(*session_, result, profile);
    describe(result, profile);
  }

  void debug() override {
    run::Plan plan = job_.plan;
    plan.on_tick = {};
    debugger::SessionTarget target(std::move(plan), {});
    debugger::open_console(target);
    std::fflush(stdout);
  }

  void store_results() override {
    if (!has_results_) return;
    for (size_t i = 0; i < job_.memory.size() && !outcome.unwritable; ++i) {
      if (!job_.memory[i].writable) with_result(i, [&](auto) { outcome.unwritable = i; });
    }
    if (outcome.unwritable) return;
    for (size_t i = 0; i < job_.memory.size(); ++i) {
      with_result(i, [&](std::span<const std::byte> content) {
        std::memcpy(bytes_at(job_.memory[i].data), content.data(), content.size());
      });
    }
    outcome.stored = true;
  }

  void close() override {
    session_.reset();
    has_results_ = false;
  }

 private:
  // Only if it differs from what Python holds, so that inputs which threads share are never
  // written.
  template <class Use>
  void with_result(size_t buffer, Use use) {
    const Memory& memory = job_.memory[buffer];
    if (memory.data == 0 || !memory.keeps_results) return;
    const tensor::Spec& spec = job_.plan.buffers[buffer].spec;
    std::span<const std::byte> content = session_->content(buffer);
    std::vector<std::byte> rows;
    if (spec.layout != Layout::nd) content = rows = row_major(spec, content);
    if (content.empty() ||
        std::memcmp(content.data(), bytes_at(memory.data), content.size()) == 0) {
      return;
    }
    use(content);
  }

  // Gives the profile's JSON.
  std::string explain(profile::Recorder& recorder, const report::Result& result) {
    const profile::Summary summary = profile::summarise(recorder.timeline(), session_->machine());
    const std::string json = profile::summary_json(summary);
    const TemporaryPath file(std::filesystem::temp_directory_path() / "kiln-page");
    AtomicFile page(file.path());
    profile::write_page(page, job_.options.path, report::report_json(result, json), summary,
                        recorder.timeline(), session_->machine());
    page.commit();
    outcome.page = read_file(file.path(), kMaxPageBytes);
    outcome.profile = profile::format_summary(summary, kProfileRows);
    return json;
  }

  void describe(const report::Result& result, const std::string& profile) {
    has_results_ = result.finished() && !job_.plan.options.timing_only;
    outcome.exit_status = result.exit_status();
    outcome.report = report::report_json(result, profile);
    outcome.diagnostics =
        report::format_findings(result.findings) + report::format_mismatches(result);
    outcome.summary = report::format_summary(result);
    outcome.printed = session_->printed().substr(0, run::Session::kMaxPrintedBytes);
    if (session_->printed_too_much()) {
      outcome.warnings.push_back(fmt::format("the kernel printed over {} MiB; the rest is left out",
                                             run::Session::kMaxPrintedBytes >> 20));
    }
  }

  Job job_;
  std::unique_ptr<run::Session> session_;
  bool has_results_ = false;
};

}  // namespace

std::unique_ptr<Execution> execute(Job job) {
  return std::make_unique<PlanExecution>(std::move(job));
}

}  // namespace kiln::python
