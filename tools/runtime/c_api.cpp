#include <fmt/core.h>

#include <cstring>
#include <deque>

#include "isa/support/error.h"
#include "tools/report/json.h"
#include "tools/runtime/board.h"
#include "tools/runtime/environment.h"
#include "tools/version.h"

struct KilnImage {
  kiln::linker::ImagePtr image;
};

struct KilnMachine {
  kiln::runtime::Board board;
  std::deque<KilnImage> images = {};
  std::vector<kiln::emu::TaskId> last_launch = {};
  std::string profile = {};  // as of the last wait
  std::string text = {};
};

namespace {

using kiln::InputError;

thread_local std::string last_error;

// No exception crosses into C.
template <class Result, class Call>
Result guarded(Result on_failure, Call call) {
  try {
    return call();
  } catch (const std::exception& error) {
    last_error = error.what();
    return on_failure;
  }
}

template <class T>
T* given(T* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(fmt::format("`{}` is NULL", name));
  return pointer;
}

kiln::runtime::Board& board_of(KilnMachine* machine) { return given(machine, "machine")->board; }

}  // namespace

const char* kiln_version() { return kiln::kVersion; }
const char* kiln_last_error() { return last_error.c_str(); }

KilnMachine* kiln_open(const char* chip) {
  return guarded<KilnMachine*>(nullptr, [&] {
    kiln::host::Options options = kiln::runtime::options_from_environment();
    if (chip != nullptr) options.chip = chip;
    return new KilnMachine{{kiln::host::settings_of(options), options}};
  });
}

void kiln_close(KilnMachine* machine) { delete machine; }

const KilnImage* kiln_load(KilnMachine* machine, const char* path, const char* const* flags) {
  return guarded<const KilnImage*>(nullptr, [&] {
    const kiln::host::Settings& settings = board_of(machine).settings();
    kiln::host::Program program = settings.build;
    program.path = given(path, "path");
    for (; flags != nullptr && *flags != nullptr; ++flags) {
      const std::string_view flag = *flags;
      if (flag.size() < 3 || !(flag.starts_with("-D") || flag.starts_with("-I"))) {
        throw InputError(fmt::format("a flag is -DNAME[=VALUE] or -IDIR, not '{}'", flag));
      }
      (flag[1] == 'D' ? program.defines : program.include_dirs).emplace_back(flag.substr(2));
    }
    machine->images.push_back({kiln::host::build_program(program, *settings.chip)});
    return &machine->images.back();
  });
}

uint64_t kiln_alloc(KilnMachine* machine, const char* name, uint64_t bytes) {
  return guarded<uint64_t>(
      0, [&] { return board_of(machine).allocate_pages(given(name, "name"), bytes, 0); });
}

KilnStatus kiln_free(KilnMachine* machine, uint64_t address) {
  return guarded(KILN_BAD_INPUT, [&] {
    board_of(machine).release(address);
    return KILN_OK;
  });
}

KilnStatus kiln_write(KilnMachine* machine, uint64_t address, const void* source, uint64_t bytes) {
  return guarded(KILN_BAD_INPUT, [&] {
    given(source, "source");
    std::memcpy(board_of(machine).for_writing(address, bytes).data(), source, bytes);
    return KILN_OK;
  });
}

KilnStatus kiln_read(KilnMachine* machine, uint64_t address, void* destination, uint64_t bytes) {
  return guarded(KILN_BAD_INPUT, [&] {
    given(destination, "destination");
    std::memcpy(destination, board_of(machine).for_reading(address, bytes).data(), bytes);
    return KILN_OK;
  });
}

KilnStatus kiln_launch(KilnMachine* machine, const KilnImage* image, const char* kernel,
                       uint32_t blocks, const KilnArgument* arguments, size_t count) {
  return guarded(KILN_BAD_INPUT, [&] {
    kiln::runtime::Board& board = board_of(machine);
    if (board.failed()) return KILN_UNFINISHED;
    machine->last_launch = {
        board.launch({.image = given(image, "image")->image,
                      .kernel = kernel != nullptr ? kernel : "",
                      .blocks = blocks,
                      .arguments = kiln::runtime::convert_arguments(arguments, count),
                      .after = machine->last_launch})};
    return KILN_OK;
  });
}

KilnStatus kiln_synchronize(KilnMachine* machine) {
  return guarded(KILN_BAD_INPUT, [&] {
    kiln::runtime::Board& board = board_of(machine);
    board.wait_for_all();
    machine->profile = board.measurements().write_files();
    return static_cast<KilnStatus>(board.result().exit_status());
  });
}

const char* kiln_report(KilnMachine* machine) {
  return guarded<const char*>(nullptr, [&] {
    const kiln::report::Result result = board_of(machine).proved_result();
    const std::string json = kiln::report::report_json(result, machine->profile);
    return (machine->text = json).c_str();
  });
}

const char* kiln_findings(KilnMachine* machine) {
  return guarded<const char*>(nullptr, [&] {
    const std::string text =
        kiln::report::format_findings(board_of(machine).proved_result().findings);
    return (machine->text = text).c_str();
  });
}
