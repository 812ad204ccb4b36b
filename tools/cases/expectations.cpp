#include "tools/cases/expectations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "isa/support/text.h"

namespace kiln::cases {
namespace {

using report::Status;

template <class Enum>
Enum parse_word(Environment& environment, const Item& item) {
  const std::string word = environment.text(item);
  if (const auto value = parse_name<Enum>(word)) return *value;
  std::string known;
  for (const std::string_view name : names_of<Enum>()) known += fmt::format(" {}", name);
  item.fail(
      fmt::format("'{}' is not one of:{}{}", word, known, did_you_mean(word, names_of<Enum>())));
}

bool checks_something(const Item& settings, bool computes_values) {
  for (const char* key :
       {"assert", "finding", "status", "error", "output", "output_contains", "max_cycles"}) {
    if (!settings.each(key).empty()) return true;
  }
  return computes_values && std::ranges::any_of(settings.each("arg"), [](const Item& argument) {
           return argument.has("expect") || argument.has("expect_file");
         });
}

bool has_tag(std::string_view line, const std::string& tag) {
  const std::string mark = "@" + tag;
  for (size_t at = line.find(mark); at != std::string_view::npos; at = line.find(mark, at + 1)) {
    const char next = at + mark.size() < line.size() ? line[at + mark.size()] : ' ';
    if (std::isalnum(static_cast<unsigned char>(next)) == 0 && next != '_' && next != '-')
      return true;
  }
  return false;
}

}  // namespace

Expectations::Expectations(Environment& environment) {
  const Item& settings = environment.settings();
  if (!checks_something(settings, !environment.is_set(settings, "timing_only"))) {
    settings.fail(
        "the case has nothing to check; give an argument an `expect`, or add `assert`, `finding`, "
        "`output`, `max_cycles` or `status = \"ok\"`");
  }
  if (const Item* status = settings.find("status"))
    status_ = parse_word<Status>(environment, *status);
  for (const Item& entry : settings.each("finding")) {
    Finding finding;
    finding.place = entry.place();
    finding.kind = parse_word<emu::FindingKind>(environment, entry.need("kind"));
    if (const Item* severity = entry.find("severity")) {
      finding.severity = parse_word<emu::Severity>(environment, *severity);
    }
    for (const Item& line : entry.each("lines")) {
      finding.lines.push_back(
          parse_line(line.kind == Item::Kind::number ? line.text : environment.text(line)));
    }
    finding.phrases = environment.texts(entry.each("message"));
    finding.optional = environment.is_set(entry, "optional");
    if (environment.is_set(entry, "when", true)) findings_.push_back(std::move(finding));
  }
}

Expectations::Line Expectations::parse_line(const std::string& text) {
  Line line;
  line.written = text;
  const size_t colon = text.rfind(':');
  if (colon != std::string::npos) line.file = text.substr(0, colon);
  const std::string rest = text.substr(colon + 1);
  const char* end = rest.data() + rest.size();
  if (std::from_chars(rest.data(), end, line.number).ptr != end) {
    line.tag = rest.substr(rest.starts_with('@') ? 1 : 0);
  }
  return line;
}

bool Expectations::matches(const Line& line, const report::ResolvedSite& site) {
  if (!line.file.empty() && !("/" + site.file).ends_with("/" + line.file)) return false;
  return line.tag.empty() ? site.line == line.number : has_tag(site.excerpt, line.tag);
}

bool Expectations::matches(const Finding& wanted, const report::ResolvedFinding& found) {
  if (wanted.kind != found.kind || wanted.severity.value_or(found.severity) != found.severity) {
    return false;
  }
  std::string words = found.message + "\n" + found.fix;
  for (const std::string& note : found.notes) words += "\n" + note;
  for (const report::ResolvedSite& site : found.sites) words += "\n" + site.note;
  const auto said = [&](const std::string& phrase) { return words.find(phrase) != words.npos; };
  const auto among_sites = [&](const Line& line) {
    return std::ranges::any_of(found.sites, [&](const auto& site) { return matches(line, site); });
  };
  const auto fits = [&](const report::ResolvedFinding& follower) {
    return matches(wanted, follower);
  };
  return (std::ranges::all_of(wanted.phrases, said) &&
          std::ranges::all_of(wanted.lines, among_sites)) ||
         std::ranges::any_of(found.followers, fits);
}

std::string Expectations::finding_objections(const report::Result& result) const {
  const std::vector<report::ResolvedFinding>& shown = result.findings.shown;
  std::string text;
  for (const Finding& wanted : findings_) {
    const auto fits = [&](const report::ResolvedFinding& found) { return matches(wanted, found); };
    if (wanted.optional || std::ranges::any_of(shown, fits)) continue;
    text += fmt::format("{}: error: expected a finding that did not come: {}", wanted.place,
                        name_of(wanted.kind));
    if (wanted.severity) text += fmt::format(" ({})", name_of(*wanted.severity));
    for (const Line& line : wanted.lines) text += fmt::format(", at {}", line.written);
    for (const std::string& phrase : wanted.phrases) text += fmt::format(", saying '{}'", phrase);
    text += "\n";
  }
  for (const report::ResolvedFinding& found : shown) {
    // A bare status stands for the findings that cause it.
    const bool implied = status_ == result.status &&
                         (result.finished() ? status_ == Status::findings && findings_.empty()
                                            : &found == &shown.back());
    const auto fits = [&](const Finding& wanted) { return matches(wanted, found); };
    if (!implied && std::ranges::none_of(findings_, fits)) {
      text += "unexpected finding:\n" + report::format_finding(found);
    }
  }
  return text;
}

std::string Expectations::objections(const report::Result& result) const {
  std::string text = finding_objections(result);
  const bool wants_mismatch = status_ == Status::mismatch;
  if (!wants_mismatch) text += report::format_mismatches(result);
  if (wants_mismatch ? !result.mismatched() : status_.value_or(result.status) != result.status) {
    text += fmt::format("the status is {}, but the case expects {}\n", name_of(result.status),
                        name_of(*status_));
  }
  return text;
}

}  // namespace kiln::cases
