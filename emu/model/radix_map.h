#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

namespace kiln::emu {

// An ordered map for keys that come in clusters, such as the numbers of lines of memory. It is a
// tree with 64 branches to a node, so a look-up compares nothing, and neighbours share their nodes.
// Its root is only as high as the bits in which keys differ.
// Keys are below 2^60. Adding one moves no value, except in a copy of a map.
template <class Value>
class RadixMap {
 public:
  [[nodiscard]] size_t size() const { return values_ - free_values_.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  // Null if there is none.
  [[nodiscard]] const Value* find(uint64_t key) const {
    if (!spans(key)) return nullptr;
    uint32_t at = root_;
    for (unsigned level = height_; level-- > 0;) {
      const Node& node = nodes_[at];
      const unsigned branch = branch_of(key, level);
      if ((node.present >> branch & 1) == 0) return nullptr;
      at = node.children[branch];
    }
    return &chunks_[at / kChunk][at % kChunk];
  }
  [[nodiscard]] Value* find(uint64_t key) {
    return const_cast<Value*>(static_cast<const RadixMap&>(*this).find(key));
  }

  // Adds Value() if there is none.
  Value& operator[](uint64_t key) {
    if (!spans(key)) [[unlikely]]
      reach(key);
    uint32_t at = root_;
    for (unsigned level = height_; level-- > 0;) {
      const unsigned branch = branch_of(key, level);
      if ((nodes_[at].present >> branch & 1) == 0)
        link(at, branch, level == 0 ? new_value() : new_node());
      at = nodes_[at].children[branch];
    }
    return value(at);
  }

  // Calls keep(key, value) for the keys from `first` to `last` in order, and erases those for which
  // it gives false. It must not add keys.
  template <class Keep>
  void sweep(uint64_t first, uint64_t last, Keep keep) {
    if (!empty() && first >> kBits * height_ <= prefix_ && lowest() <= last)
      sweep_node(root_, height_ - 1, lowest(), first, last, keep);
  }
  // Calls visit(key, value) for every key in order.
  template <class Visit>
  void for_each(Visit visit) const {
    if (!empty()) visit_node(root_, height_ - 1, lowest(), visit);
  }

 private:
  static constexpr unsigned kBits = 6;
  static constexpr unsigned kBranches = 1 << kBits;
  static constexpr size_t kChunk = 64;

  struct Node {
    uint64_t present = 0;
    std::array<uint32_t, kBranches> children = {};  // nodes, or at level 0 values
  };

  static unsigned branch_of(uint64_t key, unsigned level) {
    return (key >> kBits * level) % kBranches;
  }
  [[nodiscard]] bool spans(uint64_t key) const { return key >> kBits * height_ == prefix_; }
  [[nodiscard]] uint64_t lowest() const { return prefix_ << kBits * height_; }
  Value& value(uint32_t index) { return chunks_[index / kChunk][index % kChunk]; }

  static uint32_t take_last(std::vector<uint32_t>& indices) {
    const uint32_t last = indices.back();
    indices.pop_back();
    return last;
  }
  [[gnu::noinline]] uint32_t new_node() {
    if (!free_nodes_.empty()) return take_last(free_nodes_);
    nodes_.emplace_back();
    return static_cast<uint32_t>(nodes_.size() - 1);
  }
  [[gnu::noinline]] uint32_t new_value() {
    if (!free_values_.empty()) return take_last(free_values_);
    if (values_ % kChunk == 0) chunks_.emplace_back().reserve(kChunk);
    chunks_.back().emplace_back();
    return values_++;
  }
  void link(uint32_t parent, unsigned branch, uint32_t child) {
    nodes_[parent].present |= uint64_t{1} << branch;
    nodes_[parent].children[branch] = child;
  }
  [[gnu::noinline]] void reach(uint64_t key) {
    if (empty()) {
      if (height_ == 0) root_ = new_node();
      height_ = 1;
      prefix_ = key >> kBits;
    }
    for (; !spans(key); prefix_ >>= kBits, ++height_) {
      const uint32_t above = new_node();
      link(above, prefix_ % kBranches, root_);
      root_ = above;
    }
  }

  // `base` is the node's lowest key, which is at most `last`.
  template <class Keep>
  void sweep_node(uint32_t at, unsigned level, uint64_t base, uint64_t first, uint64_t last,
                  Keep& keep) {
    const unsigned skipped = first > base ? branch_of(first, level) : 0;
    for (uint64_t bits = nodes_[at].present >> skipped << skipped; bits != 0; bits &= bits - 1) {
      const auto branch = static_cast<uint64_t>(std::countr_zero(bits));
      const uint64_t key = base + (branch << kBits * level);
      if (key > last) return;
      const uint32_t child = nodes_[at].children[branch];
      if (level > 0) {
        sweep_node(child, level - 1, key, first, last, keep);
        if (nodes_[child].present != 0) continue;
        free_nodes_.push_back(child);
      } else {
        if (keep(key, value(child))) continue;
        value(child) = Value();
        free_values_.push_back(child);
      }
      nodes_[at].present &= ~(uint64_t{1} << branch);
    }
  }

  template <class Visit>
  void visit_node(uint32_t at, unsigned level, uint64_t base, Visit& visit) const {
    for (uint64_t bits = nodes_[at].present; bits != 0; bits &= bits - 1) {
      const auto branch = static_cast<uint64_t>(std::countr_zero(bits));
      const uint64_t key = base + (branch << kBits * level);
      const uint32_t child = nodes_[at].children[branch];
      if (level > 0) {
        visit_node(child, level - 1, key, visit);
      } else {
        visit(key, chunks_[child / kChunk][child % kChunk]);
      }
    }
  }

  std::vector<Node> nodes_;
  std::vector<std::vector<Value>> chunks_;
  std::vector<uint32_t> free_nodes_;
  std::vector<uint32_t> free_values_;
  uint32_t values_ = 0;  // free ones too
  uint32_t root_ = 0;
  unsigned height_ = 0;
  uint64_t prefix_ = UINT64_MAX;  // of every key: its bits above the root's
};

}  // namespace kiln::emu
