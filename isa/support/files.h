#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kiln {

inline constexpr uint64_t kMaxTextFileBytes = uint64_t{64} << 20;

// Both throw InputError if the file is missing, unreadable or larger than `max_bytes`.
std::string read_file(const std::string& path, uint64_t max_bytes);
// As read_file, then normalise_text.
std::string read_text_file(const std::string& path, uint64_t max_bytes = kMaxTextFileBytes);

class TemporaryPath;

// A file that replaces `path` on commit(), and leaves the old one whole if that never happens.
// A symbolic link stays, and its target is replaced. A device, a pipe or a descriptor such as
// /dev/stdout is written directly. Failures throw InputError.
class AtomicFile {
 public:
  // Checks that the path can be written, and touches nothing yet.
  explicit AtomicFile(const std::string& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

  // The whole path, without links, of the file to replace. Empty if it is written directly.
  [[nodiscard]] const std::string& target() const { return target_; }

 private:
  [[noreturn]] void fail() const;
  void open();

  std::string path_;  // as the user gave it
  std::string target_;
  int inherited_ = -1;  // the descriptor that the path names
  std::unique_ptr<TemporaryPath> temporary_;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace kiln
