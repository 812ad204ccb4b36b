#include <unistd.h>

#include <csignal>

#include "isa/assembler/lexer.h"
#include "isa/support/error.h"
#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/console/prompt.h"
#include "tools/debugger/session_target.h"
#include "tools/gdb/gdb_port.h"
#include "tools/gdb/gdb_server.h"
#include "tools/run/delivery.h"

namespace kiln::cli {
namespace {

constexpr uint64_t kMaxHistoryMegabytes = 1 << 20;

void write_output(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

class Debug final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    declare_run_flags(flags, options_);
    flags.option("--ex,--eval-command", "CMD", start_up_, "Run this command; gdb's -ex works too");
    flags.option("-x,--command", "FILE", scripts_, "Run the commands in this file");
    flags.flag("--batch", batch_, "Leave after the -x and -ex commands");
    flags.option("--gdb", "PORT|stdio", gdb_, "Serve gdb on 127.0.0.1 or on stdio, with no prompt");
    flags.option("--history-mb", "N", history_megabytes_,
                 "Cap on the snapshots for going backwards (512)");
  }

  int run() override {
    if (!gdb_.empty() && gdb_ != "stdio" && (!isa::is_digits(gdb_) || gdb_.size() > 5)) {
      throw InputError(fmt::format(
          "--gdb takes a port number or 'stdio', not '{}'; it listens only on 127.0.0.1", gdb_));
    }
    const uint64_t megabytes = history_megabytes_.value_or(debugger::kDefaultHistoryMegabytes);
    if (megabytes > kMaxHistoryMegabytes)
      throw InputError(fmt::format("--history-mb takes 0 to {}", kMaxHistoryMegabytes));
    debugger::SessionTarget target(cases::make_plan(options_), options_);
    debugger::Debugger debugger(target, megabytes << 20);
    debugger.print_firmware_output = write_output;
    return gdb_.empty() ? prompt(target, debugger) : serve(target, debugger);
  }

 private:
  void start_up(debugger::Console& console) const {
    for (const std::string& path : scripts_) console.run_script(path);
    for (const std::string& line : start_up_) {
      if (!console.quitting) console.execute(line);
    }
  }

  int prompt(debugger::SessionTarget& target, debugger::Debugger& debugger) const {
    debugger::Console console(debugger, write_output,
                              [](std::string_view text) { fmt::print(stderr, "{}", text); });
    int status = kClean;
    console.on_end = [&](emu::Stop stop) { return status = target.deliver(stop); };
    console.colour = run::wants_colour(STDOUT_FILENO);
    debugger::catch_interrupts(debugger);
    start_up(console);
    if (!batch_) debugger::run_prompt(console);
    return status;
  }

  int serve(debugger::SessionTarget& target, debugger::Debugger& debugger) const {
    int input = STDIN_FILENO, output = -1;
    if (gdb_ == "stdio") {
      // stdout becomes the protocol's alone. Ctrl-C arrives through it, not as a signal.
      output = dup(STDOUT_FILENO);
      dup2(STDERR_FILENO, STDOUT_FILENO);
      std::signal(SIGINT, SIG_IGN);
      std::signal(SIGPIPE, SIG_IGN);
    } else {
      input = output = debugger::wait_for_gdb(static_cast<unsigned>(std::stoul(gdb_)));
    }
    debugger::GdbServer server(debugger, input, output);
    start_up(server.console());
    const emu::Stop stop = server.serve();
    const int status = stop == emu::Stop::paused ? kClean : target.deliver(stop);
    std::fflush(stdout);
    server.announce_exit(status);
    return status;
  }

  run::RunOptions options_;
  std::vector<std::string> scripts_;
  std::vector<std::string> start_up_;
  bool batch_ = false;
  std::string gdb_;
  std::optional<uint64_t> history_megabytes_;
} debug_command;

const Registration debug_registration("debug", "Debug a kernel at a prompt, or with gdb",
                                      debug_command);

}  // namespace
}  // namespace kiln::cli
