// Runs payloads on bare memories, and holds each to the footprint that it declares.
#pragma once

#include <functional>

#include "emu/memory/storage.h"
#include "emu/units/dma/place.h"

namespace kiln::test {

class PayloadBench {
 public:
  using Bytes = std::vector<std::byte>;

  static constexpr uint64_t kBytes = 64 * 1024;  // of every memory

  // Every memory starts as seeded noise.
  explicit PayloadBench(uint64_t seed = 1);

  [[nodiscard]] emu::Place gm(uint64_t offset = 0) const { return {Space::gm, gm_ + offset}; }
  [[nodiscard]] std::byte* at(const emu::Place& place) const;
  [[nodiscard]] Bytes copy_of(Space space) const;
  // From 0 up to `limit`, which it stays below.
  uint64_t random(uint64_t limit);

  // Fails the test if the action writes outside the payload's writes, leaves out a byte of them, or
  // depends on a byte outside its reads.
  void run(const emu::Payload& payload);
  // Without those checks.
  void execute(const emu::Payload& payload) const;

 private:
  [[nodiscard]] std::byte* start_of(Space space) const;

  emu::Storage storage_;
  uint64_t gm_;
  uint64_t state_;
};

// Calls `test` under each instruction set that Highway can dispatch to here.
void for_each_simd_target(const std::function<void()>& test);

// The message of the Fault that `action` throws, after its kind; empty if there is none.
std::string fault_of(const std::function<void()>& action);

}  // namespace kiln::test
