// All that the Python package asks of Kiln, with no Python in it. bindings_main.cpp only forwards,
// and is slow to compile, so this keeps the emulator's headers away from it. Failures throw
// InputError. Memory is given by address, and the package keeps it alive.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "emu/model/task.h"
#include "linker/variable_map.h"

namespace kiln::host {
class Device;
struct Options;
struct Settings;
}  // namespace kiln::host

namespace kiln::python {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// Called ten times a second during a run. It ends the run by throwing.
using Poll = std::function<void()>;

// From rows of the option table.
struct Settings {
  explicit Settings(const NamedTexts& rows);

  std::shared_ptr<const host::Options> options;
  std::shared_ptr<const host::Settings> checked;
  unsigned devices = 1;
};

bool takes_several(const std::string& option);
uint64_t max_blocks();
const char* default_chip();

class Image {
 public:
  Image(const std::string& path, const Settings& settings);

  [[nodiscard]] const linker::ImagePtr& get() const { return image_; }
  [[nodiscard]] bool is_compiled() const { return image_->language == linker::Language::cpp; }
  [[nodiscard]] std::vector<std::string> kernels() const;
  // Names and kinds.
  [[nodiscard]] NamedTexts parameters(const std::string& kernel) const;
  linker::VariableMap& types();

 private:
  linker::ImagePtr image_;
  std::unique_ptr<linker::VariableMap> types_;
};

class Device {
 public:
  explicit Device(const Settings& settings);

  uint64_t allocate(uint64_t bytes);
  void release(uint64_t address);
  void write(uint64_t address, uintptr_t source, uint64_t bytes);
  void read(uint64_t address, uintptr_t destination, uint64_t bytes);

  [[nodiscard]] host::Device& get() const { return *device_; }

 private:
  std::shared_ptr<host::Device> device_;
};

// Where one of a run's buffers comes from, and where its results go.
struct Memory {
  uintptr_t data = 0;  // 0: nowhere
  bool is_input = true;
  bool keeps_results = true;
  bool writable = true;
  uintptr_t golden = 0;
};

struct Buffer : Memory {
  std::string name;
  size_t argument = 0;
  unsigned device = 0;
  uint64_t bytes = 0;
  std::optional<uint64_t> resident_at = {};  // in place of `data`, on the launch's device
  std::string type = {};                     // empty: plain bytes
  std::vector<uint64_t> shape = {};
};

struct Argument {
  emu::Argument value;                // for a pointer, its offset
  std::optional<size_t> buffer = {};  // that it points into
};

Argument scalar(const std::string& type, const std::string& value);
Argument structure(const std::string& content);

struct Outcome {
  int exit_status = 0;
  std::string report = {};
  std::string diagnostics = {};            // what `kiln run` prints on stderr
  std::string summary = {};                // and on stdout
  std::string printed = {};                // by the firmware
  std::vector<std::string> warnings = {};  // about the run itself
  std::string profile = {};
  std::string page = {};
  bool stored = false;
  // A buffer that the kernel has changed, but that is not writable. Then nothing is stored.
  std::optional<size_t> unwritable = {};
};

// A run that has ended. The inputs are as they were until store_results().
class Execution {
 public:
  virtual ~Execution() = default;

  // Runs it again, at the debugger's prompt.
  virtual void debug() = 0;
  virtual void store_results() = 0;
  // Leaves the device ready for the next run.
  virtual void close() = 0;

  Outcome outcome;
};

struct Launch {
  std::string kernel;
  uint32_t blocks = 1;
  std::vector<Buffer> buffers;
  std::vector<std::vector<Argument>> arguments;  // by device
};

// Without a device, on a new one.
std::unique_ptr<Execution> launch(const Settings& settings, const Device* device,
                                  const Image& image, const Launch& what, bool profile, Poll poll);

// As `kiln run`.
std::unique_ptr<Execution> run_file(const Settings& settings, const std::string& path, bool profile,
                                    Poll poll);

}  // namespace kiln::python
