// A stand-in for the file system, in which some files are edited copies and everything else is a
// link to the original. A kernel builds there as it does at home, whatever it includes.
#pragma once

#include <filesystem>

#include "isa/support/temporary.h"

namespace kiln::fix {

class Mirror {
 public:
  Mirror();

  [[nodiscard]] const std::string& root() const { return root_.path(); }
  // Where an original is in the mirror.
  [[nodiscard]] std::string inside(const std::string& original) const;
  // Of a path in the mirror or outside it, with links resolved.
  [[nodiscard]] std::string original_of(const std::string& path) const;

  // Gives the original's place in the mirror this content. Throws InputError.
  void write(const std::string& original, const std::string& content);

 private:
  void open_folder(const std::filesystem::path& folder);

  TemporaryPath root_;
};

}  // namespace kiln::fix
