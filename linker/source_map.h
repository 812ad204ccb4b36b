// From addresses to source lines and back, by an image's DWARF.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "linker/image.h"

namespace kiln::linker {

struct SourceFrame {
  std::string file;
  unsigned line = 0;
  std::string function;
  bool library = false;  // the file is not the user's own
};

struct LineRow {
  uint64_t address = 0;
  uint64_t end = 0;
  std::string file;
  unsigned line = 0;
  bool library = false;
  bool typed_gm = false;  // the row starts with a load or store through a `__gm__` pointer
};

// The compiler gives this column to such a load or store.
inline constexpr int kTypedGmColumn = 65535;

// Not for use from two threads at once.
class SourceMap {
 public:
  explicit SourceMap(ImagePtr image);
  ~SourceMap();

  // Innermost first: the line itself, then the calls that it was inlined through.
  // Empty if the image says nothing of this address.
  [[nodiscard]] const std::vector<SourceFrame>& frames(uint64_t pc) const;

  // Sorted by address.
  [[nodiscard]] const std::vector<LineRow>& lines() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::linker
