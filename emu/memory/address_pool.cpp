#include "emu/memory/address_pool.h"

#include "isa/support/arithmetic.h"

namespace kiln::emu {

AddressPool::AddressPool(uint64_t begin, uint64_t end) { add_hole(begin, end); }

std::optional<uint64_t> AddressPool::take(uint64_t bytes, uint64_t gap) {
  // The stretch ends on a multiple of the gap, wherever it starts.
  const std::pair<uint64_t, uint64_t> least_hole{bytes + 2 * gap, 0};
  auto hole = holes_by_size_.lower_bound(least_hole);
  for (; hole == holes_by_size_.end(); hole = holes_by_size_.lower_bound(least_hole)) {
    if (resting_.empty()) return std::nullopt;
    reuse_oldest();
  }
  const uint64_t begin = hole->second;
  const uint64_t end = round_up(begin + bytes + gap, gap);
  add_hole(end, remove_hole(begin));
  taken_[begin] = end;
  return begin;
}

void AddressPool::give_back(uint64_t address, std::string name) {
  const uint64_t end = taken_.extract(address).mapped();
  while (resting_.size() >= kMaxResting || resting_bytes_ >= kMaxRestingBytes) reuse_oldest();
  resting_[address] = {end, std::move(name)};
  resting_order_.push_back(address);
  resting_bytes_ += end - address;
}

const std::string* AddressPool::freed_at(uint64_t address) const {
  const auto above = resting_.upper_bound(address);
  if (above == resting_.begin()) return nullptr;
  const Resting& below = std::prev(above)->second;
  return address < below.end ? &below.name : nullptr;
}

void AddressPool::reuse_oldest() {
  const uint64_t begin = resting_order_.front();
  const uint64_t end = resting_.extract(begin).mapped().end;
  resting_order_.pop_front();
  resting_bytes_ -= end - begin;
  add_hole(begin, end);
}

void AddressPool::add_hole(uint64_t begin, uint64_t end) {
  if (holes_.contains(end)) end = remove_hole(end);
  const auto above = holes_.lower_bound(begin);
  if (above != holes_.begin() && std::prev(above)->second == begin) {
    begin = std::prev(above)->first;
    remove_hole(begin);
  }
  holes_[begin] = end;
  holes_by_size_.emplace(end - begin, begin);
}

uint64_t AddressPool::remove_hole(uint64_t begin) {
  const uint64_t end = holes_.extract(begin).mapped();
  holes_by_size_.erase({end - begin, begin});
  return end;
}

}  // namespace kiln::emu
