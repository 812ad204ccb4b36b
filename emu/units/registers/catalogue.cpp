#include "emu/units/registers/catalogue.h"

#include <bit>
#include <cstring>

namespace kiln::emu::registers {
namespace {

// About 25 MB.
constexpr size_t kMaxKeptOps = size_t{1} << 18;

// Of what differs between the calls of one function.
uint64_t hash_of(const Function& function) {
  uint64_t hash = 0;
  for (const MicroOp& op : function.ops) {
    hash = std::rotl(hash, 5) * 3 + (op.scalar ^ uint64_t{op.place.address} << 24) + op.pc;
    hash += uint64_t{op.stack} << 44 | op.place.step + op.place.lanes;
  }
  for (const Register& constant : function.constants) {
    const std::string_view bytes(reinterpret_cast<const char*>(constant.data()), constant.size());
    hash = std::rotl(hash, 5) ^ std::hash<std::string_view>()(bytes);
  }
  return hash;
}

bool do_the_same(const Function& a, const Function& b) {
  static_assert(std::has_unique_object_representations_v<MicroOp>);
  return a.ops.size() == b.ops.size() && a.constants == b.constants &&
         (a.ops.empty() ||
          std::memcmp(a.ops.data(), b.ops.data(), a.ops.size() * sizeof(MicroOp)) == 0);
}

}  // namespace

std::shared_ptr<const Analysis> Catalogue::find(const Function& function) {
  const uint64_t hash = hash_of(function);
  const std::scoped_lock lock(mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end() || !do_the_same(found->second->function, function)) return nullptr;
  return found->second;
}

void Catalogue::keep(std::shared_ptr<const Analysis> analysis) {
  const uint64_t hash = hash_of(analysis->function);
  // A register is as large as four operations.
  const size_t ops = analysis->function.ops.size() + 4 * analysis->plan.file.size();
  if (ops > kMaxKeptOps) return;
  const std::scoped_lock lock(mutex_);
  if (ops_ + ops > kMaxKeptOps) {
    by_hash_.clear();
    ops_ = 0;
  }
  ops_ += ops;
  by_hash_[hash] = std::move(analysis);
}

}  // namespace kiln::emu::registers
