#include "tools/fix/mirror.h"

#include <fstream>

#include "isa/support/error.h"

namespace kiln::fix {

namespace fs = std::filesystem;

Mirror::Mirror() : root_(fs::canonical(fs::temp_directory_path()) / "kiln-fix-") {
  open_folder("/");
  fs::permissions(root_.path(), fs::perms::owner_all);
}

std::string Mirror::inside(const std::string& original) const {
  return root_.path() + fs::weakly_canonical(fs::absolute(original)).string();
}

std::string Mirror::original_of(const std::string& path) const {
  const std::string resolved = fs::weakly_canonical(fs::absolute(path));
  return resolved.starts_with(root_.path()) ? resolved.substr(root_.path().size()) : resolved;
}

// Makes it a folder of links, in place of a link to a folder.
void Mirror::open_folder(const fs::path& folder) {
  if (folder.has_relative_path()) open_folder(folder.parent_path());
  const fs::path place = root_.path() + (folder.has_relative_path() ? folder.string() : "");
  if (fs::is_directory(fs::symlink_status(place))) return;
  fs::remove(place);
  fs::create_directory(place);
  for (const auto& entry :
       fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.path() != root_.path())
      fs::create_symlink(entry.path(), place / entry.path().filename());
  }
}

void Mirror::write(const std::string& original, const std::string& content) {
  open_folder(fs::path(original).parent_path());
  const std::string place = root_.path() + original;
  fs::remove(place);  // a link would lead the write to the original
  if (!(std::ofstream(place, std::ios::binary) << content << std::flush)) {
    throw InputError(place + ": cannot be written; free some space, or set TMPDIR");
  }
}

}  // namespace kiln::fix
