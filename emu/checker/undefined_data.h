// Follows never-written bytes through on-chip memory, and reports those that reach GM. No unit
// says how its outputs depend on its inputs: a payload that reads undefined bytes is run again
// with them varied, and the outputs that change are undefined.
#pragma once

#include <unordered_map>

#include "emu/checker/byte_set.h"
#include "emu/checker/context.h"
#include "emu/checker/probe.h"
#include "emu/model/finding.h"

namespace kiln::emu::checker {

// Where undefined data began: the first read of bytes that nothing had written.
struct Source {
  Origin reader;
  Space space = Space::ub;
  Span span;
};

class UndefinedData {
 public:
  explicit UndefinedData(size_t cores) : memories_(cores) {}

  // `operand` is set if the instruction took an undefined value from a register.
  void payload(Context& context, const Command& command, AgentId agent, const Source* operand);

  [[nodiscard]] std::optional<Source> scalar_load(Context& context, const ScalarAccess& access);
  void scalar_store(Context& context, const ScalarAccess& access, const Source* value);

  [[nodiscard]] uint64_t host_bytes() const { return memories_.host_bytes(); }

 private:
  struct Spread {
    Span span;
    Source source;
  };
  struct Memory {
    ByteSet defined;
    std::map<uint64_t, uint8_t> partial;  // the undefined bits of bytes that are defined in part
    std::vector<Spread> spreads;          // recent results that are undefined in part, newest last

    [[nodiscard]] uint64_t host_bytes() const { return defined.host_bytes(); }
    void define(const Region& region);
    void add_gaps(const Region& region, size_t access, Pieces& pieces) const;
    void spread(Span span, const Source& source);
    [[nodiscard]] Source source_of(const Origin& reader, Space space, Span span) const;
  };

  Memory& memory(Context& context, AgentId agent, const Region& region);
  void settle(Context& context, const Command& command, AgentId agent,
              std::span<const Piece> outputs, const Source& source);
  Pieces dependent_outputs(Machine& machine, const Command& command, const Pieces& inputs);

  OnChip<Memory> memories_;
  // By a hash of the instruction, its footprints and its undefined inputs. Spans are relative.
  Shared<std::unordered_map<uint64_t, Pieces>> probed_;
};

// `use` completes "never-written data ...".
void report_undefined(Context& context, const Origin& origin, const std::string& use,
                      const Source& source, Cycle cycle, Severity severity = Severity::error);

}  // namespace kiln::emu::checker
