// Packets of the GDB remote protocol, over a pair of descriptors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace kiln::debugger {

class GdbLink {
 public:
  static constexpr size_t kMaxPacketBytes = 0x4000;

  // Owns both descriptors, which may be one.
  GdbLink(int input, int output) : input_(input), output_(output) {}
  GdbLink(const GdbLink&) = delete;
  GdbLink& operator=(const GdbLink&) = delete;
  ~GdbLink();

  // Nothing once the other side has gone. A damaged packet is refused, and never returned.
  std::optional<std::string> receive();
  void send(std::string_view payload);
  // Without waiting: whether Ctrl-C has arrived, or the other side has gone.
  bool take_interrupt();

  bool acknowledges = true;

 private:
  bool fill();
  std::optional<char> next_byte();
  void write_all(std::string_view bytes);

  int input_;
  int output_;
  bool closed_ = false;
  std::string buffer_;
  size_t position_ = 0;
  std::string last_sent_;
};

// Listens on 127.0.0.1 for one connection, and gives its descriptor. Port 0 takes a free one.
// Throws InputError.
int accept_gdb(unsigned port, const std::function<void(unsigned port)>& on_listening);

std::string to_hex(std::span<const std::byte> bytes);
std::string to_hex(std::string_view text);
// These two throw InputError.
std::string from_hex(std::string_view digits);
uint64_t hex_number(std::string_view digits);

}  // namespace kiln::debugger
