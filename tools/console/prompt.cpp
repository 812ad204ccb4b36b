#include "tools/console/prompt.h"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "isa/support/text.h"

namespace kiln::debugger {
namespace {

constexpr int kRememberedLines = 1000;
constexpr size_t kLongestLine = 1 << 16;

volatile std::sig_atomic_t interrupted = 0;

char* prompt_text(EditLine*) {
  static char text[] = "(kiln) ";
  return text;
}

unsigned char complete(EditLine* editor, int) {
  Console* console = nullptr;
  el_get(editor, EL_CLIENTDATA, &console);
  const LineInfo* info = el_line(editor);
  const std::string line(info->buffer, info->cursor);
  const std::vector<std::string> words = console->complete(line);
  if (words.empty()) return CC_ERROR;
  std::string common = words.front();
  common.erase(std::ranges::mismatch(common, words.back()).in1, common.end());
  size_t typed = std::min(common.size(), line.size());
  while (!line.ends_with(common.substr(0, typed))) --typed;
  const std::string addition = common.substr(typed) + (words.size() == 1 ? " " : "");
  if (!addition.empty()) return el_insertstr(editor, addition.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
  std::string choices;
  for (const std::string& word : words) choices += word + "  ";
  console->say("\n{}", choices);
  return CC_REDISPLAY;
}

void read_terminal(Console& console) {
  std::setlocale(LC_CTYPE, "");
  const std::unique_ptr<::History, void (*)(::History*)> lines(history_init(), history_end);
  const std::unique_ptr<EditLine, void (*)(EditLine*)> editor(
      el_init("kiln", stdin, stdout, stderr), el_end);
  HistEvent event;
  history(lines.get(), &event, H_SETSIZE, kRememberedLines);
  el_set(editor.get(), EL_EDITOR, "emacs");
  el_set(editor.get(), EL_PROMPT, prompt_text);
  el_set(editor.get(), EL_HIST, history, lines.get());
  el_set(editor.get(), EL_CLIENTDATA, &console);
  el_set(editor.get(), EL_ADDFN, "complete", "Complete the word", complete);
  el_set(editor.get(), EL_BIND, "^I", "complete", nullptr);
  el_set(editor.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
  while (!console.quitting) {
    int length = 0;
    interrupted = 0;
    const char* line = el_gets(editor.get(), &length);
    if (line == nullptr) {
      console.say("{}", interrupted != 0 ? "Quit" : "quit");
      if (interrupted == 0) return;
      continue;
    }
    if (!trim(line).empty()) history(lines.get(), &event, H_ENTER, line);
    console.enter(line);
  }
}

void read_stream(Console& console) {
  std::string line;
  while (!console.quitting) {
    const int c = std::getchar();
    if (c == EOF && std::ferror(stdin) != 0 && errno == EINTR) {
      std::clearerr(stdin);
    } else if (c != EOF && c != '\n') {
      if (line.size() <= kLongestLine) line += static_cast<char>(c);
    } else {
      interrupted = 0;
      if (line.size() > kLongestLine) {
        fmt::print(stderr, "A command has at most {} bytes.\n", kLongestLine);
      } else if (c != EOF || !line.empty()) {
        console.enter(line);
      }
      if (c == EOF) return;
      line.clear();
    }
  }
}

}  // namespace

void catch_interrupts(Debugger& debugger) {
  // Without SA_RESTART, so that it also ends a read at the prompt.
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  sigaction(SIGINT, &action, nullptr);
  debugger.wants_interrupt = [] {
    if (interrupted == 0) return false;
    interrupted = 0;
    return true;
  };
}

void run_prompt(Console& console) {
  if (isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0) {
    read_terminal(console);
  } else {
    read_stream(console);
  }
}

}  // namespace kiln::debugger
