// The core that the prompt, gdb and editors share: breakpoints, and motion in both directions.
// All cores share one timeline, so stepping one of them moves the others too.
#pragma once

#include <deque>
#include <set>

#include "tools/debugger/inspector.h"
#include "tools/debugger/target.h"

namespace kiln::debugger {

struct Breakpoint {
  // `change` watches a register.
  enum class Kind : uint8_t { code, write, read, access, change };

  Kind kind = Kind::code;
  std::string text = {};              // as the user gave it
  std::set<uint64_t> addresses = {};  // of code
  linker::ImagePtr image = {};        // null: any
  emu::Region region = {};            // that is watched; with no owner, in every core
  uint64_t address = 0;               // of the region, as the user sees it
  Type type = Type::none;             // of its elements
  unsigned register_index = 0;
  CoreId core = emu::kNoCore;  // the only one that it applies to
  std::string condition_text = {};
  std::function<bool(CoreId)> condition = {};
  std::function<std::string(CoreId)> log = {};  // if set, a hit prints this, and does not stop
  bool temporary = false;
  bool enabled = true;
  bool ignores_cached_stores = false;
  uint64_t ignore = 0;
  uint64_t hits = 0;

  [[nodiscard]] bool watches_memory() const { return kind != Kind::code && kind != Kind::change; }
};

struct Hit {
  int number = 0;
  Breakpoint breakpoint = {};
  uint64_t tick = 0;
  emu::Cycle cycle = 0;
  emu::Origin origin = {};  // of the instruction reached, or the one that issued the access
  std::string action = {};  // "written by tstore on mte3"
  std::vector<std::byte> before = {};
  std::vector<std::byte> after = {};
};

// Why the machine stopped. Several of these can hold at once.
struct Halt {
  emu::Stop state = emu::Stop::paused;
  std::vector<Hit> hits = {};
  std::vector<report::ResolvedFinding> findings = {};
  std::vector<emu::Origin> sites = {};  // of the first finding
  emu::CommandPtr completed = {};
  std::string note = {};
  bool arrived = false;  // where the motion was meant to go
  bool interrupted = false;
  bool at_history_start = false;

  // Whether it has arrived, and there is nothing else to tell.
  [[nodiscard]] bool is_plain() const {
    return arrived && hits.empty() && findings.empty() && !interrupted &&
           state == emu::Stop::paused;
  }
};

// `line` enters calls, `next` does not, `until` does not follow a loop back, `finish` leaves.
enum class Stride : uint8_t { instruction, over_instruction, line, next, until, finish };

inline constexpr uint64_t kDefaultHistoryMegabytes = 512;

class Twin;

class Debugger : private emu::Observer {
 public:
  // It must outlive the last run of the target's machine.
  explicit Debugger(Target& target, uint64_t history_bytes = kDefaultHistoryMegabytes << 20);
  ~Debugger() override;
  void restart();

  [[nodiscard]] Target& target() { return target_; }
  [[nodiscard]] Inspector& look() { return inspector_; }
  [[nodiscard]] emu::Machine& machine() { return inspector_.machine(); }
  [[nodiscard]] const emu::History& history() const { return *history_; }

  // Made at the first call. Null if the target has none, or once the machine has been edited.
  [[nodiscard]] Twin* twin();

  // Those of gdb get numbers below zero, and those of add() above.
  std::map<int, Breakpoint> breakpoints;
  int add(Breakpoint breakpoint);
  CoreId selected = emu::kNoCore;
  bool stops_on_findings = true;
  bool stops_at_exit = false;  // for fronts that would forget a program that has ended
  std::function<void(std::string_view)> print_firmware_output;
  // Asked now and then while the machine runs.
  std::function<bool()> wants_interrupt;

  Halt resume();
  // With no more stops of any kind.
  emu::Stop run_to_end();
  Halt run_to_first_instruction();
  // Past a compiled kernel's start-up code.
  Halt run_to_first_line();
  // Until the selected core gets there, or leaves its present function.
  Halt run_to(Breakpoint goal);
  Halt step(Stride stride);
  // To the selected core's first instruction after it has issued this many commands in all.
  Halt run_past_commands(uint64_t count);
  Halt step_cycles(emu::Cycle count);
  // Until the selected core completes a command: on this pipe, or with `all` on any.
  Halt step_completion(Pipe pipe);
  Halt reverse_resume();
  Halt reverse_step(Stride stride);
  // To where the instruction issued the latest of its commands that has begun to run.
  Halt reverse_to_issue(const emu::Origin& site);
  // In either direction, with no stops on the way.
  void go_to(const emu::Moment& moment);
  // Replays to find out, and comes back.
  std::optional<Hit> last_write(Breakpoint watch);

  // What the latest command that used this address on chip took its elements for, if any.
  [[nodiscard]] Type used_type(const emu::Region& start) const;

  // Both start the history again.
  void write_memory(CoreId core, uint64_t address, std::span<const std::byte> bytes);
  void write_register(CoreId core, unsigned index, uint64_t value);
  [[nodiscard]] uint64_t read_register(CoreId core, unsigned index);

 private:
  struct Visit {
    uint64_t tick;
    emu::Origin origin;
  };
  // What the present motion wants to pause for, and what has happened since the last pause.
  struct Motion {
    bool watches = false;  // breakpoints apply
    bool is_replay = true;
    std::optional<CoreId> core = {};  // its instructions and its end; kNoCore: any core's
    std::optional<Pipe> pipe = {};
    uint64_t commands = 0;  // that the core must have issued before its instructions count
  };
  struct News {
    std::vector<Hit> hits;
    std::vector<emu::Finding> findings;
    std::optional<emu::Origin> instruction;
    emu::CommandPtr completed;
    bool block_ended = false;
  };

  void attach();
  Halt run(Motion motion, const std::function<bool()>& has_arrived, emu::Cycle until = emu::kNever);
  void begin(Motion motion);
  void advance(emu::Cycle until);
  std::vector<Hit> confirmed_hits(Halt& halt);
  void count_hits(Halt& halt);
  void add_findings(Halt& halt);
  void rewind(uint64_t tick);
  Halt find_last_hit(uint64_t floor, uint64_t present);
  Halt go_back(uint64_t floor, uint64_t present);
  void settle_selection();
  [[nodiscard]] std::vector<std::byte> watched_bytes(const Breakpoint& watch, CoreId core);
  void note_register_watches(const emu::Origin& origin);
  void note_access(const emu::Origin& origin, const emu::Region& region, bool reads, bool writes,
                   std::string_view agent, bool is_cached = false);

  void on_instruction(const emu::Origin& origin, emu::Cycle) override;
  void on_issue(const emu::CommandPtr& command) override;
  void on_complete(const emu::CommandPtr& command, emu::Cycle) override;
  void on_scalar_access(const emu::ScalarAccess& access) override;
  void on_local_access(const emu::Origin& origin, uint64_t address, uint64_t bytes,
                       bool writes) override;
  void on_cache_event(const emu::CacheEvent& event) override;
  void on_block_end(const emu::Origin& exit, const emu::Block&, emu::Cycle) override;
  void on_finding(const emu::Finding& finding) override;
  void on_print(const emu::Origin&, std::string_view text) override;

  Target& target_;
  uint64_t history_bytes_;
  Inspector inspector_{target_};
  std::unique_ptr<emu::History> history_;
  Motion motion_;
  News news_;
  std::map<int, std::vector<std::byte>> watched_;  // the bytes under each watchpoint
  // Each core's latest instructions, so that a step back needs one replay and not two.
  struct Trail {
    std::deque<Visit> visits;
    uint64_t complete_after = 0;
  };
  std::vector<Trail> trails_;
  // By owner, space and address: the ticks at which the type of what lies there changed.
  std::map<std::tuple<CoreId, Space, uint64_t>, std::map<uint64_t, Type>> used_types_;
  std::vector<NamedBuffer> named_buffers_;
  int last_number_ = 0;
  std::optional<std::unique_ptr<Twin>> twin_;  // once it has been asked for
  bool is_edited_ = false;
};

// Whether the two are on one source line, in frames of one depth.
bool same_line(const Frames& a, const Frames& b);

}  // namespace kiln::debugger
