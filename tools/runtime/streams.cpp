#include "tools/runtime/streams.h"

#include <algorithm>
#include <utility>

#include "isa/support/error.h"

namespace kiln::runtime {

void Streams::launch(StreamId stream, emu::Launch launch) {
  add(stream, {.launch = std::move(launch)});
}

void Streams::copy(StreamId stream, std::function<void()> transfer) {
  add(stream, {.transfer = std::move(transfer)});
}

MilestonePtr Streams::record(StreamId stream) {
  auto milestone = std::make_shared<Milestone>(Milestone{stream});
  add(stream, {.record = milestone});
  return milestone;
}

void Streams::wait(StreamId stream, MilestonePtr milestone) {
  if (!milestone->reached) milestone->waiters.push_back(stream);
  add(stream, {.wait = std::move(milestone)});
}

void Streams::add(StreamId stream, Step step) {
  streams_[stream].steps.push_back(std::move(step));
  advance(stream);
}

// Hands the device every launch that no copy holds up. Copies are left for as late as possible,
// so that a program which does not wait for one gets the old bytes.
void Streams::advance(StreamId first) {
  for (std::deque<StreamId> moving{first}; !moving.empty(); moving.pop_front()) {
    Stream& stream = streams_[moving.front()];
    while (!stream.steps.empty()) {
      const Step& front = stream.steps.front();
      if (front.transfer || (front.wait && !front.wait->reached)) break;
      Step step = std::move(stream.steps.front());
      stream.steps.pop_front();
      if (step.launch) {
        start(std::move(*step.launch), stream);
      } else if (step.wait) {
        stream.last.insert(step.wait->tasks.begin(), step.wait->tasks.end());
      } else {
        Milestone& milestone = *step.record;
        milestone.reached = true;
        milestone.tasks.assign(stream.last.begin(), stream.last.end());
        milestone.time = device_.watch_ends(milestone.tasks);
        for (const StreamId waiter : std::exchange(milestone.waiters, {})) moving.push_back(waiter);
      }
    }
  }
}

void Streams::start(emu::Launch launch, Stream& stream) {
  if (device_.failed()) return;
  launch.after.assign(stream.last.begin(), stream.last.end());
  try {
    stream.last = {device_.launch(std::move(launch))};
  } catch (const InputError& error) {
    refuse_(error.what());
  }
}

// A stream can wait only for what was recorded earlier, so this ends.
void Streams::do_copies_before(const MilestonePtr& milestone) {
  for (std::vector<MilestonePtr> needed{milestone}; !needed.empty();) {
    const StreamId stream = needed.back()->stream;
    if (needed.back()->reached) {
      needed.pop_back();
    } else if (const MilestonePtr& other = streams_[stream].steps.front().wait) {
      needed.push_back(other);
    } else {
      do_next_copy(stream);
    }
  }
}

void Streams::do_next_copy(StreamId id) {
  Stream& stream = streams_[id];
  const std::function<void()> transfer = std::move(stream.steps.front().transfer);
  stream.steps.pop_front();
  device_.wait_for({stream.last.begin(), stream.last.end()});
  stream.last.clear();
  try {
    if (!device_.failed()) transfer();
  } catch (const InputError&) {
    if (!failed_copy_) failed_copy_ = std::current_exception();
  }
  advance(id);
}

void Streams::synchronise(const MilestonePtr& milestone) {
  do_copies_before(milestone);
  device_.wait_for(milestone->tasks);
  const Stream& stream = streams_[milestone->stream];
  if (stream.steps.empty() && std::ranges::includes(milestone->tasks, stream.last)) {
    streams_.erase(milestone->stream);
  }
  end_wait();
}

void Streams::synchronise_all() {
  for (const auto& [id, stream] : streams_) do_copies_before(record(id));
  device_.wait_for_all();
  streams_.clear();
  end_wait();
}

void Streams::end_wait() {
  if (failed_copy_) std::rethrow_exception(std::exchange(failed_copy_, nullptr));
}

}  // namespace kiln::runtime
