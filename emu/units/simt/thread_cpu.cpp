#include "emu/units/simt/thread_cpu.h"

#include <fmt/core.h>
#include <unicorn/unicorn.h>

#include <cstring>
#include <utility>

#include "emu/model/finding.h"
#include "isa/support/arithmetic.h"
#include "isa/support/error.h"

namespace kiln::emu::simt {
namespace {

using memory_map::kCode;

constexpr uint64_t kPageBytes = 4096;
constexpr uint32_t kNop = 0xd503201f;
constexpr uint32_t kOperandWord = UINT32_MAX;
constexpr uint64_t kEnableFloat = 3 << 20;

void check(uc_err error) {
  if (error == UC_ERR_OK) return;
  throw InputError(fmt::format("cannot set up SIMT threads: {}", uc_strerror(error)));
}

int x_id(int64_t number) {
  if (number >= 29) return number == 29 ? UC_ARM64_REG_X29 : UC_ARM64_REG_X30;
  return UC_ARM64_REG_X0 + static_cast<int>(number);
}

}  // namespace

ThreadCpu::ThreadCpu(const linker::Image& image, std::span<const std::byte> globals,
                     std::span<const std::byte> arguments, Host& host)
    : host_(host), stack_(kThreadStack.bytes) {
  uc_engine* engine = nullptr;
  check(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &engine));
  engine_.reset(engine, uc_close);
  load_code(image);
  map(memory_map::kExit, std::as_bytes(std::span(&kNop, 1)), UC_PROT_READ | UC_PROT_EXEC);
  map(memory_map::kGlobals.base, globals, UC_PROT_READ);
  map(kArgumentBlock.base, arguments, UC_PROT_READ);
  check(uc_mem_map_ptr(engine, kThreadStack.base, stack_.size(), UC_PROT_READ | UC_PROT_WRITE,
                       stack_.data()));
  connect();
  // With a list of exits, here empty, Unicorn keeps its translations from one run to the next.
  check(uc_ctl_exits_enable(engine));
  const uint64_t top = kThreadStack.end();
  uc_reg_write(engine, UC_ARM64_REG_CPACR_EL1, &kEnableFloat);
  uc_reg_write(engine, UC_ARM64_REG_SP, &top);
  set_x(30, memory_map::kExit);
  save(initial_);
}

void ThreadCpu::map(uint64_t address, std::span<const std::byte> content, unsigned rights) {
  if (content.empty()) return;
  check(uc_mem_map(engine_.get(), address, round_up(content.size(), kPageBytes), rights));
  check(uc_mem_write(engine_.get(), address, content.data(), content.size()));
}

// Unicorn gets a `nop` for each NPU word.
void ThreadCpu::load_code(const linker::Image& image) {
  std::vector<uint32_t> words;
  for (const linker::Segment& segment : image.segments) {
    if (!kCode.contains(segment.address)) continue;
    const uint64_t offset = segment.address - kCode.base;
    words.resize(std::max<size_t>(words.size(), ceil_div(offset + segment.bytes, 4)));
    std::ranges::copy(segment.content, reinterpret_cast<std::byte*>(words.data()) + offset);
  }
  npu_at_.resize(words.size());
  for (const linker::AddressRange& range : image.code) {
    const size_t end = std::min<size_t>((range.end - kCode.base) / 4, words.size());
    for (size_t i = (range.begin - kCode.base) / 4; i < end; ++i) {
      if (!isa::is_npu_word(words[i])) continue;
      decoded_.push_back(isa::decode(std::span(words).subspan(i, end - i)));
      for (size_t j = 0; j < decoded_.back().words; ++j) {
        words[i + j] = kNop;
        npu_at_[i + j] = j == 0 ? static_cast<uint32_t>(decoded_.size()) : kOperandWord;
      }
    }
  }
  map(kCode.base, std::as_bytes(std::span(words)), UC_PROT_READ | UC_PROT_EXEC);
}

// No exception may cross Unicorn's frames.
template <class Callback>
void ThreadCpu::guarded(Callback callback) {
  if (!failure_) {
    try {
      return callback();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  uc_emu_stop(engine_.get());
}

void ThreadCpu::connect() {
  const uc_cb_mmio_read_t read = [](uc_engine*, uint64_t offset, unsigned bytes, void* user) {
    const Window& window = *static_cast<Window*>(user);
    uint64_t value = 0;
    window.cpu->guarded([&] { value = window.cpu->host_.load(window.base + offset, bytes); });
    return value;
  };
  const uc_cb_mmio_write_t write = [](uc_engine*, uint64_t offset, unsigned bytes, uint64_t value,
                                      void* user) {
    const Window& window = *static_cast<Window*>(user);
    window.cpu->guarded([&] { window.cpu->host_.store(window.base + offset, bytes, value); });
  };
  const std::array shared = {memory_map::kUb, memory_map::kImageGm, memory_map::kGm};
  for (size_t i = 0; i < shared.size(); ++i) {
    windows_[i] = {this, shared[i].base};
    check(uc_mmio_map(engine_.get(), shared[i].base, shared[i].bytes, read, &windows_[i], write,
                      &windows_[i]));
  }
  const uc_cb_hookcode_t code = [](uc_engine*, uint64_t pc, uint32_t, void* user) {
    static_cast<ThreadCpu*>(user)->on_code(pc);
  };
  const uc_cb_eventmem_t invalid = [](uc_engine*, uc_mem_type, uint64_t address, int, int64_t,
                                      void* user) {
    static_cast<ThreadCpu*>(user)->bad_address_ = address;
    return false;
  };
  uc_hook hook = 0;
  check(uc_hook_add(engine_.get(), &hook, UC_HOOK_CODE, reinterpret_cast<void*>(code), this, 1, 0));
  check(uc_hook_add(engine_.get(), &hook, UC_HOOK_MEM_INVALID, reinterpret_cast<void*>(invalid),
                    this, 1, 0));
}

void ThreadCpu::on_code(uint64_t pc) {
  guarded([&] {
    const uint64_t word = (pc - kCode.base) / 4;
    const uint32_t entry = word < npu_at_.size() ? npu_at_[word] : 0;
    if (entry == kOperandWord) return;
    if (!host_.step(pc, entry == 0 ? nullptr : &decoded_[entry - 1])) uc_emu_stop(engine_.get());
  });
}

void ThreadCpu::reset(std::span<const uint64_t> arguments) {
  restore(initial_);
  for (size_t i = 0; i < arguments.size(); ++i) set_x(static_cast<int64_t>(i), arguments[i]);
}

void ThreadCpu::save(Context& context) {
  if (!context.registers) {
    uc_context* registers = nullptr;
    check(uc_context_alloc(engine_.get(), &registers));
    context.registers.reset(registers, uc_context_free);
  }
  uc_context_save(engine_.get(), context.registers.get());
  uint64_t sp = 0;
  uc_reg_read(engine_.get(), UC_ARM64_REG_SP, &sp);
  const uint64_t used = kThreadStack.contains(sp) ? kThreadStack.end() - sp : 0;
  context.stack.assign(stack_.end() - static_cast<ptrdiff_t>(used), stack_.end());
}

void ThreadCpu::restore(const Context& context) {
  uc_context_restore(engine_.get(), context.registers.get());
  std::ranges::copy_backward(context.stack, stack_.end());
}

void ThreadCpu::run(uint64_t pc) {
  const uc_err error = uc_emu_start(engine_.get(), pc, 0, 0, 0);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  if (error == UC_ERR_OK) return;
  if (error == UC_ERR_INSN_INVALID || error == UC_ERR_EXCEPTION) {
    throw Fault(FindingKind::illegal, "a thread ran a trap, or a word that is no instruction",
                "check the thread function's branches and assertions");
  }
  if (error == UC_ERR_FETCH_UNMAPPED || error == UC_ERR_FETCH_PROT) {
    throw Fault(FindingKind::illegal,
                fmt::format("a thread jumped to {:#x}, which is not code", bad_address_),
                "end a thread function with `ret`, and keep its return address in x30");
  }
  if (kThreadStack.base - bad_address_ <= memory_map::kMiB) {
    throw Fault(FindingKind::bounds,
                fmt::format("a thread overflowed its stack of {} bytes", kThreadStack.bytes),
                "keep large arrays in UB, and look for endless recursion");
  }
  throw Fault(
      FindingKind::bounds,
      fmt::format("a thread {} address {:#x}, which it cannot reach",
                  error == UC_ERR_WRITE_PROT || error == UC_ERR_WRITE_UNMAPPED ? "writes" : "uses",
                  bad_address_),
      "threads can write UB, GM and their own stack, and read constants and globals; pass "
      "the caller's variables by value");
}

uint64_t ThreadCpu::x(int64_t number) const {
  uint64_t value = 0;
  if (number != 31) uc_reg_read(engine_.get(), x_id(number), &value);
  return value;
}

uint32_t ThreadCpu::s(int64_t number) const {
  uint32_t value = 0;
  uc_reg_read(engine_.get(), UC_ARM64_REG_S0 + static_cast<int>(number), &value);
  return value;
}

void ThreadCpu::set_x(int64_t number, uint64_t value) {
  if (number != 31) uc_reg_write(engine_.get(), x_id(number), &value);
}

}  // namespace kiln::emu::simt
