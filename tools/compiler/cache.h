// Compiler output, kept by content in KILN_CACHE_DIR (default ~/.cache/kiln). A cache that cannot
// be read or written only costs time. Processes and threads can share one: an entry appears whole,
// by a rename, and carries a checksum.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kiln::compiler {

// Empty if there is no cache.
std::string cache_folder();

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

// Changes whenever the file does; empty if there is none.
std::string file_stamp(const std::string& path);

struct Product {
  std::string bytes;
  std::string warnings = {};
  // What it was made from, and the files whose absence mattered.
  std::set<std::string> inputs = {};
  bool inputs_complete = true;  // if not, it is never stored

  void depend_on(const Product& part) {
    inputs.insert(part.inputs.begin(), part.inputs.end());
    inputs_complete &= part.inputs_complete;
  }
};

class CacheEntry {
 public:
  // Construct it before reading any input.
  explicit CacheEntry(const std::vector<std::string>& key);

  // Nothing unless every input still has the same content.
  [[nodiscard]] std::optional<Product> find() const;
  void store(const Product& product) const;

 private:
  std::string path_;  // empty without a cache
  int64_t started_ns_;
};

}  // namespace kiln::compiler
