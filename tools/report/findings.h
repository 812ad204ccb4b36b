// From the machine's findings to the user's source lines, and to text like a compiler's.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emu/model/finding.h"
#include "linker/source_map.h"
#include "tools/report/policy.h"

namespace kiln::emu {
class Machine;
}

namespace kiln::report {

class SourceText;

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
  // The library function that the user's line calls, without template arguments; or nothing.
  [[nodiscard]] std::string callee() const;
};

// Text to put into a source file.
struct Edit {
  std::string file;
  uint64_t offset = 0;  // in the file's bytes
  unsigned line = 0;
  unsigned column = 0;  // in characters, from 1
  std::string text;

  auto operator<=>(const Edit&) const = default;
};

// What --confirm found.
struct Proof {
  bool confirmed = false;
  std::vector<std::string> replay = {};  // the options that rerun the schedule
};

struct ResolvedFinding {
  emu::FindingKind kind = emu::FindingKind::race;
  emu::Severity severity = emu::Severity::error;
  std::string message;
  std::string fix;          // with the instructions to add
  std::vector<Edit> edits;  // that add them, if they are right whatever the shapes
  std::vector<ResolvedSite> sites;
  std::vector<std::string> notes;
  uint64_t count = 1;
  std::vector<ResolvedFinding> followers;  // the first few conflicts that the same fix orders
  std::optional<Proof> proof;
};

inline constexpr size_t kMaxListed = 1000;

struct Findings {
  std::vector<ResolvedFinding> shown;  // causes first
  uint64_t suppressed = 0;
  uint64_t known = 0;          // left out by --known
  uint64_t dropped = 0;        // past kMaxListed; errors are listed before any warning is
  KnownFindings fingerprints;  // of all that is not suppressed, for --save-known

  [[nodiscard]] size_t count(emu::Severity severity) const;
};

// Reads debug information and source files only when a site needs them. One thread at a time.
class FindingResolver {
 public:
  explicit FindingResolver(emu::Machine& machine) : machine_(machine) {}

  ResolvedSite resolve(const emu::Origin& origin);
  ResolvedFinding resolve(const emu::Finding& finding);

  // The machine's findings, one for each cause, less those that the policy or a
  // `kiln-ignore: KIND` comment on or above one of their lines covers. With `ended_early`, the last
  // finding is what ended the run, and stays as it is.
  Findings collect(const Policy& policy = {}, bool ended_early = false);

 private:
  struct Program {
    std::shared_ptr<linker::SourceMap> map;
    bool uses_ascend_c = false;
  };

  const Program& program_of(const linker::ImagePtr& image);
  const SourceText& source(const std::string& file);
  ResolvedFinding without_fix(const emu::Finding& finding);
  // `alone`: the fix is for one pair of instructions, and no others.
  void add_fix(const emu::Finding& finding, bool alone, ResolvedFinding& resolved);
  bool is_suppressed(const Policy& policy, const ResolvedFinding& finding);

  emu::Machine& machine_;
  std::map<const linker::Image*, Program> programs_;
  std::map<std::string, std::shared_ptr<SourceText>> sources_;
};

// Several lines, each ended.
std::string format_finding(const ResolvedFinding& finding, bool colour = false);
// Every finding, then a line of totals. Empty if there is nothing to say.
std::string format_findings(const Findings& findings, bool colour = false);

}  // namespace kiln::report
