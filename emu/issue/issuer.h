// What Issue asks of the core that runs an instruction. The machine implements it, and no
// behaviour sees it.
#pragma once

#include <any>
#include <span>
#include <typeindex>

#include "emu/model/command.h"

namespace kiln::emu {

class Program;
class ScalarMemory;
struct Finding;
struct Marker;
struct Profile;
struct Task;

// What stays the same while a core runs one block.
struct BlockContext {
  const Profile* chip = nullptr;
  const Task* task = nullptr;
  const Program* program = nullptr;
  CoreId core = kNoCore;
  uint32_t block = 0;
  unsigned devices = 1;
};

class Issuer {
 public:
  virtual ~Issuer() = default;

  [[nodiscard]] const BlockContext& context() const { return context_; }
  [[nodiscard]] virtual Origin origin() const = 0;
  [[nodiscard]] virtual Cycle time() const = 0;

  // `loaded_from` is null unless the value comes straight from memory.
  virtual void write_result(unsigned x_register, uint64_t value, const Region* loaded_from) = 0;
  virtual uint64_t& special(size_t index) = 0;
  virtual std::any& state_slot(std::type_index key) = 0;
  // Stack, globals or constants. Throws Fault.
  [[nodiscard]] virtual const std::byte* private_bytes(uint64_t address, uint64_t bytes) const = 0;
  virtual ScalarMemory& memory() = 0;

  // Gives the accesses their owners, and checks their bounds. Throws Fault.
  virtual void place(const Origin& origin, std::string_view mnemonic, Payload& payload) = 0;
  virtual void queue(Pipe pipe, Command::Body&& body) = 0;
  [[nodiscard]] virtual Pipe mutex_holder(uint8_t id) const = 0;
  virtual void lock(Pipe pipe, uint8_t id) = 0;
  virtual void unlock(uint8_t id) = 0;

  virtual void spend(Cycle cycles) = 0;
  virtual void set_free_of_charge(bool free) = 0;
  virtual void retry() = 0;
  virtual void poll_again() = 0;

  virtual void mark(const Marker& marker) = 0;
  virtual void print(std::string_view text) = 0;
  virtual void announce_special_write(uint8_t index) = 0;
  virtual void report(Finding finding) = 0;

 protected:
  BlockContext context_;
};

}  // namespace kiln::emu
