// Tells the loads and stores of a tensor's GetValue and SetValue from those through plain pointers.
// In GM, the vendor's compiler orders only the former against the other pipes.
#pragma once

#include <algorithm>
#include <map>

#include "linker/source_map.h"

namespace kiln::emu {

// It only caches, so snapshots may share one.
class TensorAccessors {
 public:
  bool contains(const linker::ImagePtr& image, uint64_t pc) {
    const auto [answer, is_new] = answers_.try_emplace({image.get(), pc});
    if (!is_new) return answer->second;
    const linker::SourceMap& sources = sources_.try_emplace(image, image).first->second;
    return answer->second =
               std::ranges::any_of(sources.frames(pc), [](const linker::SourceFrame& frame) {
                 return frame.library && (frame.function.starts_with("GetValue") ||
                                          frame.function.starts_with("SetValue"));
               });
  }

 private:
  std::map<linker::ImagePtr, linker::SourceMap> sources_;
  std::map<std::pair<const linker::Image*, uint64_t>, bool> answers_;
};

}  // namespace kiln::emu
