// What the behaviour of an instruction sees, and all that it can do. A behaviour turns operands
// into commands; it throws Fault for what the chip would stop on.
#pragma once

#include <any>
#include <optional>
#include <typeindex>

#include "emu/chip/profile.h"
#include "emu/model/command.h"
#include "emu/model/finding.h"
#include "isa/table/encoding.h"
#include "isa/table/program_info.h"

namespace kiln::isa {
enum class SpecialRegister : uint8_t;
}

namespace kiln::emu {

class Issuer;
class Program;
class ScalarMemory;
struct Marker;

struct TileOperand {
  const isa::Tile& tile;
  uint16_t id;
  uint32_t buffer;  // the index, modulo the tile's count

  [[nodiscard]] uint64_t address() const { return tile.address + buffer * tile.buffer_bytes; }
};

class Issue {
 public:
  Issue(Issuer& issuer, const isa::Instruction& instruction, const uint64_t* values)
      : issuer_(issuer), instruction_(instruction), values_(values) {}

  // Operands have been checked against the row's ranges and alignments. A GM address comes without
  // its L2 hint, which submit() passes on to the timing model.
  [[nodiscard]] uint64_t operand(isa::OperandName name) const { return values_[position(name)]; }
  //   const auto [dst, bytes] = issue.operands(arg::dst, arg::bytes);
  template <class... Names>
  [[nodiscard]] std::array<uint64_t, sizeof...(Names)> operands(Names... names) const {
    return {operand(names)...};
  }
  [[nodiscard]] bool has(isa::OperandName name) const {
    return instruction_.op->find(name).has_value();
  }
  [[nodiscard]] bool given(isa::OperandName name) const { return given(position(name)); }
  // A `number` operand as the bits of `type`. A literal or an S register is converted; an X
  // register holds the bits already.
  [[nodiscard]] uint64_t number(isa::OperandName name, Type type) const {
    return number(position(name), type);
  }
  [[nodiscard]] TileOperand tile(isa::OperandName name) const;
  void set_result(isa::OperandName name, uint64_t value, const Region* loaded_from = nullptr) {
    set_result(position(name), value, loaded_from);
  }

  // By position, for code that walks all operands of a row.
  [[nodiscard]] uint64_t operand(size_t index) const { return values_[index]; }
  [[nodiscard]] bool given(size_t index) const;
  [[nodiscard]] uint64_t number(size_t index, Type type) const;
  void set_result(size_t index, uint64_t value, const Region* loaded_from = nullptr);

  [[nodiscard]] Type type(size_t suffix = 0) const;
  [[nodiscard]] std::string mnemonic() const;  // with its type suffixes
  [[nodiscard]] const Profile& chip() const;
  [[nodiscard]] CoreId core() const;
  [[nodiscard]] KernelKind kernel_kind() const;
  [[nodiscard]] Origin origin() const;
  [[nodiscard]] unsigned device() const;
  [[nodiscard]] unsigned devices() const;
  // What `core_info` gives.
  [[nodiscard]] uint64_t core_fact(uint64_t fact) const;
  [[nodiscard]] const Program& program() const;
  // Where a GM pointer of the firmware's points: it may carry an L2 hint, or be in the image.
  [[nodiscard]] uint64_t gm_address(uint64_t pointer) const;

  [[nodiscard]] uint64_t& special(isa::SpecialRegister name);
  // A write that observers hear of.
  void set_special(isa::SpecialRegister name, uint64_t value);

  // Throws an `unsupported` fault that names the replacement, if the chip lacks the thing.
  void require(isa::Feature feature) const;
  void require(Type type) const;
  void require(isa::Row row, Type type) const;

  // Checks that this core has the pipe and that every access is inside a memory, then queues the
  // command. One instruction may submit several.
  void submit(Pipe pipe, Payload payload);
  void submit(SetFlag set);
  void submit(WaitFlag wait);
  void submit_barrier(Pipe pipe);
  void submit_cross_set(Pipe pipe, uint64_t mode, uint64_t id);
  void submit_cross_wait(Pipe pipe, uint64_t mode, uint64_t id);

  // For a unit with a queue of its own, which the chip's pipes do not describe.
  void submit_unchecked(Pipe pipe, Command::Body body);

  // In program order. Pipe::all if the mutex is free.
  [[nodiscard]] Pipe mutex_holder(uint64_t id) const;
  void submit_lock(Pipe pipe, uint64_t id);
  void submit_unlock(uint64_t id);

  void mark(Marker marker);
  void print(std::string_view text);

  // A finding at this instruction, after which the run goes on. Silent under --no-check.
  void report(FindingKind kind, Severity severity, std::string message, std::string fix);
  void report(Finding finding);

  // Constants, globals or stack, as scalar code would read them but at no cost. Throws Fault.
  [[nodiscard]] std::string read_string(uint64_t address) const;
  void read_local(uint64_t address, void* destination, uint64_t bytes) const;

  // State that a family of instructions keeps on this core, fresh for each block. Snapshots copy
  // it. The reference is good for this instruction only.
  template <class State>
  State& state() {
    std::any& slot = state_slot(typeid(State));
    if (!slot.has_value()) slot = State{};
    return *std::any_cast<State>(&slot);
  }

  // While free, scalar instructions take no time: they stand for work of another unit.
  void set_scalar_free(bool free);

  // For the instructions that the scalar unit carries out itself.
  [[nodiscard]] ScalarMemory& memory();
  // The instruction takes this long, and not the usual time.
  void spend(Cycle cycles);
  // The instruction runs again once what it has queued on pipe S is done.
  void retry();
  // The instruction has taken its time, and runs again as if it were a loop.
  void poll_again();

  // For running another row's behaviour as part of this instruction.
  [[nodiscard]] Issue as(const isa::Instruction& other, const uint64_t* values) const {
    return {issuer_, other, values};
  }
  [[nodiscard]] const isa::Instruction& instruction() const { return instruction_; }

 private:
  [[nodiscard]] size_t position(isa::OperandName name) const {
    return instruction_.op->position(name);
  }
  [[noreturn]] void refuse_form(std::string_view what, const std::string& advice) const;
  std::any& state_slot(std::type_index key);

  Issuer& issuer_;
  const isa::Instruction& instruction_;
  const uint64_t* values_;
};

}  // namespace kiln::emu
