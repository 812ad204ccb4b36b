// The built-in link scripts, which use GNU ld's MEMORY, SECTIONS and INCLUDE.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kiln::linker {

struct LinkScript {
  struct Memory {
    uint64_t origin = 0;
    uint64_t length = 0;
  };
  struct Rule {
    std::string section;
    uint64_t alignment = 1;
    std::string memory = {};
  };

  std::string chip;
  std::map<std::string, Memory, std::less<>> memories;
  std::vector<Rule> rules;  // in address order within each memory
};

// Throws InputError if the chip has no script.
LinkScript load_link_script(const std::string& chip);

}  // namespace kiln::linker
