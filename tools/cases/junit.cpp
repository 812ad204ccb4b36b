#include <fmt/core.h>

#include <algorithm>

#include "isa/support/text.h"
#include "tools/cases/suite.h"

namespace kiln::cases {
namespace {

// XML 1.0 has no way to write most control characters.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : normalise_text(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t' ? '?' : c;
    }
  }
  return result;
}

}  // namespace

std::string junit_xml(const std::vector<Test>& tests, const std::vector<Verdict>& verdicts) {
  std::string cases;
  double seconds = 0;
  for (size_t i = 0; i < tests.size(); ++i) {
    const CaseRun& run = tests[i].run;
    const Verdict& verdict = verdicts[i];
    seconds += verdict.seconds;
    cases += fmt::format(R"(    <testcase classname="{0}" file="{0}" name="{1}" time="{2:.3f}")",
                         escaped(run.path), escaped(run.label.empty() ? "load" : run.label),
                         verdict.seconds);
    if (verdict.kind == Verdict::Kind::passed) {
      cases += "/>\n";
      continue;
    }
    cases += fmt::format(">\n      <{0} message=\"{1}\">{2}</{0}>\n    </testcase>\n",
                         verdict.kind == Verdict::Kind::failed ? "failure" : "error",
                         escaped(verdict.detail.substr(0, verdict.detail.find('\n'))),
                         escaped(verdict.detail));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
      "  <testsuite name=\"kiln\" {0}>\n{1}  </testsuite>\n</testsuites>\n",
      fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", tests.size(),
                  std::ranges::count(verdicts, Verdict::Kind::failed, &Verdict::kind),
                  std::ranges::count(verdicts, Verdict::Kind::invalid, &Verdict::kind), seconds),
      cases);
}

}  // namespace kiln::cases
