// Every instruction that reaches a pipe becomes commands. Execution, timing, the checker, the
// debugger and the trace see only these, so none of them knows an opcode.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "emu/model/pool.h"
#include "emu/model/region.h"
#include "emu/model/work.h"

namespace kiln::emu {

struct Doubt;
class Memories;
class Resolution;

// How an access arranges its elements. A field left empty says nothing.
struct Format {
  Type type = Type::none;
  Layout layout = Layout::none;  // set by accesses that make or assume a fractal order
  uint16_t c0 = 0;               // elements along a fractal's contiguous side
  uint32_t pitch = 0;            // bytes from one column of fractals to the next
  uint32_t rows = 0;             // of the whole matrix as stored
  uint32_t cols = 0;
  uint8_t atomic_op = 0;  // an isa::AtomicOp, for a transfer that combines with what is there

  bool operator==(const Format&) const = default;
};

inline constexpr uint16_t kNoTile = UINT16_MAX;

// Which instruction of a SIMT function makes an access to GM, and how it stands to other cores.
struct ThreadStep {
  uint32_t pc : 30 = 0;       // 0 for any other access
  uint32_t released : 1 = 0;  // a fence and then a signal in GM follow it
  uint32_t acquired : 1 = 0;  // it follows an atomic on GM, or a wait for a word there

  bool operator==(const ThreadStep&) const = default;
};

struct Access {
  enum class Mode : uint8_t { read, write, update, atomic };

  Region region;
  Mode mode = Mode::read;
  Format format = {};
  uint16_t tile = kNoTile;  // the declared tile that the instruction named
  ThreadStep step = {};

  // The line to name, for an access of the command that began at `origin`.
  [[nodiscard]] Origin made_at(Origin origin) const {
    if (step.pc != 0) origin.pc = step.pc;
    return origin;
  }
  [[nodiscard]] bool reads() const { return mode != Mode::write; }
  [[nodiscard]] bool writes() const { return mode != Mode::read; }
};
using Accesses = std::vector<Access, PoolAllocator<Access>>;

struct Payload;

// The arithmetic or data movement of a payload. It must be a pure function of the bytes that the
// payload reads, touch no others, and be safe on any values: it may run on a worker thread, more
// than once (the checker varies undefined bytes to see what depends on them), or never.
class Action {
 public:
  Action() = default;
  template <std::invocable<const Memories&> Function>
  Action(Function function)
      : function_(make_pooled<Function>(std::move(function))),
        call_([](const void* kept, const Memories& memories) {
          (*static_cast<const Function*>(kept))(memories);
        }) {}

  explicit operator bool() const { return function_ != nullptr; }
  void operator()(const Memories& memories) const { call_(function_.get(), memories); }
  // Where its captured values are, for fetching them into the host's cache early.
  [[nodiscard]] const void* captures() const { return function_.get(); }

 private:
  Pooled<const void> function_;
  void (*call_)(const void*, const Memories&) = nullptr;
};

// Gives the whole payload of a command whose footprint depends on data, when the command starts.
// May throw Fault.
using Resolver = std::function<Payload(Resolution&)>;

// Data movement or arithmetic. It takes effect when it completes.
struct Payload {
  // An empty region still has to start inside its memory.
  Accesses accesses = {};
  Work work = {};
  Action action = {};
  Resolver resolver = {};  // if set, the fields above hold only what is known at issue
  // 0: off. 2: wait for the bits of the L0C bytes accessed. 3: wait, then flip them.
  uint8_t unit_flag = 0;
  std::shared_ptr<const Doubt> doubt = {};  // see doubt.h
};

// The pipe of a flag command is `from` for a set and `to` for a wait.
struct EventFlag {
  Pipe from = Pipe::s;
  Pipe to = Pipe::s;
  uint8_t id = 0;

  bool operator==(const EventFlag&) const = default;
};
inline constexpr unsigned kEventIds = 8;

struct SetFlag {
  EventFlag flag;
};
struct WaitFlag {
  EventFlag flag;
};

// With `all`, it is on pipe S and waits for every pipe.
struct Barrier {
  bool all = false;
};

// Each core has 16 counters for modes 0 to 2, then those of mode 4: 32 on an AIC, 16 on an AIV.
inline constexpr unsigned kCrossIds = 16;
inline constexpr unsigned kCrossCounters = 3 * kCrossIds;
inline constexpr unsigned kCrossCounterLimit = 15;

// The collective engine meets its peers through a cross-core mode and an AIV counter of its own.
inline constexpr uint8_t kAllDevicesMode = 5;
inline constexpr uint8_t kCollectiveCounter = kCrossCounters - 1;

struct CrossSet {
  uint8_t mode = 0;
  uint8_t id = 0;
};
struct CrossWait {
  uint8_t counter = 0;
};

// `turn` counts the locks of this mutex in program order, from 0.
struct Lock {
  uint8_t id = 0;
  uint64_t turn = 0;
};
struct Unlock {
  uint8_t id = 0;
  uint64_t turn = 0;
};

struct Command {
  using Body = std::variant<Payload, SetFlag, WaitFlag, Barrier, CrossSet, CrossWait, Lock, Unlock>;

  Origin origin;
  std::string_view mnemonic;  // for display only
  uint64_t sequence = 0;      // counts this core's commands in program order, from 1
  Cycle issued = 0;
  Body body;
  bool is_private = false;  // no other core can affect it or tell when it runs

  [[nodiscard]] const Payload* payload() const { return std::get_if<Payload>(&body); }
};

using CommandPtr = Pooled<const Command>;

}  // namespace kiln::emu
