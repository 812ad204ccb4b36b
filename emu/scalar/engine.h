// Unicorn, with one image's code in it. It holds the registers of one core at a time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

struct uc_struct;
struct uc_context;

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

  void save(std::vector<std::byte>& registers);
  void load(std::vector<std::byte>& registers);
  [[nodiscard]] const std::vector<std::byte>& registers_after_reset() const { return reset_; }

  // The engine's own loads and stores see only these bytes, at `staged_address`.
  std::array<std::byte, 64> staged = {};
  uint64_t staged_address = 0;

 private:
  uc_struct* engine_ = nullptr;
  std::vector<std::byte> reset_;
};

}  // namespace kiln::emu
