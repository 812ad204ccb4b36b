#include "tools/console/prompt.h"

#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>

#include "isa/support/files.h"
#include "isa/support/text.h"
#include "tools/console/console.h"
#include "tools/run/delivery.h"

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

// The bytes up to and including `last`, or up to the end. Nothing at the end.
std::optional<std::string> read_until(std::string_view last, size_t limit) {
  std::string bytes;
  for (;;) {
    const int c = std::getchar();
    if (c == EOF && std::ferror(stdin) != 0 && errno == EINTR) {
      std::clearerr(stdin);
      continue;
    }
    if (c == EOF) return bytes.empty() ? std::nullopt : std::optional(bytes);
    if (bytes.size() <= limit) bytes += static_cast<char>(c);
    if (last.find(static_cast<char>(c)) != std::string_view::npos) return bytes;
  }
}

// As a file is read, but line by line, since a program may wait for each answer. UTF-16 comes from
// no such program, and cannot be cut at a byte.
void read_stream(Console& console) {
  const int first = std::ungetc(std::getchar(), stdin);
  const bool is_wide = first == 0xff || first == 0xfe;
  const size_t limit = is_wide ? kMaxTextFileBytes : kLongestLine;
  while (!console.quitting) {
    const std::optional<std::string> bytes = read_until(is_wide ? "" : "\r\n", limit);
    if (!bytes) return;
    interrupted = 0;
    if (bytes->size() > limit) {
      fmt::print(stderr, "A command has at most {} bytes.\n", limit);
      continue;
    }
    const std::string text = normalise_text(*bytes);
    for (const std::string_view line : split(text, '\n')) {
      if (!console.quitting) console.execute(line);
    }
  }
}

// While it lives, Ctrl-C stops the machine, and not the process.
class InterruptCatcher {
 public:
  explicit InterruptCatcher(Debugger& debugger) {
    // Without SA_RESTART, so that it also ends a read at the prompt.
    struct sigaction action{};
    action.sa_handler = [](int) { interrupted = 1; };
    sigaction(SIGINT, &action, &previous_);
    debugger.wants_interrupt = [] {
      if (interrupted == 0) return false;
      interrupted = 0;
      return true;
    };
  }
  InterruptCatcher(const InterruptCatcher&) = delete;
  InterruptCatcher& operator=(const InterruptCatcher&) = delete;
  ~InterruptCatcher() { sigaction(SIGINT, &previous_, nullptr); }

 private:
  struct sigaction previous_{};
};

void write_output(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace

int open_console(Target& target, const PromptOptions& options) {
  Debugger debugger(target, options.history_bytes);
  debugger.print_firmware_output = write_output;
  Console console(debugger, write_output,
                  [](std::string_view text) { fmt::print(stderr, "{}", text); });
  console.colour = run::wants_colour(STDOUT_FILENO);
  const InterruptCatcher catcher(debugger);
  for (const std::string& line : options.commands) {
    if (!console.quitting) console.execute(line);
  }
  if (options.batch || console.quitting) return console.exit_status;
  const bool is_terminal = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
  is_terminal ? read_terminal(console) : read_stream(console);
  return console.exit_status;
}

}  // namespace kiln::debugger
