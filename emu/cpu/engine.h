// Unicorn, with one image's code in it. It holds the registers of one core at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

struct uc_struct;

namespace kiln::emu {

class Engine {
 public:
  // Called before each instruction. It must not throw.
  using Hook = void (*)(uc_struct*, uint64_t pc, uint32_t bytes, void* client);
  using Vector = std::array<uint64_t, 2>;

  Engine(std::span<const uint32_t> code, Hook hook, void* client);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  // Runs until the hook calls stop(), before the instruction that it was called for. False if
  // the engine met an instruction or an address that it cannot deal with.
  bool run(uint64_t pc);
  void stop();

  // Indices as in kiln::emu::reg.
  [[nodiscard]] uint64_t read(unsigned index) const;
  void write(unsigned index, uint64_t value);
  [[nodiscard]] Vector read_vector(unsigned number) const;
  void write_vector(unsigned number, Vector value);

  // By index. Those missing at the end are zero. A save must come between two loads.
  void save(std::vector<uint64_t>& registers);
  void load(const std::vector<uint64_t>& registers);

  // The engine's own loads and stores see only these bytes, at `staged_address`.
  std::array<std::byte, 64> staged = {};
  uint64_t staged_address = 0;

 private:
  void note_writes(uint32_t word);

  uc_struct* engine_ = nullptr;
  // Registers that nothing has named are zero on every core, and are not swapped.
  uint64_t scalars_named_ = 0;
  bool vectors_named_ = false;
  std::vector<uint64_t> held_;  // the registers as last saved
};

}  // namespace kiln::emu
