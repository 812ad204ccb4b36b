// The few readings and changes that the compiler makes to what clang and lld wrote.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::compiler {

class ElfFile {
 public:
  // Throws InputError unless the bytes are ELF.
  explicit ElfFile(std::string bytes);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] bool has_section(std::string_view name) const { return find(name) != nullptr; }
  // Empty if there is none.
  [[nodiscard]] std::string_view section(std::string_view name) const;
  // An object file can have many sections of one name.
  [[nodiscard]] std::string sections_joined(std::string_view name) const;
  // From `address` to the end of its section.
  [[nodiscard]] std::string_view loaded_at(uint64_t address) const;
  // Sizes by address.
  [[nodiscard]] std::map<uint64_t, uint64_t> functions() const;

  [[nodiscard]] std::vector<std::string> undefined_symbols() const;

  // These give the bytes of the changed file.
  [[nodiscard]] std::string with_section(std::string_view name, std::string content) const;
  // Lets two compilations of one source be linked together.
  [[nodiscard]] std::string with_definitions_suffixed(std::string_view suffix) const;

 private:
  struct Section {
    std::string name;
    size_t index;
    uint32_t type;
    uint32_t link;
    uint32_t info;
    bool loaded;
    uint64_t address;
    uint64_t offset;
    uint64_t bytes;  // in the file
  };

  [[nodiscard]] const Section* find(std::string_view name) const;
  [[nodiscard]] std::string_view content(const Section& section) const;
  [[nodiscard]] std::string with_contents(std::map<size_t, std::string> by_index) const;

  std::string bytes_;
  std::vector<Section> sections_;  // from index 1
};

}  // namespace kiln::compiler
