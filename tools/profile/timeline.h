// What every pipe did and when, kept small enough for millions of commands.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "emu/model/ids.h"

namespace kiln::profile {

using emu::Cycle;

inline constexpr uint32_t kNoSpan = UINT32_MAX;
inline constexpr size_t kStallReasonCount = 9;
// Past this many, only the totals go on.
inline constexpr size_t kMaxSpans = 20'000'000;

// One command of one instruction, on any core.
struct Site {
  emu::Origin origin;
  std::string name;
  uint64_t count = 0;
  Cycle busy = 0;
  Cycle stalled = 0;
  Cycle bank_conflicts = 0;
  bool is_work = false;  // a payload

  // Of a stall of the scalar unit: the last load from UB between it and the next payload.
  std::optional<uint32_t> later_load = {};

  // Of a transfer: the first address on chip that it has filled or drained, and whether it has had
  // another since.
  std::optional<uint64_t> buffer = {};
  bool has_other_buffers = false;

  // The GM side of transfers.
  uint64_t gm_bytes = 0;
  uint64_t gm_bursts = 0;
  uint64_t unaligned = 0;  // commands with a row that starts off kRowAlignment
};

struct Span {
  enum class Kind : uint8_t {
    work,    // a payload, from when the one before it has completed
    stall,   // `reason` is an emu::StallReason
    scalar,  // the scalar unit between two stalls; `reason` is 1 at the start of a block
    signal,  // a set, an unlock or the end of a block, which takes no time
  };

  Cycle begin = 0;
  Cycle end = 0;
  uint32_t site = 0;
  uint32_t cause = kNoSpan;  // what this was the last to wait for
  uint32_t head_start = 0;   // a payload started this long before `begin`
  emu::CoreId core = 0;
  Pipe pipe = Pipe::s;
  Kind kind = Kind::work;
  uint8_t reason = 0;
};

// From a set or an unlock to the wait or lock that it let through.
struct Arrow {
  uint32_t from = 0;
  uint32_t to = 0;
};

struct BlockSpan {
  emu::TaskId task = 0;
  uint32_t index = 0;
  emu::CoreId core = 0;
  Cycle begin = 0;
  Cycle end = 0;
};

struct TaskSpan {
  Cycle begin = emu::kNever;
  Cycle end = emu::kNever;
};

struct Traffic {
  uint64_t read = 0;
  uint64_t written = 0;
};

struct Timeline {
  std::vector<Site> sites;
  std::deque<Span> spans;
  std::deque<Arrow> arrows;
  std::vector<BlockSpan> blocks;
  std::vector<TaskSpan> tasks;
  uint32_t last = kNoSpan;  // where the critical path ends
  bool truncated = false;

  // By core kind and pipe, summed over cores.
  std::array<std::array<std::array<Cycle, kStallReasonCount>, kPipeCount>, 2> stalls = {};
  std::array<Traffic, kSpaceCount> traffic = {};
  uint64_t distinct_gm_bytes_read = 0;  // counted in whole 32-byte blocks
  uint64_t l2_hit_bytes = 0;
  uint64_t l2_miss_bytes = 0;
  uint64_t commands = 0;
  uint64_t instructions = 0;
  uint64_t cube_operations = 0;    // two for each multiply-add
  uint64_t vector_operations = 0;  // one for each lane
  Type cube_type = Type::none;     // of the last matrix multiply
  Type vector_type = Type::none;
};

// "flag", "barrier", ...
std::string_view stall_name(size_t reason);

}  // namespace kiln::profile
