#include "tools/runtime/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "emu/memory/storage.h"
#include "linker/memory_map.h"
#include "tools/host/proof.h"

namespace kiln::runtime {

// The steps on a new device, whose host waits for every launch before it touches memory.
class Journal::Playback {
 public:
  Playback(const Journal& journal, const emu::Options& options)
      : device_(with_options(journal.device_.settings(), options)) {
    device_.on_text = [this](std::string_view text) { printed_ += text; };
    for (const Step& step : journal.steps_) {
      const bool queues =
          std::holds_alternative<emu::Launch>(step) || std::holds_alternative<Allocation>(step);
      if (!queues) device_.wait_for_all();
      if (device_.failed() || !is_faithful_) return;
      std::visit([this](const auto& one) { play(one); }, step);
    }
    device_.wait_for_all();
  }

  // Empty if the host could not tell the two apart.
  [[nodiscard]] std::string change_from(const Playback& usual) const {
    if (!is_faithful_ || !usual.is_faithful_) return {};
    if (device_.failed() || usual.device_.failed()) {
      return host::change_of_end(usual.device_.stop(), device_.stop());
    }
    for (size_t i = 0; i < reads_.size(); ++i) {
      const auto& [read, bytes] = reads_[i];
      const auto [now, before] = std::ranges::mismatch(bytes, usual.reads_[i].second);
      if (now == bytes.end()) continue;
      return fmt::format("the host reads {:#04x} at byte {} of {}, not {:#04x}",
                         std::to_integer<unsigned>(*now),
                         read->offset + static_cast<uint64_t>(now - bytes.begin()), read->buffer,
                         std::to_integer<unsigned>(*before));
    }
    return printed_ == usual.printed_ ? "" : "the kernel prints something else";
  }

 private:
  static host::Settings with_options(host::Settings settings, const emu::Options& options) {
    settings.options = options;
    settings.options.check = false;
    return settings;
  }

  void play(const Allocation& step) {
    const auto device =
        static_cast<unsigned>((step.address - memory_map::kGm.base) / memory_map::kDeviceGmBytes);
    // Arguments hold the old addresses.
    is_faithful_ = device_.allocate("", step.bytes, device, step.slack) == step.address;
  }
  void play(const Release& step) { device_.release(step.address); }
  void play(const Write& step) {
    std::ranges::copy(step.bytes, device_.for_writing(step.address, step.bytes.size()).begin());
  }
  void play(const Read& step) {
    const std::span<const std::byte> bytes = device_.for_reading(step.address, step.bytes);
    reads_.emplace_back(&step, std::vector(bytes.begin(), bytes.end()));
  }
  void play(const emu::Launch& launch) { device_.launch(launch); }

  host::Device device_;
  std::vector<std::pair<const Read*, std::vector<std::byte>>> reads_;
  std::string printed_;
  bool is_faithful_ = true;
};

Journal::Journal(host::Device& device) : device_(device) {
  if (device.settings().confirm) device.machine().attach(*this);
}

void Journal::note_buffers() {
  std::map<uint32_t, const emu::GmBuffer*> live;
  for (const auto& [address, buffer] : device_.machine().storage_layout().buffers()) {
    live[buffer.index] = &buffer;
  }
  std::erase_if(buffers_, [&](const auto& old) {
    if (!live.contains(old.first)) steps_.emplace_back(Release{old.second});
    return !live.contains(old.first);
  });
  for (const auto& [index, buffer] : live) {
    if (!buffers_.try_emplace(index, buffer->address).second) continue;
    steps_.emplace_back(
        Allocation{buffer->address, buffer->bytes, buffer->mapped_bytes - buffer->bytes});
  }
}

void Journal::take_written_bytes() {
  for (const size_t index : std::exchange(unfilled_, {})) {
    auto& write = std::get<Write>(steps_[index]);
    const std::byte* bytes =
        device_.machine().storage().find({.base = write.address, .run = write.bytes.size()});
    if (bytes != nullptr) std::memcpy(write.bytes.data(), bytes, write.bytes.size());
  }
}

void Journal::on_launch(const emu::Task& task) {
  note_buffers();
  take_written_bytes();
  steps_.emplace_back(task.launch);
}

void Journal::on_host_access(const emu::HostAccess& access) {
  const emu::Region& region = access.region;
  const emu::GmBuffer* buffer = device_.machine().storage_layout().buffer_at(region.base);
  if (buffer == nullptr || region.empty()) return;
  note_buffers();
  if (!access.writes) {
    steps_.emplace_back(Read{region.base, region.run, buffer->name, region.base - buffer->address});
    return;
  }
  unfilled_.push_back(steps_.size());
  steps_.emplace_back(Write{region.base, std::vector<std::byte>(region.run)});
}

void Journal::confirm(report::Findings& findings) {
  if (!device_.settings().confirm) return;
  take_written_bytes();
  std::optional<Playback> usual;
  const auto change_under = [&](const emu::Options& options) {
    if (!usual) usual.emplace(*this, device_.settings().options);
    return Playback(*this, options).change_from(*usual);
  };
  const auto how_to_replay = [](const std::string& option, const std::string& value) {
    return fmt::format("`{}={}`", option == "--seed" ? "KILN_SEED" : "KILN_SCHEDULE", value);
  };
  host::prove({device_.settings(), device_.machine().now(), change_under, how_to_replay}, findings);
}

}  // namespace kiln::runtime
