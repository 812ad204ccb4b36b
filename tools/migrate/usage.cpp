#include "tools/migrate/usage.h"

#include <algorithm>
#include <utility>

#include "emu/memory/storage.h"
#include "isa/numbers/numbers.h"
#include "isa/table/op.h"
#include "isa/types/layout.h"

namespace kiln::migrate {
namespace {

bool is_subnormal(Type type, uint64_t bits) {
  const uint64_t magnitude = bits & low_mask(bits_of(type) - 1);
  return magnitude != 0 && magnitude < (type == Type::f32 ? 1U << 23 : 1U << 10);
}

}  // namespace

LineUsage& UsageObserver::usage_of(const emu::Origin& origin) {
  Seen& seen = seen_[{origin.task, origin.stack, origin.pc}];
  seen.origin = origin;
  return seen.usage;
}

void UsageObserver::on_issue(const emu::CommandPtr& command) {
  LineUsage& usage = usage_of(command->origin);
  if (usage.mnemonics.empty()) usage.mnemonics.emplace(command->mnemonic);
  const emu::Payload* payload = command->payload();
  if (payload == nullptr) return;
  if (const auto* product = std::get_if<emu::MatrixWork>(&payload->work)) {
    usage.l0a_order |= product->m > kFractalRows && product->k > c0_of(product->type);
  }
}

void UsageObserver::on_start(const emu::CommandPtr& command, emu::Cycle, const emu::Cost& cost) {
  if (cost.bank_conflict_cycles == 0) return;
  usage_of(command->origin).conflict_cycles += cost.bank_conflict_cycles;
}

void UsageObserver::on_complete(const emu::CommandPtr& command, emu::Cycle) {
  if (unread_) count_subnormals(*std::exchange(unread_, nullptr), true);
  if (machine_.options().timing_only || command->payload() == nullptr) return;
  const isa::Op* op = isa::find_op(command->mnemonic);
  if (op == nullptr || !op->has(isa::Trait::may_flush_subnormals)) return;
  count_subnormals(*command, false);
  unread_ = command;
}

void UsageObserver::count_subnormals(const emu::Command& command, bool written) {
  const emu::Memories memories = machine_.memories(command.origin.core);
  uint64_t& count = usage_of(command.origin).subnormals;
  for (const emu::Access& access : command.payload()->accesses) {
    const Type type = access.format.type;
    if (type != Type::f16 && type != Type::f32) continue;
    if (!(written ? access.writes() : access.reads())) continue;
    const emu::Region& region = access.region;
    region.for_each_run([&](uint64_t address) {
      const std::byte* run = memories.at(region.space, address, region.owner);
      for (uint64_t i = 0; i < region.run / bytes_of(type); ++i) {
        count += is_subnormal(type, load_element(type, run, i)) ? 1U : 0U;
      }
    });
  }
}

Usage UsageObserver::finish() {
  if (unread_) count_subnormals(*std::exchange(unread_, nullptr), true);
  report::FindingResolver resolver(machine_);
  Usage usage;
  for (const auto& [key, seen] : seen_) {
    const report::ResolvedSite site = resolver.resolve(seen.origin);
    LineUsage& line = usage[site.file.empty() ? Line{site.place()} : Line{site.file, site.line}];
    line.mnemonics.insert(seen.usage.mnemonics.begin(), seen.usage.mnemonics.end());
    line.conflict_cycles += seen.usage.conflict_cycles;
    line.subnormals += seen.usage.subnormals;
    line.l0a_order |= seen.usage.l0a_order;
  }
  return usage;
}

}  // namespace kiln::migrate
