// An engine reserves 1 GB of address space and keeps nothing from one instruction to the next, so
// the process has one, opened when it is first needed.
#include "emu/cpu/unicorn.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unicorn/unicorn.h>

#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "isa/support/error.h"

namespace kiln::emu::cpu {
namespace {

// Each distinct word gets a place of its own, so that its translation is kept.
constexpr uint64_t kFirstPlace = 0x10000;
constexpr uint64_t kPlaceBytes = 8;
constexpr uint64_t kPlacesBytes = 1 << 20;
constexpr uint32_t kBranchToItself = 0x14000000;

void require(uc_err error) {
  if (error == UC_ERR_OK) return;
  throw InputError(
      fmt::format("cannot start Unicorn: {}; check the limits on memory", uc_strerror(error)));
}

// Unicorn exits the process if it cannot reserve its code buffer.
void check_address_space() {
  constexpr size_t kCodeBufferBytes = (size_t{1} << 30) + (size_t{32} << 20);
  void* probe = mmap(nullptr, kCodeBufferBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (probe == MAP_FAILED) {
    throw InputError(
        "this kernel needs 1 GB more of address space (not memory); raise `ulimit -v`");
  }
  munmap(probe, kCodeBufferBytes);
}

int x_register(unsigned number) {
  if (number >= 29) return number == 29 ? UC_ARM64_REG_X29 : UC_ARM64_REG_X30;
  return UC_ARM64_REG_X0 + static_cast<int>(number);
}
int v_register(unsigned number) { return UC_ARM64_REG_Q0 + static_cast<int>(number); }

class Engine {
 public:
  Engine() {
    check_address_space();
    uc_engine* opened = nullptr;
    require(uc_open(UC_ARCH_ARM64, UC_MODE_ARM, &opened));
    engine_.reset(opened);
    require(uc_mem_map(opened, kFirstPlace, kPlacesBytes, UC_PROT_ALL));
    const uc_cb_hookcode_t stop_after_one = [](uc_engine* engine, uint64_t pc, uint32_t, void*) {
      if (pc % kPlaceBytes != 0) uc_emu_stop(engine);
    };
    uc_hook hook = 0;
    require(uc_hook_add(opened, &hook, UC_HOOK_CODE, reinterpret_cast<void*>(stop_after_one),
                        nullptr, 1, 0));
    // With a list of exits, here empty, Unicorn keeps its translations from one run to the next.
    require(uc_ctl_exits_enable(opened));
    constexpr uint64_t kEnableSimd = 3 << 20;
    put(UC_ARM64_REG_CPACR_EL1, kEnableSimd);
  }

  [[nodiscard]] bool full() const { return places_.size() == kPlacesBytes / kPlaceBytes; }

  // A64 names registers in four fields. The last may be a bit shorter, and a table is up to four
  // registers from the second.
  bool run(uint32_t word, RegisterFile& r) {
    const unsigned d = word % 32, n = (word >> 5) % 32, a = (word >> 10) % 32,
                   m = (word >> 16) % 32;
    for (const unsigned number : {d, n, m}) {
      if (number != 31) put(x_register(number), r.x[number]);
    }
    for (const unsigned number : {d, a, m, m % 16, n, n + 1, n + 2, n + 3}) {
      put(v_register(number % 32), r.v[number % 32]);
    }
    for (const auto& [ours, theirs] : kStatus) put(theirs, r.read(ours));
    if (uc_emu_start(engine_.get(), place_of(word), 0, 0, 0) != UC_ERR_OK) return false;
    if (d != 31) r.x[d] = get<uint64_t>(x_register(d));
    r.v[d] = get<RegisterFile::Vector>(v_register(d));
    for (const auto& [ours, theirs] : kStatus) r.write(ours, get<uint64_t>(theirs));
    return true;
  }

 private:
  static constexpr std::pair<unsigned, int> kStatus[] = {{reg::kNzcv, UC_ARM64_REG_NZCV},
                                                         {reg::kFpsr, UC_ARM64_REG_FPSR},
                                                         {reg::kFpcr, UC_ARM64_REG_FPCR}};

  template <class Value>
  void put(int id, const Value& value) {
    uc_reg_write(engine_.get(), id, &value);
  }
  template <class Value>
  Value get(int id) {
    Value value{};
    uc_reg_read(engine_.get(), id, &value);
    return value;
  }

  uint64_t place_of(uint32_t word) {
    const auto [entry, is_new] =
        places_.try_emplace(word, kFirstPlace + places_.size() * kPlaceBytes);
    const uint32_t code[] = {word, kBranchToItself};
    if (is_new) require(uc_mem_write(engine_.get(), entry->second, code, sizeof code));
    return entry->second;
  }

  std::unique_ptr<uc_engine, decltype(&uc_close)> engine_{nullptr, uc_close};
  std::unordered_map<uint32_t, uint64_t> places_;
};

}  // namespace

bool run_on_unicorn(uint32_t word, RegisterFile& registers) {
  static std::mutex mutex;
  // Never destroyed: a host program may wait for its kernels in a destructor of its own.
  static Engine* engine = nullptr;
  const std::scoped_lock lock(mutex);
  if (engine != nullptr && engine->full()) delete std::exchange(engine, nullptr);
  if (engine == nullptr) engine = new Engine;
  return engine->run(word, registers);
}

}  // namespace kiln::emu::cpu
