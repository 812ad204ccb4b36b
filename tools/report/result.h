// How a run ended, as data, and as the text that the user reads.
#pragma once

#include <array>
#include <optional>

#include "tools/report/findings.h"
#include "tools/tensor/compare.h"

namespace kiln::emu {
enum class Stop : uint8_t;
}

namespace kiln::report {

// name_of gives the words of the JSON report.
enum class Status : uint8_t { ok, findings, mismatch, fault, deadlock, limit };

// One buffer against its golden.
struct GoldenCheck {
  std::string buffer;
  size_t argument = 0;
  unsigned device = 0;
  tensor::Spec spec;
  tensor::Comparison comparison;
  // Of the first wrong element. Empty if the kernel never wrote it.
  std::optional<ResolvedSite> writer = {};
  emu::Cycle written_at = 0;
};

// The schedules of --explore that ended the same way, with the same outputs.
struct Outcome {
  Status status = Status::ok;
  uint64_t digest = 0;
  std::vector<uint64_t> seeds;
  std::string replay;  // the command for the first of them
};

struct Result {
  Status status = Status::ok;
  std::string chip;
  std::optional<uint64_t> seed;
  emu::Cycle cycles = 0;
  double time_us = 0;
  std::array<double, kPipeCount> busy_us = {};  // averaged over the used cores with that pipe
  Findings findings;
  std::vector<GoldenCheck> goldens;
  std::vector<std::string> failed_checks;  // a case's assertions and expected output
  std::vector<Outcome> outcomes;

  [[nodiscard]] bool finished() const { return status <= Status::mismatch; }
  [[nodiscard]] bool mismatched() const;
  [[nodiscard]] int exit_status() const { return status == Status::ok ? 0 : finished() ? 1 : 3; }
  [[nodiscard]] size_t schedules() const;
  [[nodiscard]] size_t distinct_outputs() const;
};

// Everything that the machine alone can tell: all but goldens, checks and outcomes.
Result summarise(emu::Machine& machine, emu::Stop stop, const Policy& policy = {});

// Wrong goldens and failed checks, for stderr. Empty if there are none.
std::string format_mismatches(const Result& result);
// For stdout: matching goldens, outcomes, and one line of status and time.
std::string format_summary(const Result& result);

// "1 core", "2 cores"
std::string counted(uint64_t count, std::string_view noun);

}  // namespace kiln::report
