#include "tools/gdb/gdb_link.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"

namespace kiln::debugger {
namespace {

constexpr char kInterruptByte = '\x03';

std::string checksum(std::string_view payload) {
  unsigned sum = 0;
  for (const char c : payload) sum += static_cast<unsigned char>(c);
  return fmt::format("{:02x}", sum % 256);
}

}  // namespace

GdbLink::~GdbLink() {
  close(input_);
  if (output_ != input_) close(output_);
}

bool GdbLink::fill() {
  buffer_.erase(0, position_);
  position_ = 0;
  char chunk[4096];
  ssize_t count = 0;
  do {
    count = closed_ ? 0 : read(input_, chunk, sizeof chunk);
  } while (count < 0 && errno == EINTR);
  closed_ = count <= 0;
  if (!closed_) buffer_.append(chunk, static_cast<size_t>(count));
  return !closed_;
}

std::optional<char> GdbLink::next_byte() {
  if (position_ == buffer_.size() && !fill()) return std::nullopt;
  return buffer_[position_++];
}

void GdbLink::write_all(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t count = ::send(output_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = write(output_, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return;  // the next read finds out that the other side has gone
    bytes.remove_prefix(static_cast<size_t>(count));
  }
}

std::optional<std::string> GdbLink::receive() {
  std::optional<std::string> payload;
  while (const auto c = next_byte()) {
    if (*c == '$') {
      payload.emplace();
    } else if (!payload) {
      if (*c == '-' && acknowledges) write_all(last_sent_);
    } else if (*c != '#') {
      if (payload->size() <= kMaxPacketBytes) *payload += *c;
    } else {
      std::string given;
      while (given.size() < 2)
        given +=
            static_cast<char>(std::tolower(static_cast<unsigned char>(next_byte().value_or('?'))));
      const bool is_sound = payload->size() <= kMaxPacketBytes && given == checksum(*payload);
      if (acknowledges) write_all(is_sound ? "+" : "-");
      // gdb repeats its first packet for as long as the kernel takes to compile.
      const std::string copy = fmt::format("${}#{}", *payload, given);
      while (last_sent_.empty() && std::string_view(buffer_).substr(position_).starts_with(copy)) {
        position_ += copy.size();
      }
      if (is_sound) return payload;
      if (!acknowledges) send("E01");
      payload.reset();
    }
  }
  return std::nullopt;
}

void GdbLink::send(std::string_view payload) {
  last_sent_ = fmt::format("${}#{}", payload, checksum(payload));
  write_all(last_sent_);
}

bool GdbLink::take_interrupt() {
  pollfd waiting{input_, POLLIN, 0};
  if (buffer_.size() - position_ < kMaxPacketBytes && poll(&waiting, 1, 0) > 0) fill();
  const size_t at = buffer_.find(kInterruptByte, position_);
  if (at != std::string::npos) buffer_.erase(at, 1);
  return at != std::string::npos || closed_;
}

int accept_gdb(unsigned port, const std::function<void(unsigned)>& on_listening) {
  if (port > UINT16_MAX) throw InputError(fmt::format("a port is 0 to 65535, not {}", port));
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<uint16_t>(port));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  int connection = -1;
  if (bind(listener, generic, length) == 0 && listen(listener, 1) == 0 &&
      getsockname(listener, generic, &length) == 0) {
    on_listening(ntohs(address.sin_port));
    do {
      connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    } while (connection < 0 && errno == EINTR);
  }
  const int problem = errno;
  close(listener);
  if (connection < 0) {
    throw InputError(
        fmt::format("cannot listen on 127.0.0.1:{}: {}; choose another port, or 0 for a free one",
                    port, std::strerror(problem)));
  }
  setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return connection;
}

std::string to_hex(std::span<const std::byte> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const std::byte byte : bytes)
    text += {kDigits[static_cast<size_t>(byte) >> 4], kDigits[static_cast<size_t>(byte) & 15]};
  return text;
}

std::string to_hex(std::string_view text) { return to_hex(std::as_bytes(std::span(text))); }

uint64_t hex_number(std::string_view digits) {
  const auto value = parse_whole<uint64_t>(digits, 16);
  if (!value) throw InputError("expected a hexadecimal number");
  return *value;
}

std::string from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) throw InputError("expected pairs of hexadecimal digits");
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(hex_number(digits.substr(i, 2)));
  return bytes;
}

}  // namespace kiln::debugger
