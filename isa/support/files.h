#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace kiln {

inline constexpr uint64_t kMaxTextFileBytes = uint64_t{64} << 20;

// Both throw InputError if the file is missing, unreadable or larger than `max_bytes`.
std::string read_file(const std::string& path, uint64_t max_bytes);
// As read_file, then normalise_text.
std::string read_text_file(const std::string& path, uint64_t max_bytes = kMaxTextFileBytes);

// A file that replaces `path` on commit(), and leaves the old one whole if that never happens.
// A path that names a device or a pipe is written directly. Failures throw InputError.
class AtomicFile {
 public:
  explicit AtomicFile(const std::string& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::string path_;       // as the user gave it
  std::string target_;     // with links resolved; empty when written directly
  std::string temporary_;  // empty while the new file has no name
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace kiln
