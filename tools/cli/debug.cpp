#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "isa/assembler/lexer.h"
#include "isa/support/error.h"
#include "tools/cases/case_plan.h"
#include "tools/cli/run_flags.h"
#include "tools/console/monitor.h"
#include "tools/console/prompt.h"
#include "tools/dap/serve.h"
#include "tools/debugger/session_target.h"
#include "tools/gdb/gdb_port.h"
#include "tools/gdb/gdb_server.h"

namespace kiln::cli {
namespace {

constexpr uint64_t kMaxHistoryMegabytes = 1 << 20;

void write_output(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

// With --dap, the kernel may come later.
void declare_debugged(Flags& flags, run::RunOptions& options) {
  flags.option("K", "[FILE]", options.path,
               "Assembly (.s), C++ (.cpp, .asc), an ELF image or a test case (.toml)");
  declare_run_options(flags, options);
}

std::unique_ptr<debugger::Target> make_target(const run::RunOptions& options) {
  if (options.path.empty()) {
    throw InputError(
        "no kernel is named; write `kiln debug K`, or give \"program\" in an editor's launch");
  }
  return std::make_unique<debugger::SessionTarget>(cases::make_plan, options);
}

class Debug final : public Subcommand {
 public:
  void declare(Flags& flags) override {
    declare_debugged(flags, options_);
    flags.option("--ex,--eval-command", "CMD", start_up_, "Run this command; gdb's -ex works too");
    flags.option("-x,--command", "FILE", scripts_, "Run the commands in this file");
    flags.flag("--batch", batch_, "Leave after the -x and -ex commands");
    flags.option("--gdb", "PORT|stdio", gdb_, "Serve gdb on 127.0.0.1 or on stdio, with no prompt");
    flags.flag("--dap", dap_, "Serve an editor on stdio, by the Debug Adapter Protocol");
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
    debugger::PromptOptions prompt{{}, batch_, megabytes << 20};
    for (const std::string& path : scripts_) prompt.commands.push_back("source " + path);
    prompt.commands.insert(prompt.commands.end(), start_up_.begin(), start_up_.end());
    if (dap_) return serve_editor(prompt);
    const auto target = make_target(options_);
    return gdb_.empty() ? debugger::open_console(*target, prompt) : serve_gdb(*target, prompt);
  }

 private:
  [[nodiscard]] int serve_editor(const debugger::PromptOptions& prompt) const {
    if (!gdb_.empty() || batch_ || !prompt.commands.empty())
      throw InputError("--dap goes with none of --gdb, --batch, -ex and -x; leave them out");
    const auto launch = [this](const std::vector<std::string>& words) {
      run::RunOptions options = options_;
      parse_words([&](Flags& flags) { declare_debugged(flags, options); }, words);
      return make_target(options);
    };
    dap::serve({launch, debugger::make_monitor, prompt.history_bytes});
    return kClean;
  }

  int serve_gdb(debugger::Target& target, const debugger::PromptOptions& prompt) const {
    debugger::Debugger debugger(target, prompt.history_bytes);
    debugger.print_firmware_output = write_output;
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
    debugger::GdbServer server(debugger, input, output, debugger::make_monitor);
    for (const std::string& line : prompt.commands) server.commands().execute(line);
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
  bool dap_ = false;
  std::string gdb_;
  std::optional<uint64_t> history_megabytes_;
} debug_command;

const Registration debug_registration("debug",
                                      "Debug a kernel at a prompt, in an editor or with gdb",
                                      debug_command);

}  // namespace
}  // namespace kiln::cli
