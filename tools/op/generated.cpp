#include "tools/op/generated.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "tools/compiler/cache.h"

namespace kiln::op {
namespace {

void write_missing(const std::filesystem::path& folder, const Files& files) {
  for (const auto& [name, content] : files) {
    const std::filesystem::path path = folder / name;
    std::ostringstream present;
    present << std::ifstream(path).rdbuf();
    if (std::filesystem::exists(path) && present.str() == content) continue;
    std::filesystem::create_directories(path.parent_path());
    write_file(path, content);
  }
}

}  // namespace

GeneratedFolder::GeneratedFolder(const Files& files) {
  std::string digests;
  for (const auto& [name, content] : files) {
    digests += compiler::digest(name) + compiler::digest(content);
  }
  if (const std::string cache = compiler::cache_folder(); !cache.empty()) {
    try {
      path_ = std::filesystem::absolute(cache) / "operators" / compiler::digest(digests);
      write_missing(path_, files);
      return;
    } catch (const std::runtime_error&) {
      path_.clear();  // a cache that cannot be written only costs time
    }
  }
  temporary_ = std::make_shared<compiler::WorkFolder>();
  path_ = temporary_->path();
  write_missing(path_, files);
}

std::string include_line(const std::string& path) {
  if (path.find_first_of("\"\n") != std::string::npos) {
    throw InputError(
        fmt::format("{}: C++ cannot include a path with a quote or a line end; rename it", path));
  }
  return fmt::format("#include \"{}\"\n", path);
}

}  // namespace kiln::op
