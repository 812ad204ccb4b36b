#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "isa/support/temporary.h"
#include "tools/cli/subcommand.h"

int main(int argc, char** argv) {
  // A file that was opened in the place of a closed stream would receive that stream's text.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  // A file that outgrows its limit is then a failed write, which gets a message.
  std::signal(SIGXFSZ, SIG_IGN);
  kiln::guard_files();
  kiln::remove_temporaries_on_signals();
  return kiln::cli::run_command_line(argc, argv);
}
