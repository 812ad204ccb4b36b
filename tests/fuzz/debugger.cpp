// Targets: commands at the debugger's prompt, and packets from gdb. Each is a line of the input.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <numeric>

#include "isa/support/error.h"
#include "tests/fuzz/kernel_session.h"
#include "tools/console/console.h"
#include "tools/console/monitor.h"
#include "tools/debugger/session_target.h"
#include "tools/gdb/gdb_server.h"

namespace kiln::fuzz {
namespace {

constexpr std::string_view kCommands =
    "run|starti|start|c|s 3|n|si|ni|fin|u 14|sc 50|sp v|rc|rs|rn 2|rsi|rni|reverse-finish|"
    "b 11 if $x3 == 3|tb triple thread 3|b *fill+8|watch out[3]@4|rwatch row|"
    "awatch *(int*)($sp-4)|d|d 1|disable|enable|condition 1 $x0|ignore 2 1|i b|whowrote out[17]|"
    "l 5,9|l|disas /s fill,+40|bt|f 1|up|down|p/x ((half*)$x0)[3] << 2|p row[1]|"
    "p -$1 % 3 && {f32}l1:32|p &out[1] - 1|p 1.5 / 3 * ~7 >> 1|x/9bf16 ub:2|x/3i $pc|x/s 0|"
    "set var $x1 = 0|set var out[2] = 1.5|set $pc = spin|display/i $pc|undisplay 1|i r|"
    "i r special|t 2|thread apply all bt|i threads|i pipes all|i flags|i crosscore|i queues|"
    "i dcache|i tiles|i findings|i buffers|i record|help x|help|set print elements 3|"
    "printf \"%5d %g %s\", 1, out[0], &row|dprintf 9,\"%x\",$x0|watch $x3|p row[0][0, 2:5]|"
    "p $matrix(out, 4, 8, nz)[1:, 3]|p $x0 ? sizeof(out) : out.GetSize()|set $a = 2|bt full|"
    "ptype row|advance 14|clear 9|reverse-site|info args|info line|"
    "set stop-at-exit on|echo hello\\n|";

// A line that starts with `!` is sent as it is, and `monitor` is put into hexadecimal.
constexpr std::string_view kPackets =
    "?|g|p21|P1=0000000000000000|m1000000,40|m0,ffffffff|M0,2:abcd|X10,1:}a|Hg3|Hc2|T2|s|c|bs|bc|"
    "Z0,1000010,4|z0,1000010,4|Z2,0,40|Z4,1000200000,4|vCont;s:2|vCont;s:3;c|vCont?|qC|"
    "qfThreadInfo|G00|qXfer:threads:read::0,20|qXfer:features:read:target.xml:5,fff|"
    "qXfer:exec-file:read::0,9|monitor i r|monitor rsi|monitor p out[1]@2|monitor watch row|"
    "vFile:open:2f6b696c6e2f696d6167652e656c66,0,0|vFile:pread:1,10,0|vFile:fstat:1|qSupported|"
    "QStartNoAckMode|D|!-|!\x03|!$g#00";

void run_commands(const std::string& input) {
  debugger::SessionTarget target(run::plan_kernel, kernel_options());
  debugger::Debugger debugger(target);
  std::string output, errors;
  debugger::Console console(
      debugger, [&](std::string_view text) { output = text; },
      [&](std::string_view text) { errors = text; });
  for (const std::string_view line : first_lines(input)) {
    if (!is_safe(line)) continue;
    (void)console.complete(line);
    console.enter(line);
  }
  console.enter("print 6 * 7");
  require(output.ends_with(" = 42\n"), "the debugger carries on");
  if (!errors.empty()) throw InputError(errors);
}

std::string framed(std::string_view payload) {
  const auto add = [](unsigned sum, char c) { return sum + static_cast<unsigned char>(c); };
  return fmt::format("${}#{:02x}", payload,
                     std::accumulate(payload.begin(), payload.end(), 0U, add) % 256);
}

std::string stream_of(const std::string& input) {
  std::string stream;
  for (const std::string_view line : first_lines(input)) {
    if (line.starts_with('!')) {
      stream += line.substr(1);
    } else if (line.starts_with("monitor ") && is_safe(line)) {
      stream += framed("qRcmd," + debugger::to_hex(line.substr(8)));
    } else {
      stream += framed(line);
    }
  }
  return stream + "  " + framed("k");
}

void run_packets(const std::string& input) {
  debugger::SessionTarget target(run::plan_kernel, kernel_options());
  debugger::Debugger debugger(target);
  // The pipe stays open, since gdb's going away would cut every `continue` short.
  const std::string stream = stream_of(input);
  std::array<int, 2> ends{};
  require(pipe(ends.data()) == 0 && write(ends[1], stream.data(), stream.size()) > 0, "a pipe");
  const int log = memfd_create("replies", 0);
  debugger::GdbServer(debugger, ends[0], dup(log), debugger::make_monitor).serve();
  std::string replies(static_cast<size_t>(lseek(log, 0, SEEK_END)), '\0');
  require(pread(log, replies.data(), replies.size(), 0) == std::ssize(replies), "the replies");
  close(log);
  close(ends[1]);
  for (std::string_view rest = replies; !rest.empty();) {
    const bool is_receipt = rest[0] == '+' || rest[0] == '-';
    const std::string reply =
        is_receipt ? std::string{rest[0]} : framed(rest.substr(1, rest.find('#') - 1));
    require(rest.starts_with(reply), "replies are well-formed packets");
    rest.remove_prefix(reply.size());
  }
  if (replies.find("$E01#") != std::string::npos) throw InputError("a packet was refused");
}

const Registration commands({"commands", [] { return sessions(kCommands, "start\ns 7"); },
                             run_commands, nullptr, 1024, 150});
const Registration packets({"packets", [] { return sessions(kPackets, "s"); }, run_packets, nullptr,
                            1024, 150});

}  // namespace
}  // namespace kiln::fuzz
