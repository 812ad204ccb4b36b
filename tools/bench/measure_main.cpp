// measure FILE COMMAND...: runs the command, and writes its seconds and peak kilobytes to FILE.
// A child starts with its parent's peak memory, so the parent has to be something this small.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

int main(int argc, char** argv) {
  if (argc < 3) return std::fputs("usage: measure FILE COMMAND...\n", stderr), 2;
  const auto began = std::chrono::steady_clock::now();
  const pid_t child = fork();
  if (child == 0) {
    execvp(argv[2], argv + 2);
    std::perror(argv[2]);
    _exit(127);
  }
  int status = 0;
  rusage usage{};
  if (child < 0 || wait4(child, &status, 0, &usage) < 0) return std::perror("measure"), 2;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - began;
  FILE* file = std::fopen(argv[1], "w");
  if (file == nullptr) return std::perror(argv[1]), 2;
  std::fprintf(file, "%f %ld\n", spent.count(), usage.ru_maxrss);
  std::fclose(file);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
