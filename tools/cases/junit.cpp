#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <filesystem>
#include <pugixml.hpp>
#include <sstream>

#include "isa/support/text.h"
#include "tools/cases/suite.h"

namespace kiln::cases {
namespace {

// XML 1.0 cannot hold most control characters or the last two of the first plane, even escaped.
std::string xml_characters(std::string_view bytes) {
  std::u32string text = utf8::utf8to32(valid_utf8(bytes));
  const auto is_forbidden = [](char32_t c) {
    return (c < U' ' && c != U'\n' && c != U'\t') || c == 0xfffe || c == 0xffff;
  };
  std::ranges::replace_if(text, is_forbidden, U'?');
  return utf8::utf32to8(text);
}

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = xml_characters(value).c_str();
}

void add_totals(pugi::xml_node node, const std::vector<Verdict>& verdicts) {
  double seconds = 0;
  for (const Verdict& verdict : verdicts) seconds += verdict.seconds;
  const auto count = [&](Verdict::Kind kind) {
    return std::ranges::count(verdicts, kind, &Verdict::kind);
  };
  node.append_attribute("tests") = verdicts.size();
  node.append_attribute("failures") = count(Verdict::Kind::failed);
  node.append_attribute("errors") = count(Verdict::Kind::invalid);
  set_attribute(node, "time", fmt::format("{:.3f}", seconds));
}

// Jenkins cuts it at its dots into packages and a class, so "tests/add.v2.toml" is "tests.add_v2".
std::string class_name(const std::string& path) {
  namespace fs = std::filesystem;
  fs::path relative = fs::absolute(path).lexically_normal().lexically_proximate(fs::current_path());
  std::string name;
  for (const auto& part : relative.replace_extension()) {
    std::string word = part.string();
    if (word == "..") continue;
    std::ranges::replace(word, '.', '_');
    name += (name.empty() ? "" : ".") + word;
  }
  return name;
}

// The first line, unless that only announces the second.
std::string_view headline_of(std::string_view detail) {
  const std::vector<std::string_view> lines = split(detail, '\n');
  if (lines.empty()) return detail;
  return lines.size() > 1 && lines[0].ends_with(':') ? lines[1] : lines[0];
}

void add_cycles(pugi::xml_node test, const Verdict& verdict) {
  pugi::xml_node properties = test.append_child("properties");
  const auto add = [&](const char* name, emu::Cycle cycles) {
    const pugi::xml_node property = properties.append_child("property");
    set_attribute(property, "name", name);
    set_attribute(property, "value", std::to_string(cycles));
  };
  add("cycles", verdict.cycles);
  if (verdict.baseline_cycles) add("baseline_cycles", *verdict.baseline_cycles);
}

void add_test(pugi::xml_node suite, const CaseRun& run, const Verdict& verdict) {
  pugi::xml_node test = suite.append_child("testcase");
  set_attribute(test, "classname", class_name(run.path));
  set_attribute(test, "file", run.path);
  set_attribute(test, "name", run.label.empty() ? "load" : run.label);
  set_attribute(test, "time", fmt::format("{:.3f}", verdict.seconds));
  if (verdict.kind != Verdict::Kind::invalid) add_cycles(test, verdict);
  if (verdict.kind == Verdict::Kind::passed) return;
  const pugi::xml_node objection =
      test.append_child(verdict.kind == Verdict::Kind::failed ? "failure" : "error");
  set_attribute(objection, "message", headline_of(verdict.detail));
  objection.text() = xml_characters(verdict.detail).c_str();
}

}  // namespace

std::string junit_xml(const std::vector<Test>& tests, const std::vector<Verdict>& verdicts) {
  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set_attribute(declaration, "version", "1.0");
  set_attribute(declaration, "encoding", "UTF-8");
  pugi::xml_node suites = document.append_child("testsuites");
  add_totals(suites, verdicts);
  const pugi::xml_node suite = suites.append_child("testsuite");
  set_attribute(suite, "name", "kiln");
  add_totals(suite, verdicts);
  for (size_t i = 0; i < tests.size(); ++i) add_test(suite, tests[i].run, verdicts[i]);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace kiln::cases
