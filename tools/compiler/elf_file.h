// The few readings and changes that the compiler makes to what clang and lld wrote.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace kiln::compiler {

class ElfFile {
 public:
  explicit ElfFile(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool has_section(std::string_view name) const { return find_section(name) != 0; }
  // Empty if there is none.
  [[nodiscard]] std::string_view section(std::string_view name) const;
  // From `address` to the end of its section.
  [[nodiscard]] std::string_view loaded_at(uint64_t address) const;
  // Sizes by address.
  [[nodiscard]] std::map<uint64_t, uint64_t> functions() const;

  // Lets two compilations of one source be linked together.
  void suffix_definitions(std::string_view suffix);
  void replace_section(std::string_view name, std::string_view content);

 private:
  [[nodiscard]] size_t find_section(std::string_view name) const;
  [[nodiscard]] std::string_view content(size_t section) const;
  void set_content(size_t section, std::string_view content);

  std::string bytes_;
};

}  // namespace kiln::compiler
