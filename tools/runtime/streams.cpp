#include "tools/runtime/streams.h"

#include <algorithm>
#include <utility>

namespace kiln::runtime {

void Streams::launch(Id stream, emu::Launch launch) { add(stream, {.launch = std::move(launch)}); }

void Streams::copy(Id stream, std::function<void()> transfer) {
  add(stream, {.transfer = std::move(transfer)});
}

MilestonePtr Streams::record(Id stream) {
  auto milestone = std::make_shared<Milestone>();
  add(stream, {.record = milestone});
  return milestone;
}

void Streams::wait(Id stream, MilestonePtr milestone) {
  add(stream, {.wait = std::move(milestone)});
}

void Streams::add(Id stream, Step step) {
  streams_[stream].steps.push_back(std::move(step));
  advance();
}

// Hands the machine every launch that no copy holds up. Copies are left for as late as possible,
// so that a program which does not wait for one gets the old bytes.
void Streams::advance() {
  for (bool progressed = true; std::exchange(progressed, false);) {
    for (auto& [id, stream] : streams_) {
      while (!stream.steps.empty()) {
        const Step& front = stream.steps.front();
        if (front.transfer || (front.wait && !front.wait->reached)) break;
        Step step = std::move(stream.steps.front());
        stream.steps.pop_front();
        progressed = true;
        if (step.launch) {
          step.launch->after = stream.last;
          stream.last = {board_.launch(std::move(*step.launch))};
        } else if (step.record) {
          *step.record = {true, stream.last, board_.machine().now()};
        } else {
          stream.last.insert(stream.last.end(), step.wait->tasks.begin(), step.wait->tasks.end());
        }
      }
    }
  }
}

// A stream can wait only for what was recorded earlier, so this recursion ends.
void Streams::do_copies_before(const Milestone& milestone) {
  const auto records_it = [&](const Step& step) { return step.record.get() == &milestone; };
  for (auto& [id, stream] : streams_) {
    if (std::ranges::none_of(stream.steps, records_it)) continue;
    while (!milestone.reached) {
      if (const MilestonePtr other = stream.steps.front().wait) {
        do_copies_before(*other);
      } else if (const std::function<void()> transfer = stream.steps.front().transfer) {
        stream.steps.pop_front();
        board_.wait_for(stream.last);
        if (!board_.failed()) transfer();
      }
      advance();
    }
  }
}

void Streams::synchronise(const Milestone& milestone) {
  do_copies_before(milestone);
  board_.wait_for(milestone.tasks);
}

void Streams::synchronise_all() {
  for (const auto& [id, stream] : streams_) do_copies_before(*record(id));
  board_.wait_for_all();
}

emu::Cycle Streams::time_of(const Milestone& milestone) const {
  emu::Cycle time = milestone.earliest;
  for (const emu::TaskId task : milestone.tasks)
    time = std::max(time, board_.end_of(task).value_or(0));
  return time;
}

}  // namespace kiln::runtime
