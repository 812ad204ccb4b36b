// The one emulated system of a host program, behind the ACL calls and <<<>>>.
#pragma once

#include <mutex>

#include "firmware/include/acl/acl.h"
#include "firmware/include/kiln/module.h"
#include "isa/support/error.h"
#include "tools/runtime/board.h"
#include "tools/runtime/streams.h"

namespace kiln::runtime {

class AclError : public InputError {
 public:
  AclError(aclError code, const std::string& message) : InputError(message), code(code) {}

  aclError code;
};

class Process {
 public:
  // Never destroyed: other libraries' destructors may still call in.
  static Process& get();

  // Runs one API call under the lock, and prints the findings that it made.
  aclError call(const char* name, const std::function<void()>& body);
  // A failure that the program cannot hear of: it is printed, and decides the exit status.
  void complain(const std::string& message);

  // From inside a call: printed under its name, once however often it happens.
  void warn(const std::string& message);

  void add_module(const KilnModule& module);
  emu::Launch launch_of(const KilnModule& module, const std::string& pretty_name);

  const host::Settings& settings();
  const emu::Profile& chip();
  Board& board();
  Streams& streams();
  // Throws the code of a fault or a deadlock, if there has been one.
  void require_healthy();
  // Waits for the stream, then as require_healthy.
  void synchronise(StreamId stream);
  // Adds its results to the program's. The next call gets a new one.
  void retire_board();

 private:
  struct Module {
    linker::ImagePtr image;
    std::map<std::string, std::string, std::less<>> kernels;  // names, by __PRETTY_FUNCTION__
  };

  Process();
  [[noreturn]] void give_up(const PlacedError& error);
  void print_new_findings();
  void fold_into_total(const report::Result& result);
  int finish(int status);

  std::recursive_mutex mutex_;
  unsigned npu_arch_ = 0;  // of the first module
  std::map<const KilnModule*, Module> modules_;
  host::Options options_;
  std::optional<host::Settings> settings_;
  std::unique_ptr<Board> board_;
  std::unique_ptr<Streams> streams_;
  report::Result total_;  // of the retired boards
  std::string profile_;   // of the last of them
  std::map<std::string, size_t> places_in_total_;
  size_t known_findings_ = 0;
  std::set<std::string> printed_;
  const char* call_name_ = "";
  bool complained_ = false;
  bool given_up_ = false;
  bool forked_ = false;  // the report and the trace are then the parent's to write
  // Since the start, or the fork.
  bool called_ = false;
  bool erred_ = false;
};

// What ACL keeps for each thread.
struct ThreadState {
  std::optional<unsigned> device;
  aclrtContext context = nullptr;
  std::string error;
  aclError last_code = ACL_SUCCESS;
};
ThreadState& this_thread();

// Throws AclError if the thread has none.
unsigned current_device();

bool on_device(const void* pointer);

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw AclError(ACL_ERROR_INVALID_PARAM, otherwise);
}

template <class T>
T& output(T* pointer) {
  require(pointer != nullptr, "a result pointer is null");
  return *pointer;
}

}  // namespace kiln::runtime
