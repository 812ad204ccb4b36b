// Compiler output, kept by content in KILN_CACHE_DIR (default ~/.cache/kiln). A cache that cannot
// be read or written only costs time.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace kiln::compiler {

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

// Changes whenever the file does; empty if there is none.
std::string file_stamp(const std::string& path);

struct Product {
  std::string bytes;
  std::string warnings = {};
  // What it was made from, and the files whose absence mattered.
  std::set<std::string> inputs = {};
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
