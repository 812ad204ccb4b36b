// Messages of the Debug Adapter Protocol, on stdin and stdout.
#pragma once

#include <optional>
#include <string>

namespace kiln::dap {

// While it lives, stdout is the protocol's alone: whatever else the process prints is kept aside.
class Link {
 public:
  Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  // The body of the next message. Nothing once the editor has gone. Throws InputError if what
  // arrives is not this protocol.
  std::optional<std::string> receive();
  // Whether receive() has something to begin with, or the editor has gone.
  [[nodiscard]] bool has_input() const;
  void send(std::string_view body) const;

  // What has gone to stdout and stderr since the last call.
  std::string take_printed();

 private:
  bool fill();

  int output_;
  int errors_;
  int printed_;
  long printed_taken_ = 0;
  std::string buffer_;
};

}  // namespace kiln::dap
