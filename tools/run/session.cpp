#include "tools/run/session.h"

#include "emu/checker/checker.h"
#include "emu/memory/storage.h"
#include "emu/model/buffer_name.h"
#include "tools/run/confirm.h"
#include "tools/run/last_writer.h"

namespace kiln::run {

Session::Session(Plan plan, host::Device* borrowed)
    : plan_(std::move(plan)),
      own_device_(borrowed == nullptr ? std::make_unique<host::Device>(plan_) : nullptr),
      device_(borrowed == nullptr ? *own_device_ : *borrowed) {
  device_.on_text = [&printed = progress_.printed](std::string_view text) {
    printed += text.substr(0, kMaxPrintedBytes + 1 - printed.size());
  };
  device_.on_tick = plan_.on_tick;
  try {
    allocate_buffers();
  } catch (...) {
    give_device_back();
    throw;
  }
}

Session::~Session() { give_device_back(); }

void Session::allocate_buffers() {
  for (const BufferPlan& buffer : plan_.buffers) {
    if (buffer.resident_at) {
      addresses_.push_back(*buffer.resident_at);
      continue;
    }
    addresses_.push_back(device_.allocate(buffer.name, buffer.spec.bytes(), buffer.device));
    if (checker() != nullptr &&
        (buffer.starts_undefined || plan_.options.gm == emu::InitialGm::undefined)) {
      checker()->treat_as_undefined(addresses_.back());
    }
  }
}

void Session::give_device_back() {
  if (own_device_) return;
  device_.on_text = {};
  device_.on_tick = {};
  device_.reset();
  for (size_t i = 0; i < addresses_.size(); ++i) {
    if (!plan_.buffers[i].resident_at) device_.release(addresses_[i]);
  }
}

void Session::adopt(std::unique_ptr<emu::Observer> observer) {
  machine().attach(*adopted_.emplace_back(std::move(observer)));
}

void Session::start() {
  if (progress_.stages_launched > 0) return;
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    const BufferPlan& buffer = plan_.buffers[i];
    if (!buffer.fill || final_spec(i).bytes() == 0) continue;
    buffer.fill(*this, device_.for_writing(addresses_[i], buffer.spec.bytes()));
  }
  launch_stage();
}

void Session::launch_stage() {
  const Stage& stage = plan_.stages[progress_.stages_launched++];
  if (stage.host_writes) stage.host_writes(*this);
  for (const LaunchPlan& planned : stage.launches) {
    emu::Launch launch = planned.launch;
    launch.arguments = planned.arguments(*this);
    device_.launch(std::move(launch));
  }
}

emu::Stop Session::run(emu::Cycle until) {
  start();
  for (;;) {
    const emu::Stop stop = device_.run(until);
    if (stop != emu::Stop::finished || progress_.stages_launched == plan_.stages.size())
      return stop;
    launch_stage();
  }
}

std::optional<size_t> Session::buffer_of(size_t argument, unsigned device) const {
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    if (plan_.buffers[i].argument == argument && plan_.buffers[i].device == device) return i;
  }
  return std::nullopt;
}

std::string Session::name_of(size_t buffer) {
  return emu::buffer_name_in(machine().task(0), plan_.buffers[buffer].name, addresses_[buffer]);
}

std::span<const std::byte> Session::content(size_t buffer) {
  if (plan_.buffers[buffer].spec.bytes() == 0) return {};
  return machine().storage().buffer_at(addresses_[buffer])->content();
}

void Session::compare_goldens(report::Result& result) {
  std::vector<uint64_t> first_wrong;
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    const BufferPlan& buffer = plan_.buffers[i];
    if (!buffer.golden) continue;
    const tensor::Comparison found =
        tensor::compare(buffer.spec, content(i), buffer.golden(*this), buffer.tolerance);
    result.goldens.push_back({buffer.name, buffer.argument, buffer.device, buffer.spec, found});
    if (found.wrong == 0) continue;
    const uint64_t position = buffer.spec.position(found.first.index);
    first_wrong.push_back(addresses_[i] + position * bits_of(buffer.spec.element_type()) / 8);
  }
  if (first_wrong.empty()) return;
  const std::vector<std::optional<Write>> writes = find_last_writes(plan_, first_wrong);
  report::FindingResolver resolver(machine());
  auto write = writes.begin();
  for (report::GoldenCheck& check : result.goldens) {
    if (check.comparison.wrong == 0) continue;
    if (const std::optional<Write>& last = *write++) {
      check.writer = resolver.resolve(last->origin);
      check.written_at = last->cycle;
    }
  }
}

tensor::Spec Session::final_spec(size_t buffer) {
  const BufferPlan& planned = plan_.buffers[buffer];
  tensor::Spec spec = planned.spec;
  if (planned.final_shape && !planned.golden) spec.shape = planned.final_shape(*this);
  return spec;
}

// The host's read is an access like any other: the checker may find that it is stale.
void Session::read_outputs() {
  std::vector<size_t> used;
  std::vector<size_t> unused;
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    const BufferPlan& buffer = plan_.buffers[i];
    if ((!buffer.is_output && !buffer.golden) || buffer.spec.bytes() == 0) continue;
    const bool is_unused =
        buffer.may_be_unused && checker() != nullptr && checker()->is_unwritten(addresses_[i]);
    (is_unused ? unused : used).push_back(i);
  }
  if (used.empty()) used.swap(unused);  // a kernel that writes no output at all is wrong
  for (const size_t i : used) device_.for_reading(addresses_[i], final_spec(i).bytes());
  for (const size_t i : unused) {
    machine().report({.kind = emu::FindingKind::uninit,
                      .severity = emu::Severity::warning,
                      .message = "nothing has written the output '" + plan_.buffers[i].name + "'",
                      .sites = {{emu::Origin{}}},
                      .notes = {"the operator may fill it only under other attributes; this is an "
                                "error if you save or compare it"},
                      .cycle = machine().now()});
  }
}

report::Result Session::finish(emu::Stop stop) {
  if (stop == emu::Stop::finished) read_outputs();
  report::Result result = report::summarise(machine(), stop, plan_.policy);
  if (plan_.confirm) confirm(*this, stop, result.findings);
  if (!result.finished()) return result;
  if (!plan_.options.timing_only) compare_goldens(result);
  if (plan_.checks) result.failed_checks = plan_.checks(*this);
  if (result.status == report::Status::ok && result.mismatched()) {
    result.status = report::Status::mismatch;
  }
  return result;
}

}  // namespace kiln::run
