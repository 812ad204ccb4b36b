#include "emu/checker/source.h"

#include <fmt/core.h>

#include "emu/machine/machine.h"

namespace kiln::emu::checker {

Finding undefined_use(Context& context, const Origin& origin, const std::string& use,
                      const Source& source, Cycle cycle) {
  if (source.doubt) {
    Finding finding = *source.doubt;
    finding.severity = Severity::error;
    finding.provisional = false;
    finding.sites.push_back({origin, "what depends on those bytes " + use});
    return finding;
  }
  const std::string bytes = context.places[source.reader.core].describe(
      *context.machine, source.reader, source.space, source.span);
  Finding finding{
      .kind = FindingKind::uninit,
      .message = "never-written data " + use,
      .fix = fmt::format("write {} first, or keep those elements out of the result", bytes),
      .sites = {{origin}},
      .cycle = cycle};
  if (source.reader != origin) finding.sites.push_back({source.reader});
  finding.sites.back().note = fmt::format("reads {}, which nothing has written", bytes);
  return finding;
}

}  // namespace kiln::emu::checker
