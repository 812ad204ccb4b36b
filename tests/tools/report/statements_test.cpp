#include "tools/report/statements.h"

#include <doctest/doctest.h>

#include <string>

namespace kiln::report {
namespace {

// The statements on the line that holds `Copy`, in [], {} or () by their roles.
std::string marked(const std::string& body, const std::string& callee = "Copy") {
  const std::string source = "void f() {\n" + body + "\nreturn;\n}\n";
  const size_t at = source.rfind("Copy");
  std::string text;
  for (const Statement& found :
       statements_in(source, source.rfind('\n', at) + 1, source.find('\n', at), callee)) {
    const std::string_view brackets = std::string_view("[]{}()").substr(2 * size_t(found.role));
    text += brackets[0] + source.substr(found.begin, found.end - found.begin) + brackets[1];
  }
  return text;
}

TEST_CASE("a statement is found from any of its lines") {
  CHECK(marked("Fill(a); Copy(b, a); Fill(b);") == "[Copy(b, a);]");
  CHECK(marked("Fill(a); Copy(b);", "operator()") == "[Fill(a);][Copy(b);]");
  CHECK(marked("x = y +\n  Copy(b,\n {1, 2});") == "[x = y +\n  Copy(b,\n {1, 2});]");
  CHECK(marked("Params p{1'000, ';'}; /* ; { */ puts(\"};\"); // (\nCopy(p);") == "[Copy(p);]");
  CHECK(marked("auto g = [&] { Fill(a);\nCopy(b); };") == "[Copy(b);]");
  CHECK(marked("#if A\nif (x) { Fill(a); }\n#endif\nCopy(b);") == "[Copy(b);]");
  CHECK(marked("switch (x) { case A::b: Copy(b); }") == "[Copy(b);]");
}

TEST_CASE("a body with no braces, and a condition, have roles of their own") {
  CHECK(marked("if (x) Fill(a);\nelse Copy(b);") == "{Copy(b);}");
  CHECK(marked("for (int i = 0; i < n; ++i)\n  Copy(b);") == "{Copy(b);}");
  CHECK(marked("if constexpr (x) Copy(b);") == "{Copy(b);}");
  CHECK(marked("if ASCEND_IS_AIV Copy(b);") == "{Copy(b);}");
  CHECK(marked("while (Copy(b) != 1) {}") == "(Copy(b) != 1)");
  CHECK(marked("do { Fill(a); }\nwhile (Copy(b));") == "(Copy(b))");
  CHECK(marked("for (; Copy(b);) {}") == "");
}

}  // namespace
}  // namespace kiln::report
