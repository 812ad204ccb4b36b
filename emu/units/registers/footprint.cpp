#include "emu/units/registers/footprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "emu/units/registers/liveness.h"
#include "emu/units/registers/runs.h"

namespace kiln::emu::registers {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

// Which micro-operations wait for which, through their registers and through barriers.
class Dependences {
 public:
  explicit Dependences(const Function& function) : function_(function) {}

  bool waits_for(uint32_t later, uint32_t earlier) {
    if (parents_.empty()) build();
    if (std::pair(later, earlier) == last_ordered_) return true;
    ++search_;
    std::vector<uint32_t> open{later};
    while (!open.empty()) {
      const uint32_t at = open.back();
      open.pop_back();
      for (const uint32_t parent : parents_[at]) {
        if (parent == kNone || parent < earlier || seen_[parent] == search_) continue;
        if (parent == earlier) {
          last_ordered_ = {later, earlier};
          return true;
        }
        seen_[parent] = search_;
        open.push_back(parent);
      }
    }
    return false;
  }

  // Whether a barrier holds back something that `later` waits for, until `earlier` or a store that
  // depends on it is complete.
  bool waits_across_barrier(uint32_t later, uint32_t earlier) {
    if (parents_.empty()) build();
    return first_store_[earlier] < stores_done_[later];
  }

 private:
  void follow_barriers() {
    const std::vector<MicroOp>& ops = function_.ops;
    stores_done_.assign(ops.size(), 0);
    first_store_.assign(ops.size(), kNone);
    uint32_t before_loads = 0;
    uint32_t before_stores = 0;
    uint32_t before_some_load = 0;
    for (uint32_t i = 0; i < ops.size(); ++i) {
      const MicroOp& op = ops[i];
      if (op.kind == Kind::barrier) {
        if ((op.variant & kStoreLoad) != 0) before_loads = i;
        if ((op.variant & kLoadStore) != 0)
          before_stores = std::max(before_stores, before_some_load);
        if ((op.variant & kStoreStore) != 0) before_stores = i;
      }
      uint32_t& done = stores_done_[i];
      if (op.touches_memory()) done = op.stores() ? before_stores : before_loads;
      for (const uint32_t parent : parents_[i]) {
        if (parent != kNone) done = std::max(done, stores_done_[parent]);
      }
      if (op.kind == Kind::load) before_some_load = std::max(before_some_load, done);
    }
    for (auto i = static_cast<uint32_t>(ops.size()); i-- > 0;) {
      if (ops[i].stores()) first_store_[i] = i;
      for (const uint32_t parent : parents_[i]) {
        if (parent != kNone) first_store_[parent] = std::min(first_store_[parent], first_store_[i]);
      }
    }
  }

  void build() {
    std::vector<uint32_t> writer(function_.slots, kNone);
    const auto writer_of = [&](Slot slot) { return slot == kNoSlot ? kNone : writer[slot]; };
    for (const MicroOp& op : function_.ops) {
      const auto index = static_cast<uint32_t>(parents_.size());
      parents_.push_back({writer_of(op.a), writer_of(op.b), writer_of(op.c), writer_of(op.mask),
                          writer_of(op.dst)});
      if (op.dst != kNoSlot) writer[op.dst] = index;
      if (op.dst2 != kNoSlot) writer[op.dst2] = index;
    }
    seen_.assign(parents_.size(), 0);
    follow_barriers();
  }

  const Function& function_;
  std::vector<std::array<uint32_t, 5>> parents_;
  std::vector<uint32_t> stores_done_;  // each starts after all the stores before this position
  std::vector<uint32_t> first_store_;  // that depends on each, or is it
  std::vector<uint32_t> seen_;
  uint32_t search_ = 0;
  std::pair<uint32_t, uint32_t> last_ordered_ = {kNone, kNone};
};

class Survey {
 public:
  Survey(const Function& function, const Trace& trace, const Origin& call)
      : function_(function),
        trace_(trace),
        call_(call),
        dependences_(function),
        heads_(function.ub_bytes / kBlockBytes, kNone) {
    result_.written.resize(heads_.size());
  }

  Footprint run() {
    const std::vector<ByteSet> live = live_bytes(function_, trace_);
    std::vector<bool> written(function_.slots);
    for (uint32_t i = 0; i < function_.ops.size(); ++i) {
      const MicroOp& op = function_.ops[i];
      if (op.kind == Kind::barrier) pass_barrier(op, i);
      if (live[i].any()) {
        check_defined(op, written);
        if (op.touches_memory()) access(op, i, live[i]);
      }
      const bool copies_nothing = op.kind == Kind::move && op.free && !written[op.a];
      if (op.dst != kNoSlot) written[op.dst] = !copies_nothing;
      if (op.dst2 != kNoSlot) written[op.dst2] = true;
    }
    for (auto& [key, blocks] : streams_)
      list(blocks, std::get<Access::Mode>(key), std::get<Type>(key));
    return std::move(result_);
  }

 private:
  // Bytes of one block that a later access could conflict with.
  struct Use {
    uint32_t op;
    BlockMask bytes;
    uint32_t next;
  };

  using Blocks = std::vector<std::pair<uint64_t, BlockMask>>;

  [[nodiscard]] Origin origin_of(const MicroOp& op) const {
    return {op.pc, call_.task, op.stack, call_.core, Pipe::v};
  }

  void list(Blocks& blocks, Access::Mode mode, Type type) {
    if (!std::ranges::is_sorted(blocks)) std::ranges::sort(blocks);
    RunMerger merger(result_.accesses, Space::ub, mode, type);
    for (size_t i = 0; i < blocks.size(); ++i) {
      const auto [block, bytes] = blocks[i];
      if (i + 1 < blocks.size() && blocks[i + 1].first == block) {
        blocks[i + 1].second |= bytes;
      } else {
        merger.add_bits(block * kBlockBytes, bytes);
      }
    }
    merger.finish();
  }

  void pass_barrier(const MicroOp& op, uint32_t index) {
    for (const Order order : {kStoreLoad, kLoadStore, kStoreStore}) {
      if ((op.variant & order) != 0) barrier_at_[order] = index;
    }
  }

  void check_defined(const MicroOp& op, const std::vector<bool>& written) {
    // Permutations and selections often take a spare register for lanes that nothing uses.
    if (op.kind == Kind::permute || op.kind == Kind::select) return;
    if (op.kind == Kind::move && op.free) return;
    for (const Slot slot : {op.a, op.b, op.c, op.mask}) {
      if (slot == kNoSlot || written[slot] || !reported_.emplace(op.pc, 0).second) continue;
      result_.findings.push_back(
          {.kind = FindingKind::uninit,
           .severity = Severity::warning,
           .message = "this reads a register that its vector function has not written",
           .fix = "write the register first: registers do not outlive a vector function",
           .sites = {{origin_of(op)}}});
    }
  }

  void access(const MicroOp& op, uint32_t index, const ByteSet& live) {
    const Placement& place = op.place;
    if (place.space != Space::ub) {
      result_.accesses.push_back({{place.space, place.address, place.lanes},
                                  op.stores() ? Access::Mode::write : Access::Mode::read});
      return;
    }
    // The checker follows undefined data bit by bit only where it is told that there are bytes.
    const Type type = op.kind == Kind::store && op.variant == 1 ? Type::u8 : Type::none;
    stream_ =
        &streams_[{op.stores() ? Access::Mode::write : Access::Mode::read, op.stack, op.pc, type}];
    const bool contiguous = place.index_bytes == 0 && place.share == 1 && place.step == op.lane &&
                            place.width == op.lane;
    const unsigned piece = contiguous ? unsigned{kBlockBytes} : op.lane;
    uint64_t open_block = 0;
    BlockMask open_bytes = 0;
    for (unsigned at = 0; at < kRegisterBytes; at += piece) {
      const uint64_t bits = live.bits(at, piece);
      if (bits == 0) continue;
      const uint64_t address = trace_.address_of(op, index, at / op.lane);
      check_lane(op, address, bits, at / op.lane);
      uint64_t block = address / kBlockBytes;
      for (uint64_t left = bits << (address % kBlockBytes); left != 0; left >>= 32, ++block) {
        if (block != open_block) touch(index, open_block, std::exchange(open_bytes, 0));
        open_block = block;
        open_bytes |= static_cast<BlockMask>(left);
      }
    }
    touch(index, open_block, open_bytes);
  }

  void check_lane(const MicroOp& op, uint64_t address, uint64_t bits, unsigned lane) const {
    const uint64_t end = address + static_cast<uint64_t>(std::bit_width(bits));
    const bool indexed = op.place.index_bytes != 0;
    const bool outside = end > function_.ub_bytes;
    if (!outside && !(indexed && address % op.place.width != 0)) return;
    const std::string what =
        fmt::format("{} {} UB[{:#x}..{:#x}]", indexed ? fmt::format("lane {}", lane) : "this",
                    op.stores() ? "writes" : "reads", address, end - 1);
    Fault fault = outside ? Fault(FindingKind::bounds,
                                  fmt::format("{}, but UB has {} bytes", what, function_.ub_bytes),
                                  indexed ? "correct the index, or mask the lane off"
                                          : "correct the address, or mask the lanes off")
                          : Fault(FindingKind::align, what + ", which is not on a 32-byte boundary",
                                  "make each offset a multiple of 32");
    fault.sites = {{origin_of(op)}};
    throw fault;
  }

  void touch(uint32_t index, uint64_t block, BlockMask bytes) {
    if (bytes == 0) return;
    const MicroOp& op = function_.ops[index];
    for (uint32_t* link = &heads_[block]; *link != kNone;) {
      Use& use = uses_[*link];
      const MicroOp& earlier = function_.ops[use.op];
      const BlockMask shared = use.bytes & bytes;
      if (shared != 0 && (op.stores() || earlier.stores())) {
        check_order(use.op, index, block * kBlockBytes + unsigned(std::countr_zero(shared)));
      }
      if (op.stores() || earlier.pc == op.pc) use.bytes &= ~bytes;
      if (use.bytes == 0) {
        *link = use.next;
      } else {
        link = &use.next;
      }
    }
    uses_.push_back({index, bytes, heads_[block]});
    heads_[block] = static_cast<uint32_t>(uses_.size() - 1);
    // What the function has stored already is neither an input nor new.
    const BlockMask fresh = bytes & ~result_.written[block];
    if (fresh != 0) stream_->emplace_back(block, fresh);
    if (op.stores()) result_.written[block] |= bytes;
  }

  void check_order(uint32_t first, uint32_t second, uint64_t address) {
    const MicroOp& a = function_.ops[first];
    const MicroOp& b = function_.ops[second];
    const Order order = !a.stores() ? kLoadStore : b.stores() ? kStoreStore : kStoreLoad;
    const bool same_register = a.moved == b.moved || a.original == b.original;
    if (barrier_at_[order] > first || same_register || reported_.contains({a.pc, b.pc})) return;
    if (dependences_.waits_across_barrier(second, first)) return;
    if (order == kLoadStore && dependences_.waits_for(second, first)) return;
    reported_.emplace(a.pc, b.pc);
    const auto name = [](const MicroOp& op) { return op.stores() ? "store" : "load"; };
    const auto api_name = [](const MicroOp& op) { return op.stores() ? "VEC_STORE" : "VEC_LOAD"; };
    result_.findings.push_back(
        {.kind = FindingKind::race,
         .message = fmt::format("this {} of UB[{:#x}] can overtake the {} at {{1}}: one vector "
                                "function holds both, with no local memory barrier between them",
                                name(b), address, name(a)),
         .fix = fmt::format("put `vf.barrier {}_{}` between them; in Ascend C, "
                            "LocalMemBar<MemType::{}, MemType::{}>()",
                            name(a), name(b), api_name(a), api_name(b)),
         .sites = {{origin_of(b), fmt::format("the later {}", name(b))},
                   {origin_of(a), fmt::format("the earlier {}", name(a))}}});
  }

  const Function& function_;
  const Trace& trace_;
  const Origin& call_;
  Dependences dependences_;
  std::vector<uint32_t> heads_;  // by block, into `uses_`
  std::vector<Use> uses_;
  // Each instruction's bytes are listed apart, so that neighbouring tiles do not run together.
  std::map<std::tuple<Access::Mode, StackId, uint64_t, Type>, Blocks> streams_;
  Blocks* stream_ = nullptr;
  std::array<uint32_t, kStoreStore + 1> barrier_at_ = {};
  std::set<std::pair<uint64_t, uint64_t>> reported_;
  Footprint result_;
};

}  // namespace

Footprint footprint_of(const Function& function, const Trace& trace, const Origin& call) {
  return Survey(function, trace, call).run();
}

}  // namespace kiln::emu::registers
