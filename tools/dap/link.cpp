#include "tools/dap/link.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "isa/support/error.h"
#include "isa/support/parse_whole.h"
#include "isa/support/text.h"

namespace kiln::dap {
namespace {

constexpr std::string_view kEndOfHeader = "\r\n\r\n";
constexpr size_t kMaxHeaderBytes = 1024;
constexpr size_t kMaxBodyBytes = 16 << 20;
constexpr size_t kChunkBytes = 1 << 16;

[[noreturn]] void refuse_stream() {
  throw InputError(fmt::format(
      "--dap expects messages that start with 'Content-Length: N' and an empty line, of at most {} "
      "MiB; let an editor start it, as docs/editors.md shows",
      kMaxBodyBytes >> 20));
}

size_t body_length(std::string_view header) {
  constexpr std::string_view kField = "content-length:";
  for (const std::string_view line : split(header, '\n')) {
    if (!lower_case(line).starts_with(kField)) continue;
    const auto length = parse_whole<size_t>(trim(line.substr(kField.size())));
    if (length && *length <= kMaxBodyBytes) return *length;
  }
  refuse_stream();
}

}  // namespace

Link::Link()
    : output_(dup(STDOUT_FILENO)),
      errors_(dup(STDERR_FILENO)),
      printed_(memfd_create("printed", MFD_CLOEXEC)) {
  std::signal(SIGPIPE, SIG_IGN);
  dup2(printed_, STDOUT_FILENO);
  dup2(printed_, STDERR_FILENO);
}

Link::~Link() {
  std::fflush(stdout);
  dup2(output_, STDOUT_FILENO);
  dup2(errors_, STDERR_FILENO);
  for (const int descriptor : {output_, errors_, printed_}) close(descriptor);
}

bool Link::fill() {
  std::string chunk(kChunkBytes, '\0');
  const ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, chunk.data(), chunk.size()));
  if (count > 0) buffer_.append(chunk, 0, static_cast<size_t>(count));
  return count > 0;
}

std::optional<std::string> Link::receive() {
  while (buffer_.find(kEndOfHeader) == std::string::npos) {
    if (buffer_.size() > kMaxHeaderBytes) refuse_stream();
    if (fill()) continue;
    if (trim(buffer_).empty()) return std::nullopt;
    refuse_stream();
  }
  const size_t start = buffer_.find(kEndOfHeader) + kEndOfHeader.size();
  const size_t length = body_length(std::string_view(buffer_).substr(0, start));
  while (buffer_.size() < start + length) {
    if (!fill()) return std::nullopt;
  }
  std::string body = buffer_.substr(start, length);
  buffer_.erase(0, start + length);
  return body;
}

bool Link::has_input() const {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return !buffer_.empty() || poll(&input, 1, 0) > 0;
}

// If the editor has gone, receive() finds that out.
void Link::send(std::string_view body) const {
  const std::string message =
      fmt::format("Content-Length: {}{}{}", body.size(), kEndOfHeader, body);
  for (std::string_view rest = message; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(output_, rest.data(), rest.size()));
    if (count <= 0) return;
    rest.remove_prefix(static_cast<size_t>(count));
  }
}

std::string Link::take_printed() {
  std::fflush(stdout);
  std::string text(static_cast<size_t>(std::max(lseek(printed_, 0, SEEK_END) - printed_taken_, 0L)),
                   '\0');
  const ssize_t count =
      std::max<ssize_t>(pread(printed_, text.data(), text.size(), printed_taken_), 0);
  text.resize(static_cast<size_t>(count));
  printed_taken_ += count;
  return text;
}

}  // namespace kiln::dap
