#include "tools/op/repository.h"

#include <algorithm>
#include <tuple>

#include "isa/support/files.h"
#include "isa/support/text.h"

namespace kiln::op {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxIndexedEntries = 300000;

bool is_among(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool is_file(const Path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool holds(const Path& folder, const Path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::vector<std::string> included_names(const Path& file) {
  const std::string text = read_text_file(file);
  std::vector<std::string> names;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line);
    if (!line.starts_with('#') || !trim(line.substr(1)).starts_with("include")) continue;
    const size_t open = line.find_first_of("\"<");
    const size_t close = line.find_first_of("\">", open + 1);
    if (open != line.npos && close != line.npos)
      names.emplace_back(line.substr(open + 1, close - open - 1));
  }
  return names;
}

std::optional<Path> find_in(const Paths& folders, const Path& name) {
  for (const Path& folder : folders) {
    if (is_file(folder / name)) return fs::canonical(folder / name);
  }
  return std::nullopt;
}

// How many folders of the path the spelling leaves out, if it names the others in order.
std::optional<size_t> folders_skipped(const Path& spelling, const Path& path) {
  size_t skipped = 0;
  Path rest = path;
  for (Path wanted = spelling; !wanted.empty(); wanted = wanted.parent_path()) {
    if (wanted.filename() == ".." || wanted.filename() == ".") break;
    for (; rest.filename() != wanted.filename(); rest = rest.parent_path(), ++skipped) {
      if (!rest.has_relative_path()) return std::nullopt;
    }
    rest = rest.parent_path();
  }
  return skipped;
}

// The folder of the operator that the file is part of. Empty for shared code.
Path owner_of(const Path& file) {
  for (Path above = file.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (is_among(above.filename(), {"common", "inc", "include", "utils"})) continue;
    std::error_code absent;
    if (fs::exists(above / "op_host", absent) || fs::exists(above / "op_kernel", absent))
      return above;
  }
  return {};
}

// An operator's op_api/ is its C wrapper, but tiling functions use common/inc/op_api/.
bool is_no_part_of_a_run(const Path& folder) {
  const std::string name = folder.filename();
  if (name == "op_api") return folder.parent_path().filename() != "inc";
  return name.starts_with('.') || is_among(name, {"build", "build_out", "config", "docs",
                                                  "examples", "experimental", "scripts", "tests"});
}

bool in_opposite_halves(const Path& first, const Path& second) {
  const auto in = [](const Path& path, const char* half) {
    return std::ranges::count(path, half) > 0;
  };
  return (in(first, "op_host") && in(second, "op_kernel")) ||
         (in(first, "op_kernel") && in(second, "op_host"));
}

}  // namespace

Path root_of(const Path& folder) {
  constexpr int kFoldersWithoutCmake = 2;
  Path root = folder;
  int gap = 0;
  for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    std::error_code ignored;
    if (fs::exists(above / ".git", ignored)) return above;
    if (gap > kFoldersWithoutCmake) continue;
    gap = is_file(above / "CMakeLists.txt") ? 0 : gap + 1;
    if (gap == 0) root = above;
  }
  return root;
}

bool is_for_other_chip(const Path& path, unsigned npu_arch) {
  return std::ranges::any_of(path, [&](const Path& part) {
    const std::string name = part.stem();
    const size_t at = name.rfind("arch");
    if (at == name.npos || (at > 0 && name[at - 1] != '_')) return false;
    const std::string digits = name.substr(at + 4);
    if (digits.size() != 2 || digits.find_first_not_of("0123456789") != name.npos) return false;
    return npu_arch == 2201 ? !is_among(digits, {"22", "32"}) : digits != "35";
  });
}

Repository::Repository(Path operator_folder, Paths others, unsigned npu_arch)
    : folder_(std::move(operator_folder)), others_(std::move(others)), npu_arch_(npu_arch) {}

const std::multimap<std::string, Path>& Repository::index() {
  if (index_) return *index_;
  index_.emplace();
  add_to_index(root_of(folder_));
  for (const Path& other : others_) add_to_index(other);
  return *index_;
}

void Repository::add_to_index(const Path& root) {
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                         error);
  for (size_t seen = 0; entry != fs::end(entry) && seen < kMaxIndexedEntries;
       entry.increment(error), ++seen) {
    const std::string name = entry->path().filename();
    if (!entry->is_directory(error)) {
      index_->emplace(name, entry->path());
    } else if (is_no_part_of_a_run(entry->path()) && !holds(entry->path(), folder_)) {
      entry.disable_recursion_pending();
    }
  }
}

std::optional<Path> Repository::nearest(const Path& spelling, const Path& includer) {
  const Path own_folder = owner_of(includer);
  std::optional<std::tuple<bool, bool, bool, ptrdiff_t, size_t, Path>> best;
  const auto [first, last] = index().equal_range(spelling.filename());
  for (auto entry = first; entry != last; ++entry) {
    const Path& path = entry->second;
    const std::optional<size_t> skipped = folders_skipped(spelling, path);
    if (!skipped || path == includer || !is_file(path)) continue;
    const Path owner = owner_of(path);
    const bool foreign = !owner.empty() && owner != own_folder && owner != folder_ &&
                         std::ranges::count(spelling, owner.filename()) == 0;
    const ptrdiff_t shared_folders =
        std::distance(path.begin(), std::ranges::mismatch(path, includer).in1);
    const std::tuple rank(foreign, in_opposite_halves(path, includer),
                          is_for_other_chip(path.lexically_relative(folder_), npu_arch_),
                          -shared_folders, *skipped, path);
    if (!best || rank < *best) best = rank;
  }
  return best ? std::optional(std::get<Path>(*best)) : std::nullopt;
}

FoundHeaders Repository::find_headers(const Paths& sources, const Paths& user,
                                      const Paths& library) {
  FoundHeaders found{{sources.begin(), sources.end()}, {}};
  for (Paths pending = sources; !pending.empty();) {
    const Path file = pending.back();
    pending.pop_back();
    for (const Path name : included_names(file)) {
      if (!name.has_extension()) continue;  // the standard library's
      std::optional<Path> header = find_in({file.parent_path()}, name);
      if (!header) header = find_in(user, name);
      if (!header && !find_in(library, name) && !find_in({"/usr/include"}, name)) {
        const Path stand_in = (kForwardingFolder / name).lexically_normal();
        if (found.forwarding.contains(stand_in) || *stand_in.begin() == ".." || name.is_absolute())
          continue;
        header = nearest(name, file);
        // Older toolkits had the tiling headers of the high-level calls in a folder of their own.
        if (!header && *name.begin() == "tiling")
          header = nearest("adv_api" / name.lexically_relative("tiling"), file);
        if (header) found.forwarding[stand_in] = include_line(*header);
      }
      if (header && found.files.insert(*header).second) pending.push_back(*header);
    }
  }
  return found;
}

Paths Repository::sources_under(const Path& folder) {
  const std::string prefix = folder / "";
  Paths sources;
  for (const auto& [name, path] : index()) {
    if ((name.ends_with(".cpp") || name.ends_with(".cc")) && path.native().starts_with(prefix)) {
      sources.push_back(path);
    }
  }
  return sources;
}

}  // namespace kiln::op
