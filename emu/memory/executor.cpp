#include "emu/memory/executor.h"

#include <algorithm>
#include <utility>

#include "emu/compute/prefetch.h"
#include "emu/memory/memories.h"

namespace kiln::emu {
namespace {

// Weight is roughly the bytes that the host moves. Batches start small, so that workers start
// soon, and grow, so that a core's buffers stay in the host's cache for longer.
constexpr uint64_t kFirstBatchWeight = uint64_t{32} << 20;
constexpr uint64_t kLargestBatchWeight = uint64_t{768} << 20;
constexpr uint64_t kShareOfWeightSoFar = 4;
constexpr uint64_t kWeightWorthSharing = uint64_t{1} << 20;
constexpr uint64_t kCommandWeight = 16 << 10;
// Keeping a command for later costs more in misses of the host's cache than moving this much.
constexpr uint64_t kBytesNotWorthDeferring = 32 << 10;

constexpr uint64_t kGranuleBytes = 64;
// A granule's stamp: the batch above these two fields.
constexpr uint32_t kLaneMask = 0x7ff;
constexpr uint32_t kManyLanes = kLaneMask;
constexpr uint32_t kWritten = 0x800;
constexpr unsigned kBatchShift = 12;

void run_lane(const Storage& storage, const std::vector<CommandPtr>& commands) {
  constexpr size_t kCommandsAhead = 10;
  ReadAhead& read_ahead = ReadAhead::of_this_thread();
  for (size_t turn = 0; turn < commands.size(); ++turn) {
    const size_t later = turn + kCommandsAhead;
    if (later + 1 < commands.size()) prefetch_object(*commands[later + 1]);
    if (later < commands.size()) {
      const Payload& payload = *commands[later]->payload();
      const auto* transfer = std::get_if<TransferWork>(&payload.work);
      if (transfer != nullptr && transfer->from == Space::gm && transfer->to == Space::l1 &&
          !payload.accesses.empty()) {
        const Region& source = payload.accesses[0].region;
        if (const std::byte* start = storage.find(source)) {
          read_ahead.add(later,
                         {start, source.run, source.strides[0].count, source.strides[0].step});
        }
      }
    }
    read_ahead.drop_until(turn);
    commands[turn]->payload()->action(Memories(storage, commands[turn]->origin.core));
  }
}

}  // namespace

Executor::Executor(const Storage& storage, unsigned cores, unsigned threads)
    : storage_(storage),
      threads_(std::min(threads, cores / kCoresPerCluster)),
      filling_(cores / kCoresPerCluster),
      running_(filling_.size()) {}

Executor::~Executor() { next_lane_ = running_.size(); }

void Executor::catch_up(const GmBuffer& buffer, bool writes) {
  if (!pending_) return;
  const auto use = uses_.find(buffer.index);
  if (use == uses_.end()) return;
  const uint32_t latest =
      std::max(use->second.written_in_batch, writes ? use->second.read_in_batch : 0);
  if (latest >= first_pending_batch_) run_everything();
}

void Executor::share(const Workers::Job& job) {
  catch_up();
  workers_.start(threads_ - 1, job);
  workers_.join(job);
}

// False if another lane of this batch has a conflicting claim.
bool Executor::claim(const Access& access, uint32_t lane) {
  if (access.region.space != Space::gm || access.region.empty()) return true;
  const GmBuffer& buffer = *storage_.buffer_at(access.region.base);
  BufferUse& use = uses_[buffer.index];
  (access.writes() ? use.written_in_batch : use.read_in_batch) = batch_;
  if (!use.granules) {
    if (!access.writes()) return true;
    if (use.read_in_batch == batch_) return false;
    use.granules = std::make_unique<Pages>(buffer.mapped_bytes / kGranuleBytes * sizeof(uint32_t));
  }
  auto* stamps = reinterpret_cast<uint32_t*>(use.granules->data());
  const uint32_t mine = batch_ << kBatchShift | (access.writes() ? kWritten : 0) | lane;
  bool free = true;
  access.region.for_each_run([&](uint64_t address) {
    const uint64_t offset = address - buffer.address;
    const uint64_t last = (offset + access.region.run - 1) / kGranuleBytes;
    for (uint64_t granule = offset / kGranuleBytes; granule <= last; ++granule) {
      uint32_t& stamp = stamps[granule];
      if ((stamp ^ mine) >> kBatchShift != 0) {
        stamp = mine;
      } else if ((stamp & kLaneMask) == lane) {
        stamp |= mine;
      } else {
        free = free && ((stamp | mine) & kWritten) == 0;
        stamp |= kManyLanes;
      }
    }
  });
  return free;
}

void Executor::add(CommandPtr command) {
  const Payload& payload = *command->payload();
  if (!payload.action) return;
  uint64_t bytes = 0;
  for (const Access& access : payload.accesses) bytes += access.region.bytes();
  if (!pending_ && bytes <= kBytesNotWorthDeferring) {
    return payload.action(Memories(storage_, command->origin.core));
  }
  const uint32_t lane = command->origin.core / kCoresPerCluster;
  const auto claim_all = [&] {
    bool free = true;
    for (const Access& access : payload.accesses) free = claim(access, lane) && free;
    return free;
  };
  if (!claim_all()) {
    start_batch();
    claim_all();
  }
  filling_weight_ += kCommandWeight + bytes;
  filling_[lane].push_back(std::move(command));
  pending_ = true;
  const uint64_t full =
      std::clamp(weight_so_far_ / kShareOfWeightSoFar, kFirstBatchWeight, kLargestBatchWeight);
  if (filling_weight_ >= full) start_batch();
}

void Executor::start_batch() {
  finish_batch();
  filling_.swap(running_);
  ++batch_;
  next_lane_ = 0;
  weight_so_far_ += filling_weight_;
  if (std::exchange(filling_weight_, 0) < kWeightWorthSharing || threads_ < 2) return;
  workers_.start(threads_ - 1, [this] { run_lanes(); });
}

void Executor::finish_batch() {
  workers_.join([this] { run_lanes(); });
  for (auto& lane : running_) lane.clear();
  first_pending_batch_ = batch_;
}

void Executor::run_everything() {
  start_batch();
  finish_batch();
  pending_ = false;
}

void Executor::run_lanes() {
  for (size_t lane = next_lane_++; lane < running_.size(); lane = next_lane_++) {
    run_lane(storage_, running_[lane]);
  }
}

}  // namespace kiln::emu
