// Findings as a compiler would print them.
#include <fmt/core.h>

#include "isa/support/text.h"
#include "tools/report/findings.h"
#include "tools/report/result.h"

namespace kiln::report {
namespace {

constexpr size_t kMaxExcerptBytes = 160;
constexpr size_t kMaxFrames = 8;

std::string painted(std::string_view text, const char* code, bool colour) {
  return colour ? fmt::format("\033[{}m{}\033[0m", code, text) : std::string(text);
}

// Source text must not steer the terminal.
std::string printable(std::string_view line) {
  std::string text(trim(line));
  if (text.size() > kMaxExcerptBytes) {
    size_t end = kMaxExcerptBytes;
    while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
    text = text.substr(0, end) + "...";
  }
  for (char& c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = ' ';
  }
  return text;
}

// Template arguments can run to many lines.
std::string function_of(const linker::SourceFrame& frame) {
  const bool is_operator = frame.function.starts_with("operator");
  return printable(is_operator ? frame.function
                               : frame.function.substr(0, frame.function.find('<')));
}

std::string format_stack(const ResolvedSite& site) {
  std::string text;
  if (site.user_frame > 0 && !site.stack[site.user_frame - 1].function.empty()) {
    text += fmt::format("        through {}\n", function_of(site.stack[site.user_frame - 1]));
  }
  size_t shown = 0;
  for (size_t i = site.user_frame + 1; i < site.stack.size(); ++i) {
    const linker::SourceFrame& frame = site.stack[i];
    if (frame.line == 0 || frame.library) continue;
    if (++shown > kMaxFrames) return text + "        ...\n";
    text += fmt::format("        called from {}:{}{}{}\n", frame.file, frame.line,
                        frame.function.empty() ? "" : " in ", function_of(frame));
  }
  return text;
}

std::string format_site(const ResolvedSite& site, bool colour) {
  const std::string who =
      site.pc == 0 ? site.core : fmt::format("{}, pipe {}", site.core, site.pipe);
  std::string text =
      fmt::format("  {}{}{}{}\n", site.pc == 0 ? "" : painted(site.place(), "1", colour) + ": ",
                  who, site.note.empty() ? "" : ": ", site.note);
  if (!site.excerpt.empty())
    text += fmt::format("{:>7} | {}\n", site.line, printable(site.excerpt));
  return text + format_stack(site);
}

std::string followers_text(const ResolvedFinding& finding) {
  constexpr size_t kPairsNamed = 3;
  std::string text = "the same fix orders";
  for (size_t i = 0; i < std::min(finding.followers.size(), kPairsNamed); ++i) {
    const std::vector<ResolvedSite>& sites = finding.followers[i].sites;
    text += fmt::format("{} {} after {}", i == 0 ? "" : ",", sites[0].place(), sites[1].place());
  }
  return finding.followers.size() > kPairsNamed ? text + " and more" : text;
}

}  // namespace

std::string format_finding(const ResolvedFinding& finding, bool colour) {
  const bool placed = !finding.sites.empty() && finding.sites[0].pc != 0;
  const char* code = finding.severity == emu::Severity::error ? "1;31" : "1;35";
  std::string text = fmt::format(
      "{}: {}: {} [{}]{}\n", painted(placed ? finding.sites[0].place() : "kiln", "1", colour),
      painted(name_of(finding.severity), code, colour), finding.message, name_of(finding.kind),
      finding.count > 1 ? fmt::format(" ({} times)", finding.count) : "");
  for (const ResolvedSite& site : finding.sites) text += format_site(site, colour);
  for (const std::string& note : finding.notes) {
    text += fmt::format("  {}: {}\n", painted("note", "1;36", colour), note);
  }
  if (!finding.followers.empty()) {
    text += fmt::format("  {}: {}\n", painted("note", "1;36", colour), followers_text(finding));
  }
  if (!finding.fix.empty()) {
    text += fmt::format("  {}: {}\n", painted("fix", "1;32", colour), finding.fix);
  }
  return text;
}

std::string format_findings(const Findings& findings, bool colour) {
  if (findings.shown.empty() && findings.suppressed + findings.known == 0) return {};
  std::string text;
  for (const ResolvedFinding& finding : findings.shown)
    text += format_finding(finding, colour) + "\n";
  text += counted(findings.count(emu::Severity::error), "error") + ", " +
          counted(findings.count(emu::Severity::warning), "warning");
  if (findings.suppressed > 0) text += fmt::format(", {} suppressed", findings.suppressed);
  if (findings.known > 0) text += fmt::format(", {} known", findings.known);
  if (findings.dropped > 0) {
    text +=
        fmt::format("; the list is limited to {} findings, errors first, and leaves out {} more",
                    kMaxListed, findings.dropped);
  }
  return text + "\n";
}

}  // namespace kiln::report
