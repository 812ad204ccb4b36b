#include "isa/support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

#include "isa/support/error.h"
#include "isa/support/outputs.h"
#include "isa/support/parse_whole.h"
#include "isa/support/temporary.h"
#include "isa/support/text.h"

namespace kiln {
namespace {

constexpr int kMostLinks = 40;  // as in Linux

// Where a chain of links ends, whether or not a file is there. It ends early in /proc/self/fd,
// whose links stand for open descriptors. Gives nothing, with errno set, if a folder is missing.
std::optional<std::filesystem::path> follow_links(std::filesystem::path path) {
  namespace fs = std::filesystem;
  for (int links = 0; links <= kMostLinks; ++links) {
    std::error_code error;
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
    errno = error.value();
    if (error) return std::nullopt;
    path = folder / path.filename();
    if (!fs::is_symlink(path, error) || fs::equivalent(folder, "/proc/self/fd", error)) return path;
    path = folder / fs::read_symlink(path, error);
  }
  errno = ELOOP;
  return std::nullopt;
}

struct FileCloser {
  void operator()(FILE* file) const { std::fclose(file); }
};

}  // namespace

std::string read_file(const std::string& path, uint64_t max_bytes) {
  const auto unreadable = [&] {
    const bool garbled = path.find("\uFFFD") != std::string::npos;
    return InputError(
        fmt::format("{}: cannot read: {}; {}", path, std::strerror(errno),
                    garbled ? "save the file that names it as UTF-8" : "check the path"));
  };
  const std::unique_ptr<FILE, FileCloser> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw unreadable();
  note_input(path);
  const auto check_size = [&](uint64_t size) {
    if (size <= max_bytes) return;
    throw InputError(fmt::format(
        "{}: larger than the limit of {} bytes; check that it is the right file, or split it", path,
        max_bytes));
  };
  std::string bytes;
  if (struct stat status{}; fstat(fileno(file.get()), &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(static_cast<uint64_t>(status.st_size));
    bytes.reserve(static_cast<size_t>(status.st_size));
  }
  std::array<char, 1 << 16> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(bytes.size() + count);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) throw unreadable();
  return bytes;
}

std::string read_text_file(const std::string& path, uint64_t max_bytes) {
  return normalise_text(read_file(path, max_bytes));
}

AtomicFile::AtomicFile(const std::string& path) : path_(path) {
  const std::optional<std::filesystem::path> end = follow_links(path);
  if (!end) fail();
  if (std::error_code none;
      std::filesystem::equivalent(end->parent_path(), "/proc/self/fd", none)) {
    inherited_ = parse_whole<int>(end->filename().native()).value_or(-1);
    if (fcntl(inherited_, F_GETFD) < 0) fail();
    return;
  }
  struct stat old{};
  const bool exists = stat(end->c_str(), &old) == 0;
  if (!exists && errno != ENOENT) fail();
  if (exists && S_ISDIR(old.st_mode)) {
    errno = EISDIR;
    fail();
  }
  // Renaming would replace a read-only file as readily as any other.
  if (exists && eaccess(end->c_str(), W_OK) != 0) fail();
  if (exists && !S_ISREG(old.st_mode)) return;
  if (eaccess(end->parent_path().c_str(), W_OK | X_OK) != 0) fail();
  target_ = *end;
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void AtomicFile::open() {
  require_no_clash(path_);
  if (inherited_ >= 0) {
    std::fflush(nullptr);  // what has been printed to the same descriptor comes first
    descriptor_ = fcntl(inherited_, F_DUPFD_CLOEXEC, 0);
  } else if (target_.empty()) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    temporary_ =
        std::make_unique<TemporaryPath>(std::filesystem::path(target_).replace_filename(".kiln-"));
    descriptor_ = ::open(temporary_->path().c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail();
  if (struct stat old{}; temporary_ && stat(target_.c_str(), &old) == 0) {
    fchmod(descriptor_, old.st_mode & 0777);
  }
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  if (descriptor_ < 0) open();
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes = bytes.subspan(static_cast<size_t>(written));
  }
}

void AtomicFile::commit() {
  if (descriptor_ < 0) open();
  require_no_clash(path_);
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (temporary_ && std::rename(temporary_->path().c_str(), target_.c_str()) != 0) fail();
  temporary_.reset();
}

void AtomicFile::fail() const {
  throw InputError(
      fmt::format("{}: cannot write: {}; check that the folder exists and has room, and that it "
                  "and the file are writable",
                  path_, std::strerror(errno)));
}

void write_file(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace kiln
