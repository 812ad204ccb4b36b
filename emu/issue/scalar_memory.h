// Memory as the scalar unit itself uses it: at once, with no command. A core may be ahead of the
// machine's clock, so an instruction first waits for its turn.
#pragma once

#include <span>

#include "emu/model/observer.h"

namespace kiln::emu {

class ScalarMemory {
 public:
  using Route = ScalarAccess::Route;

  virtual ~ScalarMemory() = default;

  // If one of these three is false, the behaviour must return at once, and will be run again.
  // Waits until everything before this moment has happened.
  virtual bool await_turn() = 0;
  // Also checks the access's bounds, and waits for what --sync orders before it.
  virtual bool prepare(Access& access) = 0;
  // Waits until the payloads that this core has issued have completed, or never will.
  virtual bool await_payloads() = 0;

  // Makes a prepared access, and takes its time.
  virtual void transfer(const Access& access, std::span<std::byte> bytes, Route route) = 0;
  // The first half of a prepared update of GM, of which observers hear nothing. Gives its cycles.
  virtual Cycle read_for_update(const Access& access, std::span<std::byte> bytes) = 0;
  // The bytes of any memory, at no cost and unobserved. Throws Fault outside it.
  virtual const std::byte* inspect(Access access, std::string_view mnemonic) = 0;

  // The DataCache. Each takes its time, and needs the turn.
  virtual void clean_line(uint64_t address) = 0;
  virtual void clean_cache() = 0;
  virtual void drop_cache() = 0;  // dirty lines too, with no write-back
  virtual void preload_line(uint64_t address) = 0;
  virtual void fence() = 0;
};

}  // namespace kiln::emu
