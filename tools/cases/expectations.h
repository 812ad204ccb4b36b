// What a case says about the way that its run ends: its status and its findings.
#pragma once

#include "tools/cases/environment.h"
#include "tools/report/result.h"

namespace kiln::cases {

class Expectations {
 public:
  // Throws InputError for a malformed entry, or if the case has nothing to check.
  explicit Expectations(Environment& environment);

  // Everything in the result that goes against the case. Empty if it passes.
  [[nodiscard]] std::string objections(const report::Result& result) const;

 private:
  // A line number, or else a tag.
  struct Line {
    std::string written;
    std::string file;
    unsigned number = 0;
    std::string tag;
  };
  struct Finding {
    std::string place;
    emu::FindingKind kind = emu::FindingKind::race;
    std::optional<emu::Severity> severity;
    std::vector<Line> lines;
    std::vector<std::string> phrases;
    bool optional = false;
  };

  static Line parse_line(const std::string& text);
  static bool matches(const Line& line, const report::ResolvedSite& site);
  static bool matches(const Finding& wanted, const report::ResolvedFinding& found);
  [[nodiscard]] std::string finding_objections(const report::Result& result) const;

  std::optional<report::Status> status_;
  std::vector<Finding> findings_;
};

}  // namespace kiln::cases
