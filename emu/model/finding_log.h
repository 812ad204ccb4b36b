#pragma once

#include <memory>
#include <unordered_map>

#include "emu/model/finding.h"

namespace kiln::emu {

// Folds repeats of one kind and severity between the same instructions, on any core, into the
// earliest. It drops nothing, so its size follows the code and not the length of the run.
class FindingLog {
 public:
  // Tasks come in order. Instructions of two images are distinct, even at one address.
  void add_task(TaskId task, const void* image);

  // Gives the finding if it is a new one, else null.
  const Finding* add(Finding finding);

  // Counts a repeat without the cost of wording it. False if it would be a new finding.
  bool add_repeat(FindingKind kind, Severity severity, std::initializer_list<Origin> sites,
                  Cycle cycle, const Gap* gap = nullptr);

  // By time of first occurrence, so causes come before their consequences.
  [[nodiscard]] std::vector<Finding> sorted() const;
  [[nodiscard]] size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    std::shared_ptr<const Finding> first;  // shared with snapshots
    uint64_t count = 0;
    std::vector<Gap> gaps = {};

    void add_gap(const Gap& gap);
  };

  [[nodiscard]] uint64_t key_of(const Origin& origin) const;

  std::vector<Entry> entries_;
  std::unordered_map<uint64_t, size_t> positions_;
  std::vector<std::pair<TaskId, const void*>> images_;  // from each task where the image changes
};

}  // namespace kiln::emu
