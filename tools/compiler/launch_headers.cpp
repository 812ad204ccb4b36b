#include "tools/compiler/launch_headers.h"

#include <fmt/core.h>

#include <filesystem>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/compiler/cache.h"
#include "tools/compiler/elf_file.h"

namespace kiln::compiler {

void write_launch_headers(const std::string& object, const std::string& folder) {
  // Each record is a name and then its parameters' types, from kiln::Launcher of kiln/launch.h.
  const std::string records = ElfFile(object).sections_joined(".kiln.launchers");
  for (const std::string_view record : split(records, '\0')) {
    if (record.empty()) continue;
    const std::string_view name = record.substr(0, record.find(','));
    const std::string text = fmt::format(
        "#pragma once\n#include <stdint.h>\n\n#include \"acl/acl_base.h\"\n\n"
        "#ifndef ACLRT_LAUNCH_KERNEL\n#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel\n"
        "#endif\n\nextern \"C\" uint32_t aclrtlaunch_{}(uint32_t blocks, aclrtStream stream{});\n",
        name, record.substr(name.size()));
    const std::string path = fmt::format("{}/aclrtlaunch_{}.h", folder, name);
    std::error_code reported_by_write;
    std::filesystem::create_directories(folder, reported_by_write);
    // An unchanged header keeps its time, so that nothing is built again for it.
    if (file_stamp(path).empty() || read_file(path, kMaxTextFileBytes) != text)
      write_file(path, text);
  }
}

}  // namespace kiln::compiler
