#include "tools/compiler/standard_headers.h"

#include <doctest/doctest.h>

namespace kiln::compiler {
namespace {

// `int name;` from a header at `path`, between two pieces of the user's.
std::string including(const std::string& before, const std::string& path,
                      const std::string& after) {
  return "# 1 \"k.cpp\"\n" + before + "\n# 1 \"" + path + "\" 1 3\nint name;\n# 3 \"k.cpp\" 2\n" +
         after + "\n";
}

TEST_CASE("a standard header leaves the text, and every other line keeps its place") {
  const SeparatedText parts =
      separate_standard_headers(including("struct A {};", "/usr/include/a.h", "int b;"));
  CHECK(parts.standard.find("# 1 \"/usr/include/a.h\" 1 3\nint name;\n") != std::string::npos);
  CHECK(parts.rest ==
        "# 1 \"k.cpp\"\nstruct A {};\n# 1 \"/usr/include/a.h\" 1 3\n# 3 \"k.cpp\" 2\nint b;\n");
}

TEST_CASE("a header stays if the text around it matters, or if it is not the system's") {
  for (const std::string& text : {
           including("namespace inner {", "/usr/include/a.h", "}"),
           including("#pragma pack(push, 1)", "/usr/include/a.h", "#pragma pack(pop)"),
           including("#pragma pack(1)", "/usr/include/a.h", "#pragma pack()"),
           including("", "/opt/sdk/a.h", ""),
       }) {
    const SeparatedText parts = separate_standard_headers(text);
    CHECK(parts.rest == text);
    CHECK(parts.standard.find("name") == std::string::npos);
  }
}

}  // namespace
}  // namespace kiln::compiler
