#include "emu/checker/lost_return.h"

#include <set>

#include "emu/checker/trail.h"
#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

constexpr uint64_t kCallBytes = 4;
constexpr size_t kMaxInstructionsWalked = 100'000;

// A `ret` that the code after a call reaches without loading x30 again; or 0.
uint64_t unguarded_return(Context& context, Origin at) {
  constexpr Registers kLink = Registers{1} << reg::kLink;
  std::vector<uint64_t> open{at.pc};
  std::set<uint64_t> visited;
  while (!open.empty() && visited.size() < kMaxInstructionsWalked) {
    at.pc = open.back();
    open.pop_back();
    if (!visited.insert(at.pc).second) continue;
    const Effect& effect = effect_at(context, at);
    if (effect.kind == Effect::Kind::ret && (effect.reads & ~kLink) == 0) return at.pc;
    const bool restores = effect.kind != Effect::Kind::call && (effect.writes & kLink) != 0;
    if (effect.kind == Effect::Kind::unknown || effect.kind == Effect::Kind::ret || restores)
      continue;
    if (effect.kind != Effect::Kind::jump) open.push_back(effect.next);
    if (effect.kind != Effect::Kind::call && effect.target != 0) open.push_back(effect.target);
  }
  return 0;
}

}  // namespace

void explain_lost_return(Context& context, Finding& ending) {
  if (ending.sites.empty() || ending.sites[0].origin.core == kNoCore) return;
  Machine& machine = *context.machine;
  Origin after_call{.task = ending.sites[0].origin.task, .core = ending.sites[0].origin.core};
  if (machine.task(after_call.task).launch.image->language != linker::Language::assembly) return;
  after_call.pc = machine.read_register(after_call.core, reg::kLink);
  Origin call = after_call;
  call.pc -= kCallBytes;
  if (effect_at(context, call).kind != Effect::Kind::call) return;
  Origin exit = after_call;
  exit.pc = unguarded_return(context, after_call);
  if (exit.pc == 0) return;
  const std::vector<Site> cause{
      {exit, "returns"}, {call, "overwrites x30"}, {after_call, "is where it goes back to"}};
  Finding finding{.kind = FindingKind::illegal,
                  .message = "this `ret` goes back to {2}, because the `bl` at {1} overwrote x30",
                  .fix =
                      "save x30 before the call, and restore it before the `ret`: "
                      "`str x30, [sp, -16]!` and `ldr x30, [sp], 16`",
                  .sites = cause,
                  .cycle = ending.cycle};
  machine.report(std::move(finding));
  ending.fix = "save x30 around the call, as the finding above says";
}

}  // namespace kiln::emu::checker
