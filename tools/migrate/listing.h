// Every NPU instruction of an image, whether or not it ever runs.
#pragma once

#include <map>

#include "isa/table/encoding.h"
#include "linker/source_map.h"
#include "tools/migrate/migration.h"

namespace kiln::migrate {

struct Listed {
  isa::Instruction instruction;
  std::vector<Line> lines;  // several for a library function that several lines call
  bool in_library = false;
};

class Listing {
 public:
  explicit Listing(linker::ImagePtr image);

  [[nodiscard]] const linker::Image& image() const { return *image_; }
  [[nodiscard]] const std::map<uint64_t, Listed>& instructions() const { return instructions_; }

 private:
  void add_user_lines(uint64_t pc, unsigned depth, std::vector<Line>& lines) const;

  linker::ImagePtr image_;
  linker::SourceMap map_;
  std::map<uint64_t, Listed> instructions_;  // by address
  std::multimap<uint64_t, uint64_t> calls_;  // from a function to its call sites
};

}  // namespace kiln::migrate
