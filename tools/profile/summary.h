// What `kiln profile` makes of a timeline.
#pragma once

#include "tools/profile/roles.h"

namespace kiln::emu {
class Checker;
}

namespace kiln::profile {

// Cycles are averages over the used cores of this kind.
struct PipeUse {
  CoreKind kind = CoreKind::aic;
  Pipe pipe = Pipe::s;
  unsigned cores = 0;
  double busy = 0;
  std::array<double, kStallReasonCount> stalls = {};

  [[nodiscard]] double stalled() const;
  [[nodiscard]] std::string name() const;  // like "aic mte2"
};

// Cycles are sums over all cores, but for `critical`.
struct LineUse {
  std::string file;
  unsigned line = 0;
  std::string place;
  std::string text;
  uint64_t runs = 0;
  Cycle busy = 0;
  Cycle stalled = 0;
  Cycle bank_conflicts = 0;
  Cycle critical = 0;
};

// One line's share of the critical path on one pipe.
struct PathStep {
  std::string what;  // a pipe, or "launch"
  std::string place;
  std::string text;
  Cycle cycles = 0;
};

struct Roofline {
  std::string unit;  // "Cube f16" or "Vector f32"; empty if nothing was computed
  double operations = 0;
  double gm_bytes = 0;
  // Per cycle, on all devices.
  double peak_operations = 0;
  double hbm_bytes = 0;
  double l2_bytes = 0;
};

// Against silicon, for one kind of kernel on one chip. Errors are shares of the published time.
struct MeasuredError {
  std::string_view chip;
  std::string_view kind;
  bool held_out = false;  // or else the model was fitted to these times
  unsigned times = 0;
  double median = 0;
  double worst = 0;
};

struct Summary {
  std::string chip;
  Cycle cycles = 0;
  double ghz = 0;
  uint64_t commands = 0;
  uint64_t instructions = 0;
  bool truncated = false;
  std::vector<PipeUse> pipes;
  std::array<Traffic, kSpaceCount> traffic = {};
  uint64_t distinct_gm_bytes_read = 0;
  uint64_t l2_hit_bytes = 0;
  uint64_t l2_miss_bytes = 0;
  Cycle bank_conflicts = 0;
  std::vector<LineUse> lines;  // in the order of the source
  std::vector<PathStep> path;  // longest first
  Roofline roofline;
  // "launch", "hbm", "l2", a pipe such as "aic m", or "waiting"; and the same in a sentence.
  std::string bound_by;
  std::string bottleneck;
  // "dma", "vector", "cube", "scalar", "simt" or "register"; the error for it, and that in words.
  std::string kernel_kind;
  std::optional<MeasuredError> measured_error;
  std::string accuracy;
  std::vector<std::string> advice;
  std::vector<std::string> needless_sync;

  std::vector<uint32_t> line_of_site;
  std::vector<SiteRole> roles;     // by site
  std::vector<bool> on_path;       // by span
  Cycle cycles_without_issue = 0;  // in the stalls that the advice names

  // Bytes read for each byte brought in, or for GM, for each distinct byte. 0 if unknown.
  [[nodiscard]] double reuse(Space space) const;
  [[nodiscard]] const PipeUse* find(CoreKind kind, Pipe pipe) const;
};

Summary summarise(const Timeline& timeline, emu::Machine& machine);

// The parts of summarise.
void trace_critical_path(Summary& summary, const Timeline& timeline);
void name_stalls(Summary& summary, const Timeline& timeline);
void advise(Summary& summary, const Timeline& timeline, const emu::Machine& machine);

// For Summary::needless_sync, after a run that the checker has watched for it.
std::vector<std::string> describe_needless_sync(const Timeline& timeline, emu::Machine& machine,
                                                const emu::Checker& checker);

// For the terminal, with at most `rows` rows in each ranking.
std::string format_summary(const Summary& summary, size_t rows);

// Like "1.50 MB".
std::string format_bytes(double bytes);

}  // namespace kiln::profile
