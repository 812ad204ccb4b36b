#include "tools/report/policy.h"

#include <fmt/core.h>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"
#include "tools/report/known.h"

namespace kiln::report {
namespace {

// `option` is the whole option as the user gave it.
emu::FindingKind parse_kind(const std::string& option, std::string_view name) {
  if (const auto kind = parse_name<emu::FindingKind>(name)) return *kind;
  throw InputError(fmt::format("{}: there is no finding of kind '{}'{}", option, name,
                               did_you_mean(name, names_of<emu::FindingKind>())));
}

std::pair<emu::FindingKind, emu::Severity> parse_severity(const std::string& text) {
  const std::string option = "--severity " + text;
  const std::vector<std::string_view> parts = split(text, '=');
  const auto severity =
      parts.size() == 2 ? parse_name<emu::Severity>(trim(parts[1])) : std::nullopt;
  if (!severity) throw InputError(option + ": write KIND=error or KIND=warning");
  return {parse_kind(option, trim(parts[0])), *severity};
}

}  // namespace

Suppression parse_suppression(const std::string& text) {
  const std::string option = "--suppress " + text;
  const auto fail = [&](const std::string& cause) { return InputError(option + ": " + cause); };
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.empty() || parts.size() > 3) throw fail("write KIND, KIND:FILE or KIND:FILE:LINE");
  const emu::FindingKind kind = parse_kind(option, parts[0]);
  if (kind >= emu::FindingKind::deadlock) {
    throw fail("a finding of this kind ends the run, so it cannot be suppressed");
  }
  Suppression suppression{kind, parts.size() > 1 ? std::string(parts[1]) : "", 0};
  if (parts.size() > 1 && suppression.file.empty()) throw fail("the file name is empty");
  if (parts.size() == 3) {
    suppression.line = parse_whole<unsigned>(parts[2]).value_or(0);
    if (suppression.line == 0) throw fail(fmt::format("'{}' is not a line number", parts[2]));
  }
  return suppression;
}

Policy make_policy(const std::vector<std::string>& suppressions,
                   const std::vector<std::string>& severities, const std::string& known_path) {
  Policy policy;
  for (const std::string& text : suppressions) {
    policy.suppressions.push_back(parse_suppression(text));
  }
  for (const std::string& text : severities) {
    const auto [kind, severity] = parse_severity(text);
    policy.severities[kind] = severity;
  }
  if (!known_path.empty()) policy.known = std::make_shared<KnownFindings>(read_known(known_path));
  return policy;
}

}  // namespace kiln::report
