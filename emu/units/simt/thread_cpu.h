// An A64 processor on which threads take turns. It has the image's code, a read-only copy of the
// core's globals and one stack; everything else goes to its host.
#pragma once

#include <exception>
#include <memory>
#include <span>
#include <vector>

#include "isa/table/encoding.h"
#include "linker/image.h"
#include "linker/memory_map.h"

struct uc_struct;
struct uc_context;

namespace kiln::emu::simt {

// Apart from the scalar unit's stack, which threads cannot reach.
inline constexpr memory_map::Window kThreadStack{0x0a00'0000, 64 * 1024};
inline constexpr memory_map::Window kArgumentBlock{0x0b00'0000, 4096};

class ThreadCpu {
 public:
  // What these throw ends the run, and comes out of run().
  class Host {
   public:
    virtual ~Host() = default;
    // Before each instruction; `npu` is null for a scalar one. False stops before it.
    virtual bool step(uint64_t pc, const isa::Decoded* npu) = 0;
    virtual uint64_t load(uint64_t address, unsigned bytes) = 0;
    virtual void store(uint64_t address, unsigned bytes, uint64_t value) = 0;
  };

  // The registers and the used stack of a thread that is not running.
  struct Context {
    std::shared_ptr<uc_context> registers;
    std::vector<std::byte> stack;
  };

  ThreadCpu(const linker::Image& image, std::span<const std::byte> globals,
            std::span<const std::byte> arguments, Host& host);

  [[nodiscard]] size_t code_words() const { return npu_at_.size(); }

  // Prepares a call that returns to memory_map::kExit.
  void reset(std::span<const uint64_t> arguments);
  void save(Context& context);
  void restore(const Context& context);
  // Until the host stops it. Throws Fault.
  void run(uint64_t pc);

  // Register 31 reads as 0 and ignores writes.
  [[nodiscard]] uint64_t x(int64_t number) const;
  [[nodiscard]] uint32_t s(int64_t number) const;
  void set_x(int64_t number, uint64_t value);

 private:
  void map(uint64_t address, std::span<const std::byte> content, unsigned rights);
  void load_code(const linker::Image& image);
  void connect();
  void on_code(uint64_t pc);
  template <class Callback>
  void guarded(Callback callback);

  struct Window {
    ThreadCpu* cpu;
    uint64_t base;
  };

  Host& host_;
  std::vector<std::byte> stack_;
  std::shared_ptr<uc_struct> engine_;
  Context initial_;
  std::array<Window, 3> windows_ = {};
  std::vector<uint32_t> npu_at_;  // by word of code: an index into `decoded_` plus 1, or 0
  std::vector<isa::Decoded> decoded_;
  std::exception_ptr failure_;
  uint64_t bad_address_ = 0;
};

}  // namespace kiln::emu::simt
