#include "emu/checker/polling.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <set>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {
namespace {

constexpr size_t kMaxStates = 20000;
constexpr size_t kMaxCallDepth = 16;
constexpr unsigned kMaxPathLength = 600;

// A point on a path that starts at the read.
struct Walk {
  uint64_t pc = 0;
  Registers polled = 0;   // depend on what was read
  Registers fresh = 0;    // set on this path from values that do not move on
  Registers changed = 0;  // will differ in the next round
  bool stack_polled = false;
  bool tested = false;
  bool invalidated = false;
  std::vector<uint64_t> returns = {};  // innermost last

  auto operator<=>(const Walk&) const = default;
};

void assign(Registers& set, Registers registers, bool member) {
  set = member ? set | registers : set & ~registers;
}

// A selection with a constant on one side: how a compiler resets the index of a scan that failed.
bool may_start_over(const Effect& effect, const Walk& walk) {
  const Registers choices = effect.reads & ~kConditionFlags;
  return effect.selects && (std::popcount(choices) < 2 || (choices & walk.fresh) != 0);
}

bool writes_gm(const isa::Op& op) {
  return op.has(isa::Trait::stores_tile) ||
         std::ranges::any_of(op.operands, [](const isa::Operand& operand) {
           return operand.kind == isa::OperandKind::address && operand.space == Space::gm &&
                  operand.role >= isa::Role::out;
         });
}

class Search {
 public:
  Search(const linker::ImagePtr& image, ScalarCode& code, uint64_t pc, bool by_dma)
      : image_(image), code_(code), pc_(pc), read_(code.at(image, pc)), by_dma_(by_dma) {}

  Poll run(const std::vector<uint64_t>& returns, bool allow_peeled) {
    if (read_.stepped != 0 || read_.next == 0) return Poll::no;
    Walk start{.pc = read_.next, .polled = read_.writes, .returns = returns};
    start.changed = read_.writes;
    std::deque<std::pair<Walk, unsigned>> open{{start, 0}};
    std::set<Walk> visited;
    std::set<uint64_t> tried;
    Poll best = Poll::no;
    while (!open.empty() && visited.size() < kMaxStates && best != Poll::with_dcci) {
      auto [walk, length] = std::move(open.front());
      open.pop_front();
      if (length > kMaxPathLength || !visited.insert(walk).second) continue;
      const Effect& effect = code_.at(image_, walk.pc);
      if (walk.tested && reads_again(effect, walk)) {
        if (walk.pc == pc_) {
          best = std::max(best, walk.invalidated ? Poll::with_dcci : Poll::without_dcci);
        } else if (allow_peeled && tried.insert(walk.pc).second) {
          best = std::max(best, Search(image_, code_, walk.pc, by_dma_).run(walk.returns, false));
        }
      }
      if (walk.pc == pc_ || !step(effect, walk)) continue;
      if (effect.kind == Effect::Kind::branch) {
        open.emplace_back(walk, length + 1).first.pc = effect.target;
      }
      open.emplace_back(std::move(walk), length + 1);
    }
    return best;
  }

 private:
  [[nodiscard]] bool reads_again(const Effect& effect, const Walk& walk) const {
    return effect.kind == read_.kind && effect.op == read_.op && !effect.on_stack &&
           effect.displacement == read_.displacement && (effect.addresses & walk.changed) == 0 &&
           (by_dma_ || walk.pc == pc_ || effect.addresses == read_.addresses);
  }

  static void compute(Walk& walk, Registers writes, Registers reads, bool polled) {
    const bool moves_on = (reads & (walk.changed | (writes & ~walk.fresh & ~kConditionFlags))) != 0;
    assign(walk.polled, writes, polled || (reads & walk.polled) != 0);
    assign(walk.changed, writes, moves_on);
    assign(walk.fresh, writes, !moves_on);
  }

  bool step_npu(const Effect& effect, Walk& walk) const {
    const isa::Op& op = *effect.op;
    const bool works = op.level == isa::Level::tile || op.level == isa::Level::native;
    // A counting barrier reads its word, adds its own arrival, and then polls for the others'.
    if (op.has(isa::Trait::stores_atomically) && (effect.addresses & read_.addresses) != 0)
      return true;
    const bool crosses =
        op.has(isa::Trait::sets_across_cores) || op.has(isa::Trait::waits_across_cores);
    if (writes_gm(op) || crosses || (works && !by_dma_)) return false;
    walk.invalidated = walk.invalidated || op.has(isa::Trait::cleans_cache);
    compute(walk, effect.writes, effect.addresses, by_dma_);
    return true;
  }

  // Moves past the instruction. False if a polling loop would not come this way.
  bool step(const Effect& effect, Walk& walk) const {
    walk.pc = effect.next;
    walk.changed |= effect.stepped & ~walk.fresh;
    switch (effect.kind) {
      case Effect::Kind::compute:
        compute(walk, effect.writes, may_start_over(effect, walk) ? 0 : effect.reads,
                (effect.reads & walk.polled) != 0);
        return true;
      case Effect::Kind::load:
        compute(walk, effect.writes, effect.on_stack ? 0 : effect.addresses,
                effect.on_stack ? walk.stack_polled : by_dma_);
        return by_dma_ || effect.on_stack || (effect.addresses & walk.changed) == 0;
      case Effect::Kind::store:
        walk.stack_polled = walk.stack_polled || (effect.reads & walk.polled) != 0;
        return effect.on_stack || by_dma_;
      case Effect::Kind::branch:
        walk.tested = walk.tested || (effect.reads & walk.polled) != 0;
        return true;
      case Effect::Kind::call:
        walk.returns.push_back(effect.next);
        [[fallthrough]];
      case Effect::Kind::jump:
        walk.pc = effect.target;
        return effect.target != 0 && walk.returns.size() <= kMaxCallDepth;
      case Effect::Kind::ret:
        if (walk.returns.empty()) return false;
        walk.pc = walk.returns.back();
        walk.returns.pop_back();
        return true;
      case Effect::Kind::npu:
        return step_npu(effect, walk);
      default:
        return false;
    }
  }

  const linker::ImagePtr& image_;
  ScalarCode& code_;
  uint64_t pc_;
  const Effect& read_;
  bool by_dma_;
};

}  // namespace

Poll PollFinder::classify(const Machine& machine, ScalarCode& code, const Origin& read) {
  const linker::ImagePtr& image = machine.task(read.task).launch.image;
  std::vector<uint64_t> returns = machine.call_stack(read.stack);
  if (returns.size() > kMaxCallDepth / 2) returns.resize(kMaxCallDepth / 2);
  std::ranges::reverse(returns);
  const auto [entry, is_new] = known_.try_emplace({image, read.pc, returns});
  if (!is_new) return entry->second;
  // An instruction that waits on a GM word is a polling loop in itself.
  const isa::Op* op = code.at(image, read.pc).op;
  const bool waits = op != nullptr && op->has(isa::Trait::waits);
  return entry->second =
             waits ? Poll::with_dcci
                   : Search(image, code, read.pc, read.pipe != Pipe::s).run(returns, true);
}

}  // namespace kiln::emu::checker
