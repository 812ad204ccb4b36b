// Observers hear what the machine does and never change it. Calls about one core come in time
// order for each pipe, and everything that one event waited for has been told before it. A scalar
// unit may run ahead of the pipes through instructions that touch nothing shared.
#pragma once

#include <span>

#include "emu/model/command.h"

namespace kiln::emu {

struct Block;
struct Finding;
struct Marker;
struct Task;

inline constexpr uint64_t kLineBytes = 64;

// One load or store instruction, told after it has happened, or several runs of one instruction
// (see Observer::quiet_bytes). Not for stack, globals or constants.
struct ScalarAccess {
  enum class Route : uint8_t { direct, cached, bypass };  // direct: on chip, or a coherent cache

  Origin origin;
  Region region;
  Access::Mode mode = Access::Mode::read;
  Route route = Route::direct;
  Cycle cycle = 0;
};

// Told before the access that caused it.
struct CacheEvent {
  enum class Kind : uint8_t {
    fill,
    write_back,  // the whole line has just reached GM
    drop,        // follows the write-back, if there is one
    clean,       // a `dcci` named this line, cached or not; 0 for all lines. Told last.
  };
  enum class Cause : uint8_t { access, eviction, dcci, kernel_end };

  Origin origin;
  Kind kind = Kind::fill;
  Cause cause = Cause::access;
  uint64_t line = 0;  // its address
  Cycle cycle = 0;
};

// Enough cores have set, so one counter of each receiver gains 1. Each setter's oldest
// unanswered CrossSet of this mode and id is used up.
struct CrossSignal {
  std::span<const CommandPtr> sets;
  std::span<const CoreId> receivers;
  uint8_t counter = 0;  // for mode 4 from the AIC, the AIV's counter
  Cycle cycle = 0;
};

// clang-format off
enum class StallReason : uint8_t {
  flag, barrier, cross_core, mutex, unit_flag, supplied_order, queue_full, cache_miss, fence,
};
// clang-format on

// A pipe had work but could not start it.
struct Stall {
  Origin origin;  // of the instruction that waited
  StallReason reason = StallReason::flag;
  Cycle from = 0;
  Cycle to = 0;
};

// What the timing model made of a payload.
struct Cost {
  Cycle occupancy = 1;  // until the pipe can start its next command
  Cycle latency = 1;    // until it completes; at least `occupancy`
  Cycle bank_conflict_cycles = 0;
  uint64_t l2_hit_bytes = 0;
  uint64_t l2_miss_bytes = 0;
};

// The host reads or writes GM, between runs of the machine.
struct HostAccess {
  Region region;
  bool writes = false;
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_launch(const Task&) {}
  virtual void on_task_begin(const Task&, Cycle) {}
  virtual void on_task_end(const Task&, Cycle) {}
  virtual void on_block_begin(CoreId, const Block&, Cycle) {}
  // The kernel has returned at `exit`, its pipes have drained and its cache has been dealt with.
  virtual void on_block_end(const Origin& /*exit*/, const Block&, Cycle) {}
  virtual void on_host_access(const HostAccess&) {}

  // In program order, for every command.
  virtual void on_issue(const CommandPtr&) {}
  // Payloads only. A command with a resolver arrives resolved, with the same sequence number.
  virtual void on_start(const CommandPtr&, Cycle, const Cost&) {}
  // A payload is about to take effect; a set or an unlock has fired; a wait, barrier or lock has
  // been passed. Memory still holds the old bytes.
  virtual void on_complete(const CommandPtr&, Cycle) {}
  virtual void on_cross_signal(const CrossSignal&) {}
  virtual void on_stall(const Stall&) {}

  virtual void on_scalar_access(const ScalarAccess&) {}
  // `line` is an instruction's access, widened to its whole line of UB or of the DataCache. Gives a
  // bit for each byte that the instruction may go on using unheard. Such accesses are told later,
  // merged, before anything that could order them: a command, a marker, a fence or a write-back of
  // their core. Not asked while the core's instructions are traced. In UB the question may be about
  // several lines, and a bit then stands for that byte of each.
  virtual uint64_t quiet_bytes(const ScalarAccess& /*line*/) { return UINT64_MAX; }
  virtual void on_cache_event(const CacheEvent&) {}
  virtual void on_fence(const Origin&, Cycle) {}
  virtual void on_marker(const Marker&, Cycle) {}
  virtual void on_special_write(const Origin&, uint8_t /*isa::SpecialRegister*/) {}
  virtual void on_print(const Origin&, std::string_view) {}

  // Only while Machine::trace_instructions is on for the core: before each instruction, and after
  // each access to its stack or globals.
  virtual void on_instruction(const Origin&, Cycle) {}
  virtual void on_local_access(const Origin&, uint64_t /*address*/, uint64_t /*bytes*/,
                               bool /*writes*/) {}
  // Under the same condition, after each turn of a SIMT thread, for each instruction that it ran.
  virtual void on_thread_instruction(const Origin&, uint64_t /*times*/) {}

  // The first time that each distinct finding is made.
  virtual void on_finding(const Finding&) {}
  // The run is about to end in a fault, a deadlock or a spent budget, with commands still queued.
  // An observer may add to the finding, and report causes of it first.
  virtual void on_abort(Finding&) {}
};

}  // namespace kiln::emu
