#include "tools/compiler/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "isa/support/error.h"
#include "isa/support/files.h"
#include "isa/support/outputs.h"
#include "isa/support/text.h"

namespace kiln::compiler {
namespace {

namespace fs = std::filesystem;

// An entry is this, the digest of the rest, then NUL-terminated fields: the warnings; a path, a
// stamp and a digest for each input; an empty field. The product's bytes follow.
constexpr std::string_view kFormat = "kiln cache 2\n";
constexpr size_t kDigestDigits = 32;
constexpr uint64_t kMaxCacheBytes = uint64_t{2} << 30;

int64_t nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

std::string content_digest(const std::string& path) {
  return file_stamp(path).empty() ? "" : digest(read_file(path, kMaxTextFileBytes));
}

std::string_view take_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find('\0'));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

// Drops the entries that were used longest ago. Other processes may be doing the same.
void prune(const fs::path& folder) {
  std::vector<std::tuple<int64_t, uint64_t, fs::path>> entries;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    struct stat status{};
    if (path.extension() != ".kiln-cache" || stat(path.c_str(), &status) != 0) continue;
    entries.emplace_back(nanoseconds(status.st_mtim), status.st_size, path);
  }
  std::ranges::sort(entries, std::greater{});
  uint64_t total = 0;
  for (const auto& [time, bytes, path] : entries) {
    total += bytes;
    if (total > kMaxCacheBytes) fs::remove(path);
  }
}

}  // namespace

std::string cache_folder() {
  if (const char* chosen = std::getenv("KILN_CACHE_DIR")) return chosen;
  if (const char* caches = std::getenv("XDG_CACHE_HOME")) return std::string(caches) + "/kiln";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.cache/kiln" : "";
}

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string file_stamp(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return fmt::format("{} {} {}", status.st_ino, status.st_size, nanoseconds(status.st_ctim));
}

CacheEntry::CacheEntry(const std::vector<std::string>& key) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);  // the clock that stamps files
  started_ns_ = nanoseconds(now);
  std::string digests;
  for (const std::string& part : key) digests += digest(part);
  const std::string folder = cache_folder();
  if (!folder.empty()) path_ = fmt::format("{}/{}.kiln-cache", folder, digest(digests));
}

std::optional<Product> CacheEntry::find() const try {
  if (file_stamp(path_).empty()) return std::nullopt;
  const std::string entry = read_file(path_, kMaxCacheBytes);
  if (!entry.starts_with(kFormat) || entry.size() < kFormat.size() + kDigestDigits) {
    return std::nullopt;
  }
  std::string_view rest = std::string_view(entry).substr(kFormat.size() + kDigestDigits);
  if (entry.compare(kFormat.size(), kDigestDigits, digest(rest)) != 0) return std::nullopt;
  Product product;
  product.warnings = take_field(rest);
  for (std::string path; !(path = take_field(rest)).empty();) {
    const std::string_view stamp = take_field(rest);
    const std::string_view content = take_field(rest);
    if (file_stamp(path) != stamp && content_digest(path) != content) return std::nullopt;
    product.inputs.insert(path);
    if (!content.empty()) note_input(path);
  }
  product.bytes = rest;
  utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
  return product;
} catch (const InputError&) {
  return std::nullopt;
}

void CacheEntry::store(const Product& product) const try {
  if (path_.empty() || !product.inputs_complete) return;
  std::string body = product.warnings;
  std::erase(body, '\0');
  body += '\0';
  for (const std::string& path : product.inputs) {
    const std::string content = content_digest(path);
    struct stat status{};
    // The compiler may have seen other content than this.
    if (stat(path.c_str(), &status) == 0 && nanoseconds(status.st_ctim) > started_ns_) return;
    // Within one tick of the clock, a file can change and keep its stamp.
    const bool settled = nanoseconds(status.st_ctim) < started_ns_;
    body += path + '\0' + (settled ? file_stamp(path) : "?") + '\0' + content + '\0';
  }
  body += '\0' + product.bytes;
  const fs::path folder = fs::path(path_).parent_path();
  fs::create_directories(folder);
  const std::string checksum = digest(body);
  write_file(path_, std::string(kFormat) + checksum + body);
  if (checksum.starts_with("00")) prune(folder);
} catch (const std::runtime_error&) {
  return;
}

}  // namespace kiln::compiler
