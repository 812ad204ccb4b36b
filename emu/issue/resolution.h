// What a resolver sees as its command starts, and all that it can do.
#pragma once

#include <any>
#include <typeindex>

#include "emu/memory/memories.h"
#include "emu/model/finding.h"

namespace kiln::emu {

class Program;
struct Options;
struct Payload;
struct Profile;
struct ThreadWork;

class Resolution {
 public:
  virtual ~Resolution() = default;

  [[nodiscard]] virtual const Origin& origin() const = 0;
  [[nodiscard]] virtual const Profile& chip() const = 0;
  [[nodiscard]] virtual const Options& options() const = 0;
  [[nodiscard]] virtual const Program& program() const = 0;

  // The bytes as they are now: every command that has completed has had its effect.
  [[nodiscard]] virtual const Storage& storage() = 0;
  [[nodiscard]] Memories memories() { return {storage(), origin().core}; }

  // A finding after which the run goes on. Silent under --no-check.
  virtual void report(Finding finding) = 0;

  // The time of SIMT threads that make these accesses. Books their share of L2 and HBM.
  [[nodiscard]] virtual Cycle time_of(const ThreadWork& work, const Payload& payload) = 0;

  virtual void print(std::string_view text) = 0;
  // For SIMT threads, while observers follow the core's instructions.
  [[nodiscard]] virtual bool is_traced() const = 0;
  virtual void announce_thread_instruction(uint64_t pc, uint64_t times) = 0;

  // What Issue::state keeps on some core, or null.
  template <class State>
  [[nodiscard]] const State* state_on(CoreId core) const {
    return std::any_cast<State>(state_slot(core, typeid(State)));
  }

 private:
  [[nodiscard]] virtual const std::any* state_slot(CoreId core, std::type_index key) const = 0;
};

}  // namespace kiln::emu
