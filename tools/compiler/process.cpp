#include "tools/compiler/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "isa/support/error.h"

namespace kiln::compiler {
namespace {

constexpr size_t kMaxOutputBytes = 4 << 20;

std::string drain(int descriptor) {
  std::string output;
  char buffer[4096];
  while (true) {
    const ssize_t count = read(descriptor, buffer, sizeof buffer);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return output;
    if (output.size() < kMaxOutputBytes) output.append(buffer, static_cast<size_t>(count));
  }
}

std::string temporary_parent() {
  const char* parent = std::getenv("TMPDIR");
  return parent != nullptr && *parent != 0 ? parent : "/tmp";
}

// A program that has just been written is busy while another thread's child, between its fork and
// its exec, still holds the file open.
int spawn(pid_t& child, std::vector<char*>& argv, const posix_spawn_file_actions_t& actions) {
  constexpr int kMaxTries = 5000;
  constexpr useconds_t kPause = 1000;
  for (int tries = 1;; ++tries) {
    const int error = posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
    if (error != ETXTBSY || tries == kMaxTries) return error;
    usleep(kPause);
  }
}

}  // namespace

Finished run_program(const Arguments& arguments) {
  std::vector<char*> argv;
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    throw InputError(fmt::format("cannot run {}: {}", argv[0], std::strerror(errno)));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t child = 0;
  const int error = spawn(child, argv, actions);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Finished finished{false, drain(ends[0])};
  close(ends[0]);
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", argv[0], std::strerror(error)));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  finished.ok = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  if (WIFSIGNALED(status)) {
    finished.output += fmt::format("error: {} ended on signal {}\n", argv[0], WTERMSIG(status));
  } else if (!finished.ok && finished.output.empty()) {
    finished.output = fmt::format("error: {} ended with status {} and no message\n", argv[0],
                                  WEXITSTATUS(status));
  }
  return finished;
}

std::string run_or_throw(const Arguments& arguments) {
  Finished finished = run_program(arguments);
  if (!finished.ok) throw PlacedError(finished.output);
  return std::move(finished.output);
}

WorkFolder::WorkFolder() : folder_(temporary_parent() + "/kiln-cc-") {
  if (mkdir(path().c_str(), S_IRWXU) != 0) {
    throw InputError(fmt::format("cannot create {}: {}; set TMPDIR to a writable folder", path(),
                                 std::strerror(errno)));
  }
}

}  // namespace kiln::compiler
