// From the machine's findings to the user's source lines, and to text like a compiler's.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "emu/model/finding.h"
#include "linker/source_map.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::report {

// The language that a fix is worded in.
enum class Dialect : uint8_t { assembly, intrinsics, ascend_c };

struct ResolvedSite {
  std::string file;  // the innermost line of the user's source; empty if unknown
  unsigned line = 0;
  uint64_t pc = 0;
  std::string core;
  std::string pipe;
  std::string note;
  std::string excerpt;  // the text of that line, if the file can be read
  // Inlined and real calls, innermost first, library frames included.
  std::vector<linker::SourceFrame> stack;
  size_t user_frame = 0;  // where `file` and `line` are in `stack`
  Dialect dialect = Dialect::assembly;

  // "add.s:12", or "pc 0x1000040", or "the host"
  [[nodiscard]] std::string place() const;
};

struct ResolvedFinding {
  emu::FindingKind kind = emu::FindingKind::race;
  emu::Severity severity = emu::Severity::error;
  std::string message;
  std::string fix;  // with the instructions to add
  std::vector<ResolvedSite> sites;
  std::vector<std::string> notes;
  uint64_t count = 1;
};

// `KIND[:FILE[:LINE]]`. FILE matches the end of a path, and any site may match.
struct Suppression {
  emu::FindingKind kind = emu::FindingKind::race;
  std::string file;
  unsigned line = 0;
};

// Throws InputError, also for a kind that always ends the run.
Suppression parse_suppression(const std::string& text);

struct Findings {
  std::vector<ResolvedFinding> shown;  // causes first
  uint64_t suppressed = 0;
  uint64_t dropped = 0;  // past the log's limit

  [[nodiscard]] size_t count(emu::Severity severity) const;
};

// Reads debug information and source files only when a site needs them. One thread at a time.
class FindingResolver {
 public:
  explicit FindingResolver(emu::Machine& machine) : machine_(machine) {}

  ResolvedSite resolve(const emu::Origin& origin);
  ResolvedFinding resolve(const emu::Finding& finding);

  // The machine's findings, folded where they land on the same lines, less those that a
  // suppression or a `kiln-ignore: KIND` comment on or above one of their lines covers. With
  // `ended_early`, the last finding is what ended the run, and is never suppressed.
  Findings collect(const std::vector<Suppression>& suppressions = {}, bool ended_early = false);

 private:
  const linker::SourceMap& source_map(const linker::ImagePtr& image);
  const std::string& line_of(const std::string& file, unsigned line);
  bool ignored(const ResolvedFinding& finding);

  emu::Machine& machine_;
  std::map<const linker::Image*, std::shared_ptr<linker::SourceMap>> maps_;
  std::map<std::string, std::vector<std::string>> files_;
};

// Whether the path is one of Kiln's or PTO's headers, or the compiler's.
bool is_library_file(const std::string& path);

// Several lines, each ended.
std::string format_finding(const ResolvedFinding& finding, bool colour = false);
// Every finding, then a line of totals. Empty if there is nothing to say.
std::string format_findings(const Findings& findings, bool colour = false);

}  // namespace kiln::report
