#include "isa/support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "isa/support/error.h"
#include "isa/support/text.h"

namespace kiln {
namespace {

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash + 1);
}

std::string temporary_name(const std::string& beside) {
  static std::atomic<unsigned> count;
  return fmt::format("{}/.kiln-{}-{}.tmp", folder_of(beside), getpid(), count++);
}

struct FileCloser {
  void operator()(FILE* file) const { std::fclose(file); }
};

}  // namespace

std::string read_file(const std::string& path, uint64_t max_bytes) {
  const auto unreadable = [&] {
    return InputError(
        fmt::format("{}: cannot read: {}; check the path", path, std::strerror(errno)));
  };
  const std::unique_ptr<FILE, FileCloser> file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw unreadable();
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
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) fail();
    return;
  }
  std::array<char, PATH_MAX> resolved{};
  target_ = exists && realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
  // A file without a name leaves nothing behind when the process is killed.
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    const std::string name = temporary_name(target_);
    descriptor_ = open(name.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail();
    temporary_ = name;
  }
  if (exists) fchmod(descriptor_, old.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes = bytes.subspan(static_cast<size_t>(written));
  }
}

void AtomicFile::commit() {
  if (target_.empty()) return;
  if (temporary_.empty()) {
    const std::string name = temporary_name(target_);
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    temporary_ = name;
  }
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void AtomicFile::fail() const {
  throw InputError(
      fmt::format("{}: cannot write: {}; check that the folder exists, is writable and has room",
                  path_, std::strerror(errno)));
}

void write_file(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace kiln
