// Target: requests from an editor. Each is a line of the input: its command, then its arguments.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "tests/fuzz/kernel_session.h"
#include "tools/console/monitor.h"
#include "tools/dap/serve.h"
#include "tools/debugger/session_target.h"

namespace kiln::fuzz {
namespace {

// A line that starts with `!` is sent as it is.
constexpr std::string_view kRequests =
    R"(threads {}|continue {"threadId":2}|pause {"threadId":2}|)"
    R"(next {"threadId":2,"granularity":"instruction"}|stepIn {"threadId":3}|stepOut {}|)"
    R"(stepBack {"threadId":2}|reverseContinue {}|exceptionInfo {"threadId":2}|)"
    R"(stackTrace {"threadId":2,"startFrame":1,"levels":2}|scopes {"frameId":1}|)"
    R"(variables {"variablesReference":2,"start":1,"count":3,"format":{"hex":true}}|)"
    R"(evaluate {"expression":"out[1]@4","frameId":1,"context":"watch"}|)"
    R"(evaluate {"expression":"info pipes","context":"repl"}|)"
    R"(setVariable {"variablesReference":2,"name":"x1","value":"7"}|)"
    R"(completions {"text":"info p","column":7}|)"
    R"(readMemory {"memoryReference":"0x1000000","offset":-4,"count":64}|)"
    R"(writeMemory {"memoryReference":"0x0","offset":8,"data":"AAEC"}|)"
    R"(disassemble {"memoryReference":"0x1000010","instructionOffset":-9,"instructionCount":20}|)"
    R"(setBreakpoints {"source":{"path":"tests/e2e/debug/kernel.s"},"breakpoints":)"
    R"([{"line":11,"condition":"$x3 == 3","hitCondition":"2"},{"line":9,"logMessage":"{$x0}"}]}|)"
    R"(setFunctionBreakpoints {"breakpoints":[{"name":"fill"}]}|)"
    R"(setInstructionBreakpoints {"breakpoints":[{"instructionReference":"0x1000008","offset":4}]}|)"
    R"(setExceptionBreakpoints {"filters":["finding"]}|dataBreakpointInfo {"name":"out[3]"}|)"
    R"(setDataBreakpoints {"breakpoints":[{"dataId":"out[3]","accessType":"read"}]}|)"
    R"(terminate {}|!Content-Length: 2)";
constexpr std::string_view kOpening = R"(initialize {"linesStartAt1":true}
launch {"stopOnEntry":true}
configurationDone {}
stackTrace {"threadId":2}
scopes {"frameId":1})";

std::string messages_of(const std::string& input) {
  std::string stream;
  for (const std::string_view line : first_lines(input)) {
    // These would read, or move to, whatever a mutation names.
    const bool may_read_a_file =
        line.find("expression") != std::string_view::npos && !is_safe(line);
    if (line.empty() || may_read_a_file || line.find("cwd") != std::string_view::npos) continue;
    if (line.starts_with('!')) {
      stream += fmt::format("{}\r\n\r\n", line.substr(1));
      continue;
    }
    const size_t space = std::min(line.find(' '), line.size());
    const std::string body = fmt::format(R"({{"seq":1,"command":"{}","arguments":{}}})",
                                         line.substr(0, space), line.substr(space));
    stream += fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
  }
  return stream;
}

// Puts a file in memory in the place of a standard stream.
class StandIn {
 public:
  StandIn(int stream, std::string_view content) : stream_(stream), original_(dup(stream)) {
    const int file = memfd_create("stream", 0);
    require(pwrite(file, content.data(), content.size(), 0) == std::ssize(content), "a file");
    dup2(file, stream);
    close(file);
  }
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;
  ~StandIn() {
    dup2(original_, stream_);
    close(original_);
  }

  [[nodiscard]] std::string content() const {
    std::string text(static_cast<size_t>(lseek(stream_, 0, SEEK_END)), '\0');
    require(pread(stream_, text.data(), text.size(), 0) == std::ssize(text), "the content");
    return text;
  }

 private:
  int stream_;
  int original_;
};

void run_requests(const std::string& input) {
  std::fflush(stdout);
  const StandIn requests(STDIN_FILENO, messages_of(input));
  const StandIn output(STDOUT_FILENO, "");
  const auto launch = [](const std::vector<std::string>&) {
    return std::make_unique<debugger::SessionTarget>(run::plan_kernel, kernel_options());
  };
  dap::serve({launch, debugger::make_monitor, uint64_t{16} << 20});
  const std::string replies = output.content();
  for (std::string_view rest = replies; !rest.empty();) {
    constexpr std::string_view kField = "Content-Length: ";
    require(rest.starts_with(kField), "replies are whole messages");
    const size_t length = std::stoul(std::string(rest.substr(kField.size(), 10)));
    const size_t end = rest.find('{') + length;
    require(end <= rest.size() && rest[end - 1] == '}', "a message has the length that it says");
    rest.remove_prefix(end);
  }
}

const Registration editor({"editor", [] { return sessions(kRequests, kOpening); }, run_requests,
                           nullptr, 2048, 100});

}  // namespace
}  // namespace kiln::fuzz
