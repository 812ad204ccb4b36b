#include <csignal>

#include "tools/cli/subcommand.h"

int main(int argc, char** argv) {
  // A file that outgrows its limit is then a failed write, which gets a message.
  std::signal(SIGXFSZ, SIG_IGN);
  return kiln::cli::run_command_line(argc, argv);
}
