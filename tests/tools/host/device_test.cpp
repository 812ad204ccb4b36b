#include "tools/host/device.h"

#include <doctest/doctest.h>

#include <cstring>
#include <future>
#include <random>

#include "emu/memory/address_pool.h"
#include "isa/support/error.h"
#include "linker/build.h"
#include "tools/host/option_table.h"

namespace kiln::host {
namespace {

linker::ImagePtr image_of(const std::string& body) {
  const std::string source = ".kernel k, aiv, x:ptr\n" + body + "\nret\n";
  return linker::read_image(linker::assemble_and_link(source, "k.s", {}), "k.s");
}

// The count that a buffer reaches over launches that add one, with a fault after each.
uint64_t count_between_faults(unsigned launches) {
  Device device(settings_of({}));
  const uint64_t x = device.allocate("x", 64);
  const linker::ImagePtr add_one = image_of("ldr x1, [x0]; add x1, x1, 1; str x1, [x0]");
  const linker::ImagePtr fault = image_of("svc 0");
  for (unsigned i = 0; i < launches; ++i) {
    device.launch({.image = add_one, .arguments = {{.bits = x}}});
    device.wait_for_all();
    if (device.result().status != report::Status::ok) return 0;
    device.launch({.image = fault, .arguments = {{.bits = x}}});
    if (device.wait_for_all() != emu::Stop::fault) return 0;
    device.reset();
  }
  uint64_t count = 0;
  std::memcpy(&count, device.for_reading(x, sizeof count).data(), sizeof count);
  return count;
}

}  // namespace

TEST_CASE("devices on two threads keep their buffers through faults and resets") {
  auto other = std::async(std::launch::async, count_between_faults, 5);
  CHECK(count_between_faults(3) == 3);
  CHECK(other.get() == 5);
}

TEST_CASE("an interrupted wait can be taken up again") {
  Device device(settings_of({}));
  std::string printed;
  device.on_text = [&](std::string_view text) {
    if (printed.empty()) device.interrupt();
    printed += text;
  };
  device.launch({.image = image_of(R"(print "a"; pipe_barrier all; print "b")"),
                 .blocks = 100,
                 .arguments = {{}}});
  CHECK(device.wait_for_all() == emu::Stop::paused);
  CHECK(printed.size() < 200);
  CHECK(device.wait_for_all() == emu::Stop::finished);
  CHECK(printed.size() == 200);
}

TEST_CASE("an option is set by name, and repeated as its flag") {
  Options options;
  options.path = "k.s";
  option_named("exit_cache").set(options, "keep", "exit_cache");
  option_named("defines").set(options, "A=1 2", "defines");
  option_named("threads").set(options, "3", "threads");
  CHECK(command_for("run", options) == "kiln run k.s -D 'A=1 2' --exit-cache keep");
  CHECK(settings_of(options).options.exit_cache == emu::ExitCache::keep);
  CHECK_THROWS_WITH_AS(option_named("blocks").set(options, "0", "N"),
                       "N takes a whole number from 1 to 65535, not '0'", InputError);
  CHECK_THROWS_WITH_AS(option_named("snyc"), "there is no option 'snyc'; did you mean 'sync'?",
                       InputError);
}

TEST_CASE("GM addresses are never shared, and all come back") {
  constexpr uint64_t kGap = 16, kEnd = 1 << 20;
  emu::AddressPool pool(0, kEnd);
  std::mt19937 random(1);
  std::map<uint64_t, uint64_t> live;  // ends, by their starts
  unsigned overlaps = 0;
  for (int step = 0; step < 5000; ++step) {
    const uint64_t bytes = 1 + random() % 4000;
    const uint64_t address = pool.take(bytes, kGap).value();
    for (const auto& [begin, end] : live) overlaps += begin < address + bytes && address < end;
    live[address] = address + bytes;
    if (live.size() < 40) continue;
    const uint64_t freed =
        live.extract(std::next(live.begin(), static_cast<long>(random() % 40))).key();
    pool.give_back(freed, "x");
    REQUIRE(pool.freed_at(freed) != nullptr);
  }
  CHECK(overlaps == 0);
  for (const auto& [begin, end] : live) pool.give_back(begin, "x");
  CHECK(pool.take(kEnd - 2 * kGap, kGap) == 0);
}

}  // namespace kiln::host
