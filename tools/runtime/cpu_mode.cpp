// The calls behind tikicpulib.h. A test's memory is the host's, so each launch gives every block of
// it a twin in GM, and turns pointers to the one into pointers to the other.
#include "firmware/include/kiln/cpu_mode.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "isa/support/arithmetic.h"
#include "tools/runtime/process.h"
#include "tools/runtime/staged.h"
#include "tools/runtime/touched_pages.h"

namespace kiln::runtime {
namespace {

constexpr uint64_t kSystemWorkspaceBytes = 16 << 20;
constexpr uint64_t kSlackBytes = 4096;  // keeps a pointer to one block's end out of the next

struct Unmap {
  uint64_t bytes = 0;

  void operator()(uint64_t* start) const { munmap(start, bytes); }
};

struct TestMemory {
  std::string name;
  std::unique_ptr<uint64_t, Unmap> words;
  uint64_t bytes = 0;  // whole blocks of 32, as a card's allocator gives
  uint64_t twin = 0;   // during a launch

  [[nodiscard]] std::span<uint64_t> words_in(Stretch part) const {
    return {words.get() + part.offset / sizeof(uint64_t), part.bytes / sizeof(uint64_t)};
  }
};

std::map<uint64_t, TestMemory>& test_memory() {
  static auto* const by_address =
      new std::map<uint64_t, TestMemory>;  // outlives the test's globals
  return *by_address;
}

TestMemory* memory_holding(uint64_t pointer) {
  const auto after = test_memory().upper_bound(pointer);
  if (after == test_memory().begin()) return nullptr;
  auto& [start, memory] = *std::prev(after);
  return pointer - start < memory.bytes ? &memory : nullptr;
}

// Any other value stays as it is.
uint64_t in_gm(uint64_t pointer) {
  const TestMemory* memory = memory_holding(pointer);
  return memory != nullptr ? memory->twin + (pointer - std::bit_cast<uint64_t>(memory->words.get()))
                           : pointer;
}

// A list of tensors holds pointers, so each word that is one is turned too.
void copy_to_twin(const TestMemory& memory, Board& board) {
  const std::span<std::byte> twin = board.for_writing(memory.twin, memory.bytes);
  for (const Stretch part : touched_parts(std::as_bytes(memory.words_in({0, memory.bytes})))) {
    std::byte* to = &twin[part.offset];
    for (const uint64_t word : memory.words_in(part)) {
      const uint64_t turned = in_gm(word);
      std::memcpy(to, &turned, sizeof turned);
      to += sizeof turned;
    }
  }
}

void copy_from_twin(const TestMemory& memory, Board& board) {
  const std::span<const std::byte> twin = board.for_reading(memory.twin, memory.bytes);
  for (const Stretch part : touched_parts(twin)) {
    const std::byte* from = &twin[part.offset];
    for (uint64_t& word : memory.words_in(part)) {
      uint64_t result = 0;
      std::memcpy(&result, from, sizeof result);
      if (result != word && result != in_gm(word)) word = result;
      from += sizeof result;
    }
  }
}

// Gives each global with this in its name, one for each kind of core, a first value.
void preset(linker::Image& image, std::string_view name, uint64_t value) {
  for (const linker::Symbol& symbol : image.symbols) {
    if (symbol.is_function || symbol.bytes != sizeof value ||
        symbol.name.find(name) == std::string::npos)
      continue;
    for (linker::Segment& segment : image.segments) {
      const uint64_t offset = symbol.address - segment.address;
      if (offset >= segment.bytes) continue;
      segment.content.resize(std::max<uint64_t>(segment.content.size(), offset + sizeof value));
      std::memcpy(&segment.content[offset], &value, sizeof value);
    }
  }
}

// In CPU mode the kernel's workspace, its last argument but one, is all the user's. The library's
// part is put in front of it, where the chip has it.
void run_test_launch(const KilnTestLaunch& settings) {
  Process& process = Process::get();
  Board& board = process.board();
  emu::Launch launch = take_staged_launch();
  const size_t count = launch.arguments.size();
  const TestMemory* workspace =
      count >= 2 ? memory_holding(launch.arguments[count - 2].bits) : nullptr;
  const auto in_front_of = [&](const TestMemory& memory) {
    return &memory == workspace ? kSystemWorkspaceBytes : 0;
  };
  for (auto& [address, memory] : test_memory()) {
    memory.twin = board.allocate_pages(memory.name, in_front_of(memory) + memory.bytes, 0) +
                  in_front_of(memory);
  }
  for (const auto& [address, memory] : test_memory()) copy_to_twin(memory, board);
  for (emu::Argument& argument : launch.arguments) argument.bits = in_gm(argument.bits);
  const auto image = std::make_shared<linker::Image>(*launch.image);
  preset(*image, "g_tilingKey", settings.tiling_key);
  if (workspace != nullptr)
    preset(*image, "system_workspace", workspace->twin - kSystemWorkspaceBytes);
  launch.image = image;
  launch.blocks = settings.blocks;
  if (settings.cores != nullptr)
    launch.kind = parse_name<KernelKind>(settings.cores).value_or(launch.kind);
  board.launch(launch);
  board.wait_for_all();

  for (auto& [address, memory] : test_memory()) {
    copy_from_twin(memory, board);
    board.release(memory.twin - in_front_of(memory));
  }
}

void call_for_test(const char* name, const std::function<void()>& body) {
  if (Process::get().call(name, body) != ACL_SUCCESS) Process::get().complain(this_thread().error);
}

}  // namespace
}  // namespace kiln::runtime

void* kiln_test_allocate(size_t bytes) {
  using namespace kiln::runtime;
  static uint64_t count = 0;
  void* start = nullptr;
  call_for_test("GmAlloc", [&] {
    require(bytes <= Process::get().chip().gm_bytes, "the size is more than GM holds");
    const uint64_t rounded = kiln::round_up(std::max<size_t>(bytes, 1), kiln::kBlockBytes);
    // Not from the heap, whose low addresses a test's data could be mistaken for.
    void* pages = mmap(nullptr, rounded + kSlackBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(pages != MAP_FAILED, "the host has no room for it");
    start = pages;
    TestMemory memory{fmt::format("GmAlloc#{}", ++count),
                      {static_cast<uint64_t*>(start), Unmap{rounded + kSlackBytes}},
                      rounded};
    test_memory().emplace(std::bit_cast<uint64_t>(start), std::move(memory));
  });
  return start;
}

void kiln_test_free(void* memory) {
  using namespace kiln::runtime;
  call_for_test("GmFree", [&] {
    require(memory == nullptr || test_memory().erase(std::bit_cast<uint64_t>(memory)) == 1,
            "the pointer is not from GmAlloc, or has been freed");
  });
}

void kiln_test_run_staged(const KilnTestLaunch* launch) {
  using namespace kiln::runtime;
  call_for_test("ICPU_RUN_KF", [&] { run_test_launch(*launch); });
  // A kernel that could not finish must not take the later tests with it.
  call_for_test("ICPU_RUN_KF", [&] {
    if (Process::get().board().failed()) Process::get().retire_board();
  });
}
