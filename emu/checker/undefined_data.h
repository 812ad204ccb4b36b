// Follows never-written bytes through memory, and reports those that reach GM. No unit says how its
// outputs depend on its inputs: a payload that reads undefined bytes is run again with them varied,
// and the outputs that change are undefined. Doubtful bytes (emu/model/doubt.h) travel the same
// way.
#pragma once

#include <unordered_map>

#include "emu/checker/gm_contents.h"
#include "emu/checker/probe.h"

namespace kiln::emu::checker {

class UndefinedData {
 public:
  explicit UndefinedData(size_t cores) : memories_(cores) {}

  // `operand` is set if the instruction took an undefined value from a register.
  void payload(Context& context, const Command& command, AgentId agent, const Source* operand);

  [[nodiscard]] std::optional<Source> scalar_load(Context& context, const ScalarAccess& access);
  void scalar_store(Context& context, const ScalarAccess& access, const Source* value);
  // The bytes of a line that the core could load without meeting an undefined one.
  ByteMask defined_in(Context& context, CoreId core, const Region& line);

  // All that can be said of a payload's doubt, if it has one, without following data.
  static void warn_of_doubt(Context& context, const Command& command);

  void treat_as_undefined(const GmBuffer& buffer) { gm_.treat_as_undefined(buffer); }
  void treat_as_scratch(const GmBuffer& buffer) { gm_.treat_as_scratch(buffer); }
  [[nodiscard]] bool is_unwritten(const GmBuffer& buffer);
  void note_gm_write(Context& context, const Region& region);
  void host_access(Context& context, const HostAccess& access);
  // Reports what the task, or else any task, has stored and not read back.
  void settle_stores(Context& context, std::optional<TaskId> task);

  [[nodiscard]] uint64_t host_bytes() const { return memories_.host_bytes() + gm_.host_bytes(); }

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
  // The undefined bytes that a payload reads, and where the first came from.
  struct Inputs {
    Pieces pieces;
    Source source;
  };

  // A store of undefined bytes to GM. If its kernel reads some of it back, it is a step on the way,
  // and the bytes matter only once a kernel uses them or the host reads them. If not, it is a
  // result.
  struct Stored {
    uint32_t buffer = 0;  // its GmBuffer::index
    Span extent;
    std::shared_ptr<const Finding> error;
    uint64_t times = 1;
    TaskId task = 0;
    bool read_back = false;
  };

  Memory& memory(Context& context, AgentId agent, const Region& region);
  Inputs undefined_inputs(Context& context, const Command& command, AgentId agent);
  Pieces dependent_outputs(Machine& machine, const Command& command, const Pieces& inputs);
  void write_on_chip(Context& context, const Region& region, AgentId agent,
                     std::span<const Piece> undefined, const Source& source);
  void cast_doubt(Context& context, const Command& command, AgentId agent);

  // In undefined_gm.cpp.
  void add_gm_inputs(Context& context, const Command& command, size_t index, Inputs& inputs);
  void reach_gm(Context& context, const Command& command, std::span<const Piece> outputs,
                const Source& source);
  void hold(Context& context, const GmBuffer& buffer, const Region& region, Finding error);
  void raise(Context& context, const Stored& store);
  bool raise_held(Context& context, const GmBuffer& buffer, Span span);
  void note_read_back(TaskId task, const Region& region);
  std::optional<Source> gm_load(Context& context, const ScalarAccess& access);
  [[nodiscard]] Source gm_source(const GmBuffer& buffer, const Origin& reader, Span span) const;

  OnChip<Memory> memories_;
  GmContents gm_;
  std::vector<Stored> stored_;  // one for each instruction
  // By a hash of the instruction, its footprints and its undefined inputs. Spans are relative.
  Shared<std::unordered_map<uint64_t, Pieces>> probed_;
};

}  // namespace kiln::emu::checker
