#include "tools/debugger/stop_text.h"

#include <fmt/core.h>

#include "tools/debugger/breakpoints.h"
#include "tools/debugger/format.h"

namespace kiln::debugger {

std::string describe_source_line(const Frame& frame, Inspector& look, bool shows_pc) {
  const linker::SourceFrame& source = frame.source;
  const auto& lines = look.file_lines(source.file);
  const std::string pc = shows_pc || source.line == 0 ? fmt::format("{:#x}\t", frame.pc) : "";
  if (source.line == 0) return fmt::format("{}in {} ()\n", pc, source.function);
  return fmt::format("{}{}\t{}\n", pc, source.line,
                     source.line <= lines.size() ? lines[source.line - 1] : "in " + source.file);
}

std::string describe_access(const Hit& hit, Inspector& look) {
  const bool is_register = hit.breakpoint.kind == Breakpoint::Kind::change;
  return fmt::format("{} at cycle {}, {}by {} at {}:\n{}", hit.action, hit.cycle,
                     is_register ? "" : "issued ", look.core_name(hit.origin.core),
                     look.place(hit.origin),
                     describe_source_line(look.user_frames(hit.origin)[0], look));
}

std::string describe_change(const Hit& hit) {
  const std::string after = format_bytes(hit.breakpoint.type, hit.after);
  if (hit.before == hit.after) return fmt::format("Value = {}\n", after);
  return fmt::format("Old value = {}\nNew value = {}\n",
                     format_bytes(hit.breakpoint.type, hit.before), after);
}

std::string describe_causes(const Halt& halt, Inspector& look, bool colour) {
  std::string text;
  for (const Hit& hit : halt.hits) {
    if (hit.breakpoint.kind == Breakpoint::Kind::code || hit.number <= 0) continue;
    text += fmt::format("\n{} {}: {}\n{}{}", title_of(hit.breakpoint), hit.number,
                        hit.breakpoint.text, describe_change(hit), describe_access(hit, look));
  }
  for (const report::ResolvedFinding& finding : halt.findings)
    text += "\n" + report::format_finding(finding, colour);
  if (!halt.note.empty()) text += halt.note + "\n";
  if (halt.completed && halt.arrived) {
    const emu::Origin& origin = halt.completed->origin;
    text += fmt::format("Completed {} on {}, issued at {}.\n", halt.completed->mnemonic,
                        name_of(origin.pipe), look.place(origin));
  }
  return text;
}

}  // namespace kiln::debugger
